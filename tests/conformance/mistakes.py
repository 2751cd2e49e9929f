"""Typical one-line mistakes, made in the text of an MLIR design.

Each maker is given one line, and returns the mistake or None. A dropped line is left blank and a
doubled one is written twice on its line, so all other lines keep their numbers.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import prod
from random import Random

VALUE = r"%[\w.$]+"
FIFO_OP = r"aie\.objectfifo\.(acquire|release) *(@\w+) *\((\w+), *(\d+)\)"
LOCK_OP = rf"aie\.use_lock\(({VALUE}), *\"?(\w+)\"?, *({VALUE}|\d+)\)"
PATTERN = r"(?:sizes = |\] *)\[([^\]]*)\] *(?:strides = )?\[([^\]]*)\]"
TRANSFER = rf"(?:aie\.dma_bd|dma_memcpy_nd) *\(({VALUE})"
WAIT = r"aiex\.(dma_await_task|npu\.dma_wait)"


@dataclass
class Mistake:
    lines: dict[int, str]  # the new text of each changed line, from 0
    blame: set[int]  # where a right diagnosis points; for a dropped line, at what lacks it
    was: int | None = None  # the right value, where a number is mistyped
    harm: str = "certain"  # by construction; or "racy": at some timing; or "possible"


class Design:
    def __init__(self, text: str) -> None:
        self.lines = [re.sub(r"//.*", "", line) for line in text.split("\n")]
        self.parent: list[int] = []  # the line that opens the region around each line
        self.end: dict[int, int] = {}
        opened = [0]
        for at, line in enumerate(self.lines):
            self.parent.append(opened[-1])
            for brace in re.findall("[{}]", line):
                if brace == "{":
                    opened.append(at)
                elif len(opened) > 1:
                    start = opened.pop()
                    self.end[start] = at

    def around(self, at: int, pattern: str) -> int | None:
        while at:
            at = self.parent[at]
            if re.search(pattern, self.lines[at]):
                return at
        return None

    def find(self, pattern: str, within: int | None = None) -> list[int]:
        span = range(len(self.lines)) if within is None else range(within, self.end.get(within, within) + 1)
        return [at for at in span if re.search(pattern, self.lines[at])]

    def definition(self, name: str, before: int) -> int | None:
        return next((at for at in range(before, -1, -1) if re.search(rf"{word(name)} *=", self.lines[at])), None)

    def number(self, text: str, at: int) -> int | None:
        if text.strip().startswith("%"):
            defined = self.definition(text.strip(), at)
            text = self.lines[defined].partition("arith.constant")[2] if defined is not None else ""
        found = re.match(r" *(0x[0-9a-fA-F]+|\d+)", text)
        return int(found[1], 0) if found else None

    def task(self, name: str, before: int) -> set[int]:
        """The lines that configure a task."""
        start = self.definition(name, before)
        return set() if start is None else set(range(start, self.end.get(start, start) + 1))

    def replace(self, at: int, span: tuple[int, int], text: str) -> dict[int, str]:
        return {at: self.lines[at][: span[0]] + text + self.lines[at][span[1]:]}

    def move(self, at: int, to: int) -> dict[int, str]:
        moved = list(self.lines)
        moved.insert(to, moved.pop(at))
        return {i: moved[i] for i in range(min(at, to), max(at, to) + 1)}

    def mutated(self, mistake: Mistake) -> str:
        return "\n".join(mistake.lines.get(at, line) for at, line in enumerate(self.lines))


Maker = Callable[[Design, int, "re.Match[str]", Random], "Mistake | None"]
MAKERS: dict[str, tuple[str, Maker]] = {}


def mistake(kind: str, pattern: str) -> Callable[[Maker], Maker]:
    def register(maker: Maker) -> Maker:
        MAKERS[kind] = (pattern, maker)
        return maker

    return register


def word(name: str) -> str:
    return re.escape(name) + r"(?![\w.$])"


def mistyped(value: int, rng: Random, unit: int = 1) -> int:
    wrong = [value * 2, value // 2, value + unit, value - unit]
    return rng.choice([other for other in wrong if other > 0 and other != value and other % unit == 0] or [unit])


def another(choices: list[str], right: str, rng: Random) -> str | None:
    others = sorted(set(choices) - {right})
    return rng.choice(others) if others else None


def doubled(design: Design, at: int, harm: str = "certain") -> Mistake:
    return Mistake({at: f"{design.lines[at]} {design.lines[at].strip()}"}, {at}, harm=harm)


def with_number(design: Design, at: int, span: tuple[int, int], new: int, kind: str) -> dict[int, str]:
    """An operand that is an SSA value gets a constant of its own, since others share the old one."""
    if not design.lines[at][span[0]:span[1]].strip().startswith("%"):
        return design.replace(at, span, str(new))
    return {at: f"%typo = arith.constant {new} : {kind} " + design.replace(at, span, "%typo")[at].strip()}


def fifo_ops(design: Design, at: int, op: str, fifo: str) -> list[int]:
    return design.find(rf"objectfifo\.{op} *{word(fifo)}", design.around(at, r"aie\.core"))


def touches_data(line: str) -> bool:
    return bool(re.search(r"call @|memref\.(load|store)", line))


@mistake("dropped release", FIFO_OP.replace("acquire|", ""))
def dropped_release(design, at, op, rng):
    return Mistake({at: ""}, set(fifo_ops(design, at, "(acquire|release)", op[2])))


@mistake("doubled release", FIFO_OP.replace("acquire|", ""))
def doubled_release(design, at, op, rng):
    return doubled(design, at)


@mistake("miscounted release", FIFO_OP.replace("acquire|", ""))
def miscounted_release(design, at, op, rng):
    count = int(op[4])
    return Mistake(design.replace(at, op.span(4), str(mistyped(count, rng))), {at}, count)


@mistake("early release", FIFO_OP.replace("acquire|", ""))
def early_release(design, at, op, rng):
    """Before the work on its object."""
    acquires = [i for i in fifo_ops(design, at, "acquire", op[2]) if i < at and design.parent[i] == design.parent[at]]
    if not acquires or not any(map(touches_data, design.lines[acquires[-1]:at])):
        return None
    return Mistake(design.move(at, acquires[-1] + 1), {acquires[-1] + 1}, harm="racy")


@mistake("release out of its loop", FIFO_OP.replace("acquire|", ""))
def late_release(design, at, op, rng):
    loop = design.parent[at]
    if not is_counted_loop(design, loop):
        return None
    return Mistake(design.move(at, design.end[loop]), {design.end[loop]})


@mistake("acquire out of its loop", FIFO_OP.replace("|release", ""))
def early_acquire(design, at, op, rng):
    loop = design.parent[at]
    return Mistake(design.move(at, loop), {loop}) if is_counted_loop(design, loop) else None


@mistake("miscounted acquire", rf"({VALUE}) = " + FIFO_OP.replace("|release", "").replace(r"\d+", "1") + " *: (.*)")
def miscounted_acquire(design, at, op, rng):
    text = f"{op[1]}, %typo = aie.objectfifo.acquire {op[3]}({op[4]}, 2) : {op[6]}, {op[6]}"
    return Mistake(design.replace(at, op.span(), text), {at}, 1, "possible")


@mistake("wrong fifo in a core", FIFO_OP)
def wrong_core_fifo(design, at, op, rng):
    ops = [re.search(FIFO_OP + "(.*)", design.lines[i]) for i in design.find(FIFO_OP, design.around(at, r"aie\.core"))]
    rest = design.lines[at][op.end():].strip()
    fifo = another([o[2] for o in ops if (o[1], o[3], o[5].strip()) == (op[1], op[3], rest)], op[2], rng)
    return fifo and Mistake(design.replace(at, op.span(2), fifo), {at})


LOOP = rf"scf\.for {VALUE} = ({VALUE}) to ({VALUE}) step ({VALUE}) *{{"


def is_counted_loop(design: Design, at: int) -> bool:
    loop = re.search(LOOP, design.lines[at])
    first, end, step = (design.number(text, at) for text in loop.groups()) if loop else (None,) * 3
    return None not in (first, end, step) and first + step < end < 1 << 20


@mistake("wrong loop count", LOOP)
def wrong_loop_count(design, at, loop, rng):
    if not is_counted_loop(design, at) or not design.find(f"{FIFO_OP}|{LOCK_OP}|dma_start_task|memcpy_nd", at):
        return None
    end, step = design.number(loop[2], at), design.number(loop[3], at)
    wrong = mistyped(end, rng, step)
    # Unless the loop around it hands something over too, the rounds only add up to another total.
    outer = design.around(at, LOOP)
    is_in_step = outer is not None and design.find(FIFO_OP, outer) != design.find(FIFO_OP, at)
    harm = "certain" if is_in_step else "possible"
    return Mistake(with_number(design, at, loop.span(2), wrong, "index"), {at}, end, harm)


def lock_partners(design: Design, at: int, lock: str) -> set[int]:
    """The lock, and the ops next to this one that make one hand-over with it."""
    near = [i for i in design.find(r"aie\.(use_lock|dma_bd)|call @|memref\.store", design.parent[at]) if i != at]
    return {*[i for i in near if i < at][-2:], *[i for i in near if i > at][:2], design.definition(lock, at) or at}


@mistake("dropped lock op", LOCK_OP)
def dropped_lock_op(design, at, op, rng):
    return Mistake({at: ""}, lock_partners(design, at, op[1]), harm="possible" if op[2] == "Release" else "racy")


@mistake("doubled lock op", LOCK_OP)
def doubled_lock_op(design, at, op, rng):
    return doubled(design, at, "possible") if design.around(at, r"aie\.core") else None


@mistake("miscounted lock op", LOCK_OP)
def miscounted_lock_op(design, at, op, rng):
    count = design.number(op[3], at)
    return count and Mistake(with_number(design, at, op.span(3), mistyped(count, rng), "i32"), {at}, count, "possible")


@mistake("early lock release", LOCK_OP.replace(r"(\w+)", "(Release)"))
def early_lock_release(design, at, op, rng):
    """Before the work that it ends."""
    acquires = [i for i in design.find("use_lock.*Acquire", design.parent[at]) if i < at]
    to = acquires[-1] + 1 if acquires and design.around(at, r"aie\.core") else at
    if not any(map(touches_data, design.lines[to:at])) or design.parent[to] != design.parent[at]:
        return None
    moved = design.move(at, to)
    moved[to] = with_number(design, at, op.span(3), design.number(op[3], at), "i32")[at]
    return Mistake(moved, {to}, harm="racy")


@mistake("wrong lock action", LOCK_OP.replace(r"(\w+)", "(AcquireGreaterEqual)"))
def wrong_lock_action(design, at, op, rng):
    return Mistake(design.replace(at, op.span(2), "Acquire"), {at}, harm="possible")


@mistake("wrong lock", LOCK_OP)
def wrong_lock(design, at, op, rng):
    locks = [re.search(rf"({VALUE}) = aie\.lock\(({VALUE})", design.lines[i]) for i in design.find(r"= aie\.lock\(")]
    tiles = {lock[1]: lock[2] for lock in locks if lock}
    early = [name for name in tiles if tiles[name] == tiles.get(op[1]) and design.definition(name, at) is not None]
    lock = another(early, op[1], rng)
    return lock and Mistake(design.replace(at, op.span(1), lock), {at}, harm="possible")


@mistake("wrong lock value", r"aie\.lock\(.*init = (\d+)")
def wrong_lock_value(design, at, op, rng):
    value = int(op[1])
    wrong = rng.choice([0, value + 1]) if value else 1
    return Mistake(design.replace(at, op.span(1), str(wrong)), {at}, value, "possible")


@mistake("dropped start", rf"aiex\.dma_start_task\(({VALUE})\)")
def dropped_start(design, at, op, rng):
    return Mistake({at: ""}, design.task(op[1], at) | set(design.find(rf"dma_(await|free)_task\({word(op[1])}")))


@mistake("dropped transfer", r"dma_memcpy_nd.*metadata *= *(@\w+).*memref")
def dropped_transfer(design, at, op, rng):
    return Mistake({at: ""}, set(design.find(word(op[1]))))


@mistake("doubled start", r"aiex\.dma_start_task|dma_memcpy_nd.*memref")
def doubled_start(design, at, op, rng):
    return doubled(design, at)


@mistake("start after the wait", r"aiex\.dma_start_task|dma_memcpy_nd.*memref")
def late_start(design, at, op, rng):
    wait = next((i for i in design.find(WAIT, design.parent[at]) if i > at), None)
    if wait is None or design.parent[wait] != design.parent[at]:
        return None
    return Mistake(design.move(at, wait), {wait, wait - 1}, harm="possible")


@mistake("dropped wait", rf"{WAIT}.*?({VALUE}|@\w+)")
def dropped_wait(design, at, op, rng):
    """The last one, without which the host goes on too soon."""
    waits = design.find(WAIT, design.parent[at])
    if waits[-1] != at:
        return None
    harm = "racy" if len(waits) == 1 else "possible"
    if op[2][0] == "@":
        return Mistake({at: ""}, set(design.find(word(op[2]), design.parent[at])), harm=harm)
    starts = design.find(rf"dma_start_task\({word(op[2])}")
    return Mistake({at: ""}, design.task(op[2], at) | set(starts), harm=harm)


@mistake("early wait", WAIT)
def early_wait(design, at, op, rng):
    """Before the last start, or the one before that."""
    starts = [i for i in design.find(r"dma_start_task|dma_memcpy_nd.*memref", design.parent[at]) if i < at]
    to = rng.choice(starts[-2:] or [0])
    task = re.search(VALUE, design.lines[at])
    if design.parent[to] != design.parent[at] or (task and (design.definition(task[0], at) or at) > to):
        return None
    # Moving the start up is the same mend as moving the wait down.
    return Mistake(design.move(at, to), {to, *(i + 1 for i in starts if i >= to)}, harm="possible")


@mistake("doubled wait", WAIT)
def doubled_wait(design, at, op, rng):
    return doubled(design, at)


@mistake("missing token", r"issue_token = (true)")
def missing_token(design, at, op, rng):
    first = design.parent[at] if design.lines[at].strip().startswith("}") else at
    return Mistake(design.replace(at, op.span(1), "false"), {at, first}, harm="possible" if first == at else "certain")


@mistake("wrong repeat count", r"repeat_count = (\d+)")
def wrong_repeat_count(design, at, op, rng):
    count = int(op[1])
    first = design.parent[at] if design.lines[at].strip().startswith("}") else at
    wrong = rng.choice([count + 1, max(count - 1, 0), 0]) if count else 1
    harm = "certain" if wrong < count else "possible"
    return Mistake(design.replace(at, op.span(1), str(wrong)), {at, first}, count, harm)


def list_items(found: re.Match[str], group: int) -> list[tuple[int, int]]:
    start = found.start(group)
    return [(start + item.start(), start + item.end()) for item in re.finditer(r"[^, ]+", found[group])]


def numbers(design: Design, at: int, spans: list[tuple[int, int]]) -> list[int | None]:
    return [design.number(design.lines[at][start:end], at) for start, end in spans]


@mistake("wrong length", TRANSFER)
def wrong_length(design, at, op, rng):
    """A size of the pattern, with the length that goes with it."""
    pattern, length = re.search(PATTERN, design.lines[at]), re.search(r"len = (\d+)", design.lines[at])
    if not pattern:
        wrong = length and mistyped(int(length[1]), rng, 4)
        return length and Mistake(design.replace(at, length.span(1), str(wrong)), {at}, int(length[1]))
    spans = list_items(pattern, 1)[-3:]
    sizes = numbers(design, at, spans)
    if None in sizes or max(sizes) < 2:
        return None
    index = rng.choice([i for i, size in enumerate(sizes) if size > 1])
    size = sizes[index]
    wrong = mistyped(size, rng, 4 if index == len(sizes) - 1 and size % 4 == 0 else 1)
    line = with_number(design, at, spans[index], wrong, "i64")[at]
    if length:
        line = line.replace(length[0], f"len = {int(length[1]) // size * wrong}")
    return Mistake({at: line}, {at}, prod(sizes))


@mistake("length against sizes", r"aie\.dma_bd\(.*len = (\d+) sizes")
def length_against_sizes(design, at, op, rng):
    return Mistake(design.replace(at, op.span(1), str(mistyped(int(op[1]), rng, 4))), {at}, int(op[1]))


@mistake("wrong size in a fifo", r"aie\.objectfifo @.*dimensions\w+Stream")
def wrong_fifo_size(design, at, op, rng):
    size = rng.choice(list(re.finditer(r"size = (\d+)", design.lines[at])) or [None])
    return size and Mistake(design.replace(at, size.span(1), str(mistyped(int(size[1]), rng))), {at}, int(size[1]))


@mistake("wrong stride", TRANSFER)
def wrong_stride(design, at, op, rng):
    pattern = re.search(PATTERN, design.lines[at])
    if not pattern:
        return None
    spans = list_items(pattern, 2)
    sizes, strides = numbers(design, at, list_items(pattern, 1)), numbers(design, at, spans)
    used = [i for i, (size, stride) in enumerate(zip(sizes, strides)) if (size or 0) > 1 and (stride or 0) > 1]
    if not used:
        return None
    index = rng.choice(used)
    wrong = mistyped(strides[index], rng, 4)
    return Mistake(with_number(design, at, spans[index], wrong, "i64"), {at}, strides[index])


@mistake("wrong offset", rf"aie\.dma_bd\(.*offset = (\d+)|dma_memcpy_nd *\({VALUE}\[[^\]]*, *({VALUE}|\d+)\]")
def wrong_offset(design, at, op, rng):
    group = 1 if op[1] else 2
    offset = design.number(op[group], at)
    if offset is None:
        return None
    wrong = rng.choice([0, mistyped(offset, rng, 4)]) if offset else rng.choice([4, 16, 64])
    return Mistake(with_number(design, at, op.span(group), wrong, "i64"), {at}, offset)


@mistake("wrong link offset", r"objectfifo\.link.*\(.*\[(\d+(?:, \d+)+)\]")
def wrong_link_offset(design, at, op, rng):
    span = rng.choice(list_items(op, 1)[1:])
    offset = numbers(design, at, [span])[0]
    return Mistake(design.replace(at, span, str(mistyped(offset, rng, 4))), {at}, offset)


@mistake("wrong argument", TRANSFER + r".*?(memref<[^>]*>)")
def wrong_argument(design, at, op, rng):
    sequence = design.around(at, "runtime_sequence")
    arguments = re.findall(rf"({VALUE}) *: *{re.escape(op[2])}", design.lines[sequence]) if sequence else []
    argument = op[1] in arguments and another(arguments, op[1], rng)
    return argument and Mistake(design.replace(at, op.span(1), argument), {at})


@mistake("wrong buffer", rf"(?:aie\.dma_bd\(|memref\.load |memref\.store {VALUE}, )({VALUE})")
def wrong_buffer(design, at, op, rng):
    declared = (re.search(rf"({VALUE}) = aie\.buffer\(({VALUE}).*(memref<.*>)", line) for line in design.lines[:at])
    buffers = {buffer[1]: buffer.groups()[1:] for buffer in declared if buffer}
    buffer = op[1] in buffers and another([name for name in buffers if buffers[name] == buffers[op[1]]], op[1], rng)
    return buffer and Mistake(design.replace(at, op.span(1), buffer), {at}, harm="possible")


@mistake("wrong fifo in the sequence", r"(?:dma_configure_task_for |metadata *= *|dma_wait *{ *symbol *= *)(@\w+)")
def wrong_sequence_fifo(design, at, op, rng):
    used = re.findall(op.re, "\n".join(design.lines[i] for i in design.find(op.re.pattern, design.parent[at])))
    fifo = another(used, op[1], rng)
    harm = "possible" if "dma_wait" in op[0] else "certain"
    return fifo and Mistake(design.replace(at, op.span(1), fifo), {at}, harm=harm)


@mistake("wrong fifo in a link", r"objectfifo\.link *\[(@\w+)[^\]]*\] *-> *\[(@\w+)")
def wrong_link_fifo(design, at, op, rng):
    side = rng.choice([1, 2])
    fifo = another([re.search(op.re, design.lines[i])[side] for i in design.find(op.re.pattern)], op[side], rng)
    return fifo and Mistake(design.replace(at, op.span(side), fifo), {at})


@mistake("wrong tile in a flow", rf"aie\.flow\({VALUE}, *DMA *: *\d, *({VALUE})")
def wrong_flow_tile(design, at, op, rng):
    tile = another([re.search(op.re, design.lines[i])[1] for i in design.find(op.re.pattern) if i < at], op[1], rng)
    return tile and Mistake(design.replace(at, op.span(1), tile), {at})


@mistake("wrong parameter index", r"rtp_write\(@\w+, *(\d+)")
def wrong_parameter_index(design, at, op, rng):
    return Mistake(design.replace(at, op.span(1), str(int(op[1]) + 1)), {at}, int(op[1]))


@mistake("wrong channel", r"aie\.(?:flow|packet_dest|packet_source).*DMA *: *(\d)|(?:MM2S|S2MM), *(\d)")
def wrong_channel(design, at, op, rng):
    group = 1 if op[1] else 2
    channel = int(op[group])
    return Mistake(design.replace(at, op.span(group), str(channel ^ 1)), {at}, channel, "possible")


@mistake("wrong packet id", r"(?:packet_flow\(|pkt_id = |dma_bd_packet\(\d+, )(0x[0-9a-fA-F]+|\d+)")
def wrong_packet_id(design, at, op, rng):
    packet = int(op[1], 0)
    return Mistake(design.replace(at, op.span(1), str(packet ^ rng.choice([1, 2]))), {at}, packet, "possible")


@mistake("wrong BD id", r"dma_memcpy_nd.*\bid = (\d+)")
def wrong_bd_id(design, at, op, rng):
    ids = re.findall(op.re, "\n".join(design.lines[max(at - 3, 0):at]))
    taken = another(ids, op[1], rng)
    return taken and Mistake(design.replace(at, op.span(1), taken), {at}, int(op[1]), "possible")


@mistake("wrong next BD", r"aie\.next_bd (\^\w+)")
def wrong_next_bd(design, at, op, rng):
    own = next((line for line in reversed(design.lines[:at]) if line.strip().startswith("^")), "")
    label = own.strip().partition(":")[0]
    return label not in ("", op[1]) and Mistake(design.replace(at, op.span(1), label), {at}, harm="possible")


@mistake("wrong depth", r"aie\.objectfifo @\w+ *\(.*}[^{}]*, *([2-9]) : i32\)")
def wrong_depth(design, at, op, rng):
    return Mistake(design.replace(at, op.span(1), str(int(op[1]) - 1)), {at}, int(op[1]), "possible")


@mistake("missing link", r"aie\.objectfifo\.link.*\)")
def missing_link(design, at, op, rng):
    fifos = "|".join(map(word, re.findall(r"@\w+", op[0])))
    return Mistake({at: ""}, set(design.find(rf"aie\.objectfifo ({fifos})")))


@mistake("missing flow", rf"aie\.flow\(({VALUE}), *DMA *: *(\d), *({VALUE}), *DMA *: *(\d)\)")
def missing_flow(design, at, op, rng):
    """Blamed rightly on whatever starts or names a channel of that direction and number."""
    ends = design.find(rf"MM2S, *{op[2]}|S2MM, *{op[4]}")
    return Mistake({at: ""}, set(ends), harm="possible")


@mistake("missing parameter", rf"aiex\.npu\.rtp_write\((@\w+)|aiex\.set_lock\(({VALUE})")
def missing_parameter(design, at, op, rng):
    uses = design.find(rf"[%@]{word((op[1] or op[2])[1:])}")
    return Mistake({at: ""}, set(uses), harm="certain" if op[1] else "possible")


@cache
def places(design: Design, kind: str) -> list[int]:
    return design.find(MAKERS[kind][0])


def make(design: Design, kind: str, at: int, rng: Random) -> Mistake | None:
    pattern, maker = MAKERS[kind]
    return maker(design, at, re.search(pattern, design.lines[at]), rng) or None
