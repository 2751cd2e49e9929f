"""Has IRON say which line of the user's made each op, and collects the designs of a script.

The command carries this file and runs it as `python -c TEXT SCRIPT ARG...`, so it imports nothing
of aiesim. It then answers on standard output with one JSON object: "designs", a list of MLIR texts,
and "stop", which is null unless the script ended with an exception.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import json
import os
import runpy
import sys
import traceback
import types
from collections.abc import Callable, Iterator
from typing import Any

Patch = Callable[[Any, str, Any], None]

# Its one line is moved to any file and line.
_relay: Callable[[Callable[[], Any]], Any] = lambda call: call()  # noqa: E731


def _not_the_users() -> tuple[str, ...]:
    """How the names of such files begin."""
    package = importlib.import_module("aie.ir").__file__ or ""
    own = _relay.__code__.co_filename
    return (os.path.dirname(package) + os.sep, contextlib.__file__, "<frozen ",
            os.path.dirname(own) + os.sep if os.path.isabs(own) else own)


@contextlib.contextmanager
def _patches() -> Iterator[Patch]:
    with contextlib.ExitStack() as undo:
        def patch(owner: Any, name: str, value: Any) -> None:
            if name in vars(owner):
                undo.callback(setattr, owner, name, vars(owner)[name])
            else:
                undo.callback(delattr, owner, name)
            setattr(owner, name, value)

        yield patch


def _noting_line(constructor: Any, hidden: tuple[str, ...]) -> Any:
    @functools.wraps(constructor)
    def construct(self: Any, *args: Any, **kwargs: Any) -> None:
        for frame, line in traceback.walk_stack(sys._getframe()):
            if not frame.f_code.co_filename.startswith(hidden):
                self._aiesim_line = frame.f_code.co_filename, line
                break
        constructor(self, *args, **kwargs)

    return construct


def _from_noted_line(resolve: Any, subject: int) -> Any:
    """IRON emits a declaration long after its constructor ran, so a frame stands in for that line."""
    @functools.wraps(resolve)
    def resolve_there(*args: Any, **kwargs: Any) -> Any:
        if not hasattr(args[subject], "_aiesim_line"):
            return resolve(*args, **kwargs)
        path, line = args[subject]._aiesim_line
        relay = types.FunctionType(_relay.__code__.replace(co_filename=path, co_firstlineno=line), {})
        return relay(functools.partial(resolve, *args, **kwargs))

    return resolve_there


def _note_declarations(patch: Patch, hidden: tuple[str, ...]) -> None:
    for name, module in list(sys.modules.items()):
        members = vars(module) if name.startswith("aie.") and module else {}
        if "get_user_code_loc" in members:  # it stops in IRON's own files, and would beat the traceback
            patch(module, "get_user_code_loc", lambda *_args, **_kwargs: None)
        for kind in list(members.values()) if name.startswith("aie.iron") else []:
            if not isinstance(kind, type) or kind.__module__ != name:
                continue
            own = vars(kind)
            if "__init__" in own and (hasattr(kind, "resolve") or kind.__name__ == "Tile"):
                patch(kind, "__init__", _noting_line(own["__init__"], hidden))
            for method, subject in ("resolve", 0), ("resolve_tile", 1):
                if isinstance(own.get(method), types.FunctionType):
                    patch(kind, method, _from_noted_line(own[method], subject))


def _text(module: Any) -> str:
    return str(module.operation.get_asm(enable_debug_info=True))


@contextlib.contextmanager
def _user_lines() -> Iterator[Patch]:
    """While it lasts, each op that IRON makes has the location of the user's line."""
    ir, iron = importlib.import_module("aie.ir"), importlib.import_module("aie.iron")
    hidden = _not_the_users()
    with _patches() as patch, contextlib.ExitStack() as stack:
        patch(ir.Module, "__str__", _text)  # the jit keeps a design as this text
        if hasattr(ir, "loc_tracebacks"):
            for prefix in hidden:
                ir._globals.register_traceback_file_exclusion(prefix)
            _note_declarations(patch, hidden)
            stack.enter_context(ir.loc_tracebacks(max_depth=1))
        if hasattr(iron, "set_current_device") and iron.get_current_device() is None:
            iron.set_current_device(importlib.import_module("aie.iron.device").NPU2())
            stack.callback(iron.set_current_device, None)
        yield patch


def mlir_of(design: Any) -> str:
    """The text of a module, a Program, an @iron.jit design, or what a function returns."""
    with _user_lines() if "aie.iron" in sys.modules else contextlib.nullcontext():
        if hasattr(design, "as_mlir"):
            return str(design.specialize().as_mlir())  # a new one has no text from before
        design = design() if callable(design) else design
        if hasattr(design, "resolve_program"):
            if not hasattr(design, "_aiesim_module"):  # IRON resolves a Program only once
                design._aiesim_module = design.resolve_program()
            design = design._aiesim_module
        if isinstance(design, str):
            return design
        if not hasattr(design, "operation"):
            raise TypeError(f"a {type(design).__name__} is not a path, MLIR or an IRON design")
        return _text(design)


class _Watcher:
    """Takes each design that a script makes, in place of the compiler and the NPU."""

    def __init__(self) -> None:
        self.designs: list[str] = []
        self.calls: dict[tuple[int, str], Any] = {}
        self.making = 0  # designs that are begun and not finished
        self.has_skipped = False
        self.folder = os.getcwd()

    def take(self, text: str) -> None:
        if "aie.device" in text and text not in self.designs:
            self.designs.append(text)

    @contextlib.contextmanager
    def one_design(self) -> Iterator[bool]:
        """Yields whether it is no part of another. An exception leaves the design unfinished."""
        self.making += 1
        yield self.making == 1
        self.making -= 1

    def watch_modules(self, patch: Patch) -> None:
        contexts = importlib.import_module("aie.extras.context")
        open_module = contexts.mlir_mod

        @contextlib.contextmanager
        def watched(*args: Any, **kwargs: Any) -> Iterator[Any]:
            with self.one_design() as is_whole, open_module(*args, **kwargs) as module:
                yield module
                if is_whole:
                    self.take(_text(module))

        patch(contexts, "mlir_mod", watched)

    def watch_jit(self, patch: Patch) -> None:
        iron = importlib.import_module("aie.iron")
        if not hasattr(iron, "CallableDesign"):
            return
        generate = iron.CompilableDesign.generate_mlir

        def watched(design: Any) -> Any:
            with self.one_design() as is_whole:
                module = generate(design)
                if is_whole:
                    self.take(_text(module))
            return module

        def call(design: Any, *tensors: Any, **parameters: Any) -> None:
            key = id(design), repr(sorted(parameters.items()))
            if key not in self.calls:
                self.calls[key] = design, parameters  # the key holds their addresses, so they must live
                design.as_mlir(*tensors, **parameters)
            self.has_skipped = True

        def build(design: Any, *_args: Any, **_kwargs: Any) -> tuple[None, None]:
            watched(design)
            self.has_skipped = True
            return None, None

        tensor = getattr(sys.modules.get("aie.utils.hostruntime.tensor_class"), "CPUOnlyTensor", None)
        if tensor:  # what IRON falls back on with no XRT; scripts ask for device="npu"
            patch(tensor, "DEVICES", ["cpu", "npu"])
        patch(iron.CompilableDesign, "generate_mlir", watched)
        patch(iron.CompilableDesign, "compile", build)
        patch(iron.CallableDesign, "__call__", call)

    def describe(self, stop: BaseException, script: str, complaints: Any) -> dict[str, Any]:
        hidden = _not_the_users() + (sys.prefix + os.sep + "lib", sys.base_prefix + os.sep + "lib")
        places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(stop.__traceback__)
                  if not frame.f_code.co_filename.startswith(hidden)]
        message = f"{type(stop).__name__}: {stop}"
        if isinstance(stop, SyntaxError) and stop.filename and stop.lineno:
            places.append((stop.filename, stop.lineno))
        elif isinstance(stop, SystemExit) and isinstance(stop.code, int):
            message = f"it exits with status {stop.code}"
            if stop.code == 2 and complaints.last:  # as argparse does, after saying why
                message += f": {complaints.last}"
        path, line = places[-1] if places else (script, 0)
        return {"message": " ".join(message.split()), "file": path.removeprefix(self.folder + os.sep), "line": line,
                "lacks_results": self.has_skipped and not self.making,
                "is_check": isinstance(stop, (SystemExit, AssertionError))}

    def run(self, script: str) -> dict[str, Any] | None:
        complaints = _LastLine(sys.stderr)
        script = os.path.abspath(script)
        with _user_lines() as patch:
            self.watch_modules(patch)
            self.watch_jit(patch)
            patch(sys, "stderr", complaints)
            try:
                runpy.run_path(script, run_name="__main__")
            except BaseException as stop:
                if not isinstance(stop, SystemExit) or stop.code:
                    return self.describe(stop, script, complaints)
        return None


class _LastLine:
    """A stream that remembers the last line written to it."""

    def __init__(self, stream: Any) -> None:
        self.stream, self.last = stream, ""

    def write(self, text: str) -> Any:
        self.last = text.strip().rpartition("\n")[2] or self.last
        return self.stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


def _main() -> None:
    with os.fdopen(os.dup(1), "w") as answer:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # what the script prints is not the answer
        del sys.argv[0]
        sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
        watcher = _Watcher()
        stop = watcher.run(sys.argv[0])
        json.dump({"designs": watcher.designs, "stop": stop}, answer)


if __name__ == "__main__":
    _main()
