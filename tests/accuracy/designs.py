"""The published experiments, as scenarios that stand alone."""

from __future__ import annotations

from collections.abc import Iterable

READ, WRITE = "shim 0,0 MM2S 0", "shim 0,0 S2MM 0"
MARKER = "lock shim 0,0 15 value=0"
MEM_BASE, MEM_LOCKS = 0x20000, 64


def scenario(device: str, setup: Iterable[str], steps: Iterable[str], *more: str) -> str:
    """The device "traced" is the npu1 of the cycle counts, whose clock stayed at 1028 MHz."""
    head = [f"[design]\ndevice = {'npu1' if device == 'traced' else device}"]
    head += ["[timing]\npower_mode = balanced"] * (device == "traced")
    head += ["[compile]\nenforce_queue_depth = false", "[run]\nnominal = true"]
    return "\n".join([*head, "[setup]", *setup, "[sequence]", *steps, *more]) + "\n"


def ring(channel: str, words: int, depth: int, locked: bool) -> list[str]:
    """Buffers that a mem tile's channel goes round for ever. Its two directions share them."""
    _, tile, direction, digit = channel.split()
    number, sends = int(digit), direction == "MM2S"
    first = 24 * number + 4 * sends
    takes, gives = (MEM_LOCKS + 2 * number + side for side in (sends, not sends))
    locks = f"acquire_lock={takes} acquire_value=-1 release_lock={gives} release_value=1" * locked
    return [
        f"bd {tile} {first + i} address={MEM_BASE + (number * depth + i) * words} length={words} "
        f"next={first + (i + 1) % depth} {locks}"
        for i in range(depth)
    ] + [f"push {channel} bd={first}"]


def link(col: int, number: int, direction: str) -> str:
    """The flow between a shim's channel of that direction and its mem tile."""
    source, sink = (f"shim {col},0", f"mem {col},1")[:: 1 if direction == "MM2S" else -1]
    return f"flow {source} MM2S {number} -> {sink} S2MM {number}"


def relay(col: int, number: int, words: int, depth: int = 2, free: int = 0) -> list[str]:
    """Shim to mem tile to shim, through locked buffers."""
    return [
        link(col, number, "MM2S"),
        link(col, number, "S2MM"),
        f"lock mem {col},1 {2 * number} value={free or depth}",
        *ring(f"mem {col},1 S2MM {number}", words, depth, locked=True),
        *ring(f"mem {col},1 MM2S {number}", words, depth, locked=True),
    ]


def task(channel: str, fields: str) -> list[str]:
    name = channel.replace(" ", "_").replace(",", "_")
    return [f"configure {name} {channel} arg={int('S2MM' in channel)} {fields}", f"start {name}"]


def round_trip(words: int) -> str:
    """All the words go into a mem tile, and only then come back."""
    steps = [
        line
        for channel in (READ, WRITE)
        for line in (*task(channel, f"length={words} token"), f"sync {channel}")
    ]
    return scenario("traced", relay(0, 0, words, depth=1), steps)


def task_train(count: int) -> str:
    """Tasks of 64 words that each send a token: all the reads, a sync, all the writes, a sync."""
    steps = []
    for channel, first in ((READ, 0), (WRITE, count)):
        for bd in range(first, first + count):
            at = 0x1D000 + 0x20 * bd  # past BD 15 these are the channels' own registers
            steps += [
                f"blockwrite {at:#x} 64 0 0 0 0x80000000 0x2000000 0 0x2000000",
                f"patch-at {at + 4:#x} arg={int(channel == WRITE)} offset={256 * (bd - first)}",
                f"control {channel} controller_id=15 mask=0x1F00",
                f"push {channel} bd={bd % 16} token",
            ]
        steps.append(f"sync {channel}")
    return scenario("traced", relay(0, 0, 64, depth=1, free=count), steps)


def repeated(device: str, count: int, *steps: str) -> str:
    return scenario(device, ["bd shim 0,0 0 length=1"], [f"loop {count}", *steps, "end"])


def marked_copy() -> str:
    """64 words each way through buffers of 16, with a marker write around each part."""
    steps = [MARKER, *task(WRITE, "length=64 token"), MARKER, *task(READ, "length=64"), MARKER]
    return scenario("traced", relay(0, 0, 16), [*steps, f"sync {WRITE}", MARKER])


def late_sync() -> str:
    """The token has long arrived when the sync begins."""
    wait = ["loop 64", MARKER, "end"]
    return scenario("npu2", [], [*task(READ, "length=8 token"), *wait, f"sync {READ}"])


def fill_and_wait(count: int) -> str:
    steps = [f"configure fill {READ} arg=0 length=256 token", "start fill", "await fill"]
    return repeated("npu2", count, *steps)


def strided_send() -> str:
    bd = f"bd mem 0,1 0 address={MEM_BASE} length=256 d0_step=16 acquire_lock=64 acquire_value=-1"
    steps = [bd, "push mem 0,1 MM2S 0 bd=0", "lock mem 0,1 0 value=1", "poll mem 0,1 MM2S 0 idle"]
    return scenario("traced", [], steps, "[mem 0,1 MM2S 0]", "rate = 4")


def stalled_receiver(loaded: bool) -> str:
    """A sender offers words to a core tile's channel, whose BD waits for a lock or is absent."""
    setup = ["flow mem 0,1 MM2S 0 -> core 0,2 S2MM 0", *ring("mem 0,1 MM2S 0", 256, 1, locked=False)]
    waiting = ["bd core 0,2 0 length=256 acquire_lock=0 acquire_value=-1", "push core 0,2 S2MM 0 bd=0"]
    return scenario("traced", setup + waiting * loaded, [MARKER])


def copy(device: str, columns: int, channels: int, words: int, fields: str = "") -> str:
    """Words from host to host through mem tiles, split evenly over the channels."""
    places = [(col, number) for col in range(columns) for number in range(channels)]
    each = words // len(places)
    setup, steps, waits = [], [], []
    for i, (col, number) in enumerate(places):
        common = f"offset={4 * each * i} length={each} {fields}"
        setup += relay(col, number, min(each, 1024))
        steps += task(f"shim {col},0 MM2S {number}", common)
        steps += task(f"shim {col},0 S2MM {number}", f"{common} token")
        waits.append(f"sync shim {col},0 S2MM {number}")
    return scenario(device, setup, steps + waits)


def flood(columns: int, channels: int, directions: Iterable[str], fields: str = "") -> str:
    """Shim channels of npu2 each move 4 MiB to or from a mem tile that is always willing."""
    setup, steps, waits = [], [], []
    for direction in directions:
        opposite = "S2MM" if direction == "MM2S" else "MM2S"
        for col, number in ((c, n) for c in range(columns) for n in range(channels)):
            channel = f"shim {col},0 {direction} {number}"
            setup += [link(col, number, direction)]
            setup += ring(f"mem {col},1 {opposite} {number}", 4096, 2, locked=False)
            offset = (col * channels + number) << 26
            steps += task(channel, f"offset={offset} length={1 << 20} {fields} token")
            waits.append(f"sync {channel}")
    return scenario("npu2", setup, steps + waits)


def feed_burst(count: int) -> str:
    """All the tasks of one input, then all of the other. Two buffers fill before both are needed."""
    block, other = 16384, "shim 0,0 MM2S 1"
    steps = task(WRITE, f"length={1024 * count} token")
    for channel in (READ, other):
        steps += task(channel, f"length={block}")[:1]
        steps += [f"loop {count}", task(channel, "")[1], "end"]
    ends = [f"[{READ}]\nblock = {block}\nafter = {other}\nahead = 2", f"[{other}]\nblock = {block}"]
    ends.append(f"[{WRITE}]\nblock = 1024\nafter = {READ}")
    return scenario("npu2", [], [*steps, f"sync {WRITE}"], *ends)


def stale_token() -> str:
    """Two tasks send tokens and one sync takes one, in each of two dispatches."""
    configure, push = task(READ, "length=16384 token")
    steps = [configure, push, f"sync {READ}", push]
    return scenario("npu2", [], steps, "[run]\ndispatches = 2")
