"""Judges designs for AMD's NPUs, and runs them with no NPU."""

from __future__ import annotations

import ctypes
import os
import sys
import threading
from collections.abc import Callable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

from . import iron
from ._library import Kernel, library
from .report import Report

__all__ = ["EXAMPLES", "Report", "check", "run"]
__version__: str = library.aiesim_version().decode()

EXAMPLES = Path(__file__).with_name("scenarios")


class _Job:
    def __init__(self) -> None:
        self.handle = library.aiesim_new()
        self.pointed_to: list[Any] = []
        self.failure: BaseException | None = None

    def __del__(self, free: Any = library.aiesim_free) -> None:
        free(self.handle)

    def add_design(self, design: Any) -> None:
        is_text = isinstance(design, str) and ("\n" in design or "aie.device" in design)
        if is_text or not isinstance(design, (str, os.PathLike)):
            text = (design if is_text else iron.mlir_of(design)).encode(errors="surrogateescape")
            library.aiesim_add_bytes(self.handle, b"design.mlir", text, len(text))
        elif Path(design).suffix == ".py":
            python = os.environ.get("AIESIM_PYTHON") or sys.executable
            library.aiesim_add_script(self.handle, _c_string(python), _c_strings([design]))
        else:
            library.aiesim_add_path(self.handle, _c_string(design))

    def set(self, settings: Mapping[str, Any]) -> None:
        for name, given in settings.items():
            values = given if isinstance(given, (list, tuple)) else [given]
            texts = [str(value).lower() if isinstance(value, bool) else str(value) for value in values]
            library.aiesim_set_list(self.handle, _c_string(name), _c_strings(texts))

    def judge(self) -> Report:
        """In a thread of its own, so that this one can take a KeyboardInterrupt."""
        done = threading.Event()

        def work() -> None:
            library.aiesim_judge(self.handle)
            done.set()

        thread = threading.Thread(target=work)
        try:
            thread.start()
            done.wait()
        except BaseException:
            library.aiesim_cancel(self.handle)
            if thread.is_alive():
                done.wait()
            raise
        if self.failure:
            raise self.failure
        text = library.aiesim_text(self.handle, False).decode(errors="replace")
        return Report.of(library.aiesim_judge(self.handle), text, library.aiesim_json(self.handle).decode())


def _c_string(text: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"{text!r} holds a NUL")
    return encoded


def _c_strings(texts: list[Any]) -> Any:
    return (ctypes.c_char_p * (len(texts) + 1))(*map(_c_string, texts), None)


def _add_stand_in(job: _Job, name: str, function: Callable[..., Any]) -> None:
    from ._arrays import StandIn

    stand_in = StandIn(function)

    def call(_context: Any, arguments: int, count: int, result: int) -> None:
        try:
            if not job.failure:
                stand_in(arguments, count, result)
        except BaseException as failure:
            job.failure = failure
            library.aiesim_cancel(job.handle)

    job.pointed_to.append(Kernel(call))
    library.aiesim_add_kernel(job.handle, _c_string(name), job.pointed_to[-1], None)


def check(design: Any, *more: Any, settings: Mapping[str, Any] = {}, **options: Any) -> Report:
    """Judges a path, MLIR text, an MLIR module, an IRON design, or a function that returns one.

    `more` are further inputs, such as instructions. `options` are the command's, as in strict=True,
    and `settings` are scenario keys, as in {"kernels.scale": 900}.
    """
    job = _Job()
    for each in design, *more:
        job.add_design(each)
    job.set({**settings, **options})
    return job.judge()


def run(design: Any, *arguments: Any, kernels: Mapping[str, Callable[..., Any]] | str | os.PathLike[str] = {},
        settings: Mapping[str, Any] = {}, **options: Any) -> Report:
    """Judges the design as `check` does, and leaves in the arrays what a dispatch would.

    `design` may be a list of inputs. `arguments` are those of the runtime sequence, or with
    sequence=["a", "b"] those of each dispatch in turn. `kernels` has a function for each external
    kernel, or is the path of a shared library.
    """
    from ._arrays import add_array

    job = _Job()
    for each in design if isinstance(design, (list, tuple)) else [design]:
        job.add_design(each)
    for index, argument in enumerate(arguments):
        if isinstance(argument, Integral):
            job.set({f"arg{index}.value": int(argument)})
        else:
            job.pointed_to.append(add_array(job.handle, index, argument))
    if isinstance(kernels, Mapping):
        for name, function in kernels.items():
            _add_stand_in(job, name, function)
    else:
        library.aiesim_use_kernel_library(job.handle, _c_string(kernels))
    job.set({**settings, **options})
    report = job.judge()
    job.pointed_to.clear()  # the callbacks refer to the job, which would wait for the collector
    return report
