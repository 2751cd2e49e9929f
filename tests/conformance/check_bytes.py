"""Do the silicon designs that need no external kernel give the bytes in their expect.txt?"""

from __future__ import annotations

import random
import re
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from corpus import Score, aiesim, cause, findings, in_parallel, silicon_designs

TARGET = 150
WIDTHS = {"i8": 1, "u8": 1, "i16": 2, "bf16": 2, "i32": 4, "u32": 4}
Values = list[int]


class Wrong(Exception):
    """Why a design does not count."""


def require(holds: bool, what: str) -> None:
    if not holds:
        raise Wrong(what)


def evaluate(formula: str, names: dict[str, Any]) -> int:
    """A formula of expect.txt is Python, but for its division."""
    require(re.search(r"[._\"']", formula) is None, f"not a formula: {formula}")
    return int(eval(formula.replace("/", "//"), {"__builtins__": {"sum": sum, "range": range}} | names))


def unpack(data: bytes, width: int) -> Values:
    return [int.from_bytes(data[at : at + width], "little") for at in range(0, len(data), width)]


@dataclass
class Design:
    """A golden design, with the host's buffers as they stand."""

    folder: Path
    scratch: Path
    widths: dict[int, int] = field(default_factory=dict)
    buffers: dict[int, Values] = field(default_factory=dict)
    outputs: set[int] = field(default_factory=set)
    first_unknown: dict[int, int] = field(default_factory=dict)

    def lines(self, pattern: str) -> Iterator[re.Match[str]]:
        return re.finditer(pattern, (self.folder / "expect.txt").read_text(), re.MULTILINE)

    def read_arguments(self, n: int = 1) -> None:
        for line in self.lines(r"^((?:arg\d+(?:, )?)+): (\w+) x (\d+)(\*n)?, (.*)"):
            for index in map(int, re.findall(r"\d+", line[1])):
                self.widths[index] = WIDTHS[line[2]]
                self.buffers[index] = self.initial(line[5], int(line[3]) * (n if line[4] else 1), index)
                if "output" in line[5].split(",")[0]:
                    self.outputs.add(index)

    def initial(self, text: str, count: int, index: int) -> Values:
        if match := re.search(r"arg\d+\.bin", text):
            return unpack((self.folder / match[0]).read_bytes(), self.widths[index])
        if match := re.search(r"arg\d+\[i\] = ([-+*%\di ]+?)(?:$| \(| in | for )", text):
            return [evaluate(match[1], {"i": i}) for i in range(count)]
        if match := re.search(r"preset to (\S+e\+\d+)", text):
            # It was recorded with six digits; the untouched part of the output has them all.
            whole = unpack((self.folder / f"expect{index}.bin").read_bytes(), self.widths[index])
            return [next(value for value in whole if f"{value:g}" == match[1])] * count
        if match := re.search(r"(?:all|preset to) (\S+)", text):
            return [int(match[1], 0)] * count
        if match := re.search(r"control packets: \(?([\dA-Fx, ]+)(\) four times)?", text):
            words = [int(word, 0) for word in match[1].split(",")] * (4 if match[2] else 1)
            return words + [0] * (count - len(words))
        generator = random.Random(index)
        return [generator.getrandbits(8 * self.widths[index] - 2) for _ in range(count)]

    def wrap(self, index: int, value: int) -> int:
        return value % (1 << 8 * self.widths[index])

    def run(self, *words: str | Path, device: str | None = None, mlir: Path | None = None) -> None:
        """Runs the design on the buffers, and replaces them with what it leaves."""
        files = [mlir or self.folder / "physical.mlir"]
        insts = self.folder / (f"insts.{device}.sequence.bin" if device else "insts.bin")
        files += [insts] if insts.exists() and files[0].name == "physical.mlir" else []
        options = ["--nominal", *words, *(["--device", device] if device else [])]
        for index, values in self.buffers.items():
            path, width = self.scratch / f"arg{index}.bin", self.widths[index]
            path.write_bytes(b"".join(self.wrap(index, v).to_bytes(width, "little") for v in values))
            options += ["--set", f"arg{index}.size={len(values) * width}"]
            options += ["--set", f"arg{index}.init=file {path}"]
            options += ["--set", f"arg{index}.save={path}.out"] if index in self.outputs else []
        report = aiesim(*files, *options)
        require(report["verdict"] == "ok", cause(report))
        # Unknown bytes are saved as zeros, which could match by luck.
        for warning in findings(report, "warning"):
            if match := re.search(r"argument (\d+) are unknown, from byte (\d+)", warning["message"]):
                self.first_unknown[int(match[1])] = int(match[2])
            else:
                require(warning["kind"] != "unmodelled", warning["message"])
        for index in self.outputs:
            self.buffers[index] = unpack((self.scratch / f"arg{index}.bin.out").read_bytes(), self.widths[index])

    def expect(self, index: int, values: Values) -> None:
        """The buffer starts with these values."""
        require(0 < len(values) <= len(self.buffers[index]), f"arg{index} is too short")
        size = len(values) * self.widths[index]
        known = self.first_unknown.get(index, size)
        require(known >= size, f"arg{index} is unknown from byte {known}")
        for at, (got, wanted) in enumerate(zip(self.buffers[index], values)):
            wanted = self.wrap(index, wanted)
            require(got == wanted, f"arg{index}[{at}] is {got}, not {wanted}")

    def count_from(self, index: int, first: int) -> None:
        self.expect(index, [first + i for i in range(len(self.buffers[index]))])


def as_python(formula: str) -> str:
    formula = re.sub(r"\(t odd \? (\w+) : (\w+)\)", r"(\1 if t % 2 else \2)", formula)
    formula = re.sub(r"^sum over .* = ", "", formula)
    return re.sub(r" for (i < \d+), else", r" if \1 else", formula).replace(", else", " else")


def check_formula(design: Design, text: str, inputs: dict[str, Values]) -> None:
    """Of the form "argN[place] = formula", where the place is i, j or 256*t + j."""
    text = re.sub(r" after each dispatch$|   \(.*", "", text).replace("initial ", "")
    limit = re.search(r" for i < (\d+)$", text)
    for part in text[: limit.start() if limit else None].split(" and arg"):
        match = re.fullmatch(r"(?:arg)?(\d+)\[(?:(\d+)\*(\w) \+ )?(\w)\] = (.*)", part)
        if not match:
            raise Wrong(f"cannot read the expected values: {text}")
        index, formula = int(match[1]), as_python(match[5])
        count = int(limit[1]) if limit else len(design.buffers[index])
        row = int(match[2] or count)
        places = ({match[3] or "row": at // row, match[4]: at % row} for at in range(count))
        design.expect(index, [evaluate(formula, inputs | place) for place in places])


def check_one_run(design: Design) -> None:
    inputs = {f"arg{index}": values for index, values in design.buffers.items()}
    dispatches = [line[1] for line in design.lines(r"is dispatched (\d+) times")]
    design.run(*(["--dispatches", dispatches[0]] if dispatches else []))
    text = next(design.lines(r"^expect: (.*)"))[1]
    if match := re.fullmatch(r"arg(\d+) = (expect\d+\.bin)", text):
        index = int(match[1])
        design.expect(index, unpack((design.folder / match[2]).read_bytes(), design.widths[index]))
    elif match := re.fullmatch(r"arg(\d+) = \[(.*)\]", text):
        design.expect(int(match[1]), [int(word) for word in match[2].split(",")])
    else:
        check_formula(design, text, inputs)


# The designs whose expect.txt is in prose.


def add_maskwrite(design: Design) -> None:
    design.run()
    design.expect(0, [0x17375778, 0x3A3C3E31] + [0x37373738] * 6)


def two_devices(first: str, second: str, pairs: dict[int, int], adds: int) -> Callable[[Design], None]:
    def check(design: Design) -> None:
        for lane, source in enumerate(pairs if len(pairs) > 1 else ()):
            design.buffers[source] = [i + lane for i in range(len(design.buffers[source]))]
        firsts = {target: design.buffers[source][0] for source, target in pairs.items()}
        design.run(device=first)
        for source, target in pairs.items():
            design.buffers[source] = design.buffers[target]
        design.run(device=second)
        for target, value in firsts.items():
            design.count_from(target, value + adds)

    return check


def add_one_two_txn(design: Design) -> None:
    design.run(device="add_one")
    design.count_from(1, 2)
    design.buffers[0] = [value + 1 for value in design.buffers[0]]
    design.run(device="add_two")
    design.count_from(1, 104)


def repeated_tiles(*runs: tuple[int, ...]) -> Callable[[Design], None]:
    def check(design: Design) -> None:
        for scalars in runs:
            design.read_arguments(n=scalars[0])
            before = design.buffers[1]
            design.run(*(f"--set=arg{2 + at}.value={value}" for at, value in enumerate(scalars)))
            design.expect(1, before if scalars[1:] == (0,) else design.buffers[0] * scalars[0])

    return check


def core_reset(design: Design) -> None:
    mlir = design.scratch / "physical.mlir"
    text = (design.folder / mlir.name).read_text()
    mlir.write_text(re.sub(r'("counter"} : memref<1xi32>)', r"\1 = dense<41>", text))
    design.run(mlir=mlir)
    design.expect(0, [41] * 8 + [42] * 8)
    raise Wrong("b is read from memory that nothing wrote, so it is unknown; given a b, all is right")


def load_pdi(design: Design) -> None:
    """The sequence moves 512 words, though the host asks for 256: the rest of its page."""
    before = design.buffers[0]
    design.buffers[0] = before + [0] * 256
    design.run()
    design.expect(0, [value + 2 for value in before])


def manual_switchbox(design: Design) -> None:
    design.outputs.add(0)
    design.run()
    design.expect(0, design.buffers[1])
    raise Wrong("its BDs are swapped: it copies arg1 over arg0, so the two are equal, but all 0")


def packets_left_out(design: Design) -> None:
    design.buffers[0] = list(range(512))
    design.run(mlir=design.folder / "aie.mlir")
    design.expect(0, [i + [2, 3, 0, 5][i // 4] for i in range(16)])
    raise Wrong("its control packets are not in the corpus; from aie.mlir alone, all is right")


def many_buffers(design: Design) -> None:
    design.widths = dict.fromkeys(range(16), 4)
    design.outputs = set(range(1, 16, 2))
    for pair in range(8):
        design.buffers |= {2 * pair: [i * (pair + 1) for i in range(64)], 2 * pair + 1: [0] * 64}
    design.run()
    for index in design.outputs:
        design.expect(index, design.buffers[index - 1])


def in_any_order(index: int, values: Values) -> Callable[[Design], None]:
    def check(design: Design) -> None:
        design.run()
        design.buffers[index].sort()
        design.expect(index, values)

    return check


def scratchpad_offset(design: Design) -> None:
    for offset in 0, 8, 16:
        design.run(f"--set=scratchpad.0={offset}")
        design.count_from(1, offset)


def scratchpad_product(design: Design) -> None:
    for foo, bar, product in (0x4040, 0x4080, 0x4140), (0x4000, 0x40A0, 0x4120):
        design.run(f"--set=scratchpad.0={foo << 2}", f"--set=scratchpad.1={bar << 2}")
        design.expect(0, [product])


def scratchpad_register(design: Design) -> None:
    design.run(f"--set=scratchpad.0={42 << 2}")
    design.expect(0, [42])
    raise Wrong("the first run is right; a scenario cannot give the second another scratchpad")


def sums(design: Design) -> None:
    design.run()
    first, left, right = (design.buffers[index] for index in range(3))
    design.expect(3, [sum(first)] + [sum(left[j : j + 12] + right[j : j + 12]) for j in range(0, 96, 12)])


IN_PROSE: dict[str, Callable[[Design], None]] = {
    "add_maskwrite": add_maskwrite,
    "add_multi_arg_runlist": two_devices("aie_add_1", "aie_add_2", {0: 1, 2: 3, 4: 5}, 3),
    "add_one_two": two_devices("design1", "design2", {0: 2}, 3),
    "add_one_two_runlist": two_devices("aie_add_1", "aie_add_2", {0: 1}, 3),
    "add_one_two_txn": add_one_two_txn,
    "dynamic_conditional_passthrough": repeated_tiles((2, 1), (8, 1), (8, 0)),
    "dynamic_pingpong_passthrough": repeated_tiles((1,), (2,), (8,)),
    "dynamic_pingpong_trace": repeated_tiles((2,), (8,)),
    "ex__basic__manual_switchbox": manual_switchbox,
    "loadpdi": load_pdi,
    "local_reset__core": core_reset,
    "local_reset__core_reset_op": core_reset,
    "many_buffers": many_buffers,
    "multi_source_packet_flow": in_any_order(2, [*range(1, 9), *range(101, 109)]),
    "packet_flow_same_id_merge_3way": in_any_order(0, [1] * 256 + [2] * 256 + [3] * 256),
    "reconfigure_loadpdi__ctrlpkt": packets_left_out,
    "scratchpad_addr_offset": scratchpad_offset,
    "scratchpad_params": scratchpad_product,
    "scratchpad_regwrite": scratchpad_register,
    "dmabd_task_queue": sums,
}


def problem(row: dict[str, str]) -> str | None:
    with tempfile.TemporaryDirectory() as scratch:
        design = Design(Path(row["folder"]), Path(scratch))
        try:
            design.read_arguments()
            IN_PROSE.get(row["design"].split(".")[0], check_one_run)(design)
        except Wrong as wrong:
            return str(wrong)
    return None


def main() -> None:
    rows = [
        row
        for row in silicon_designs()
        if row["external_kernel"] == "no" and row["expected_values"] == "yes"
    ]
    score = Score()
    problems = dict(zip((row["design"] for row in rows), in_parallel(problem, rows)))
    score.count("designs with the expected bytes", problems, at_least=TARGET)
    score.finish()


if __name__ == "__main__":
    main()
