"""Oversized and endless inputs end soon with a message, and each reader's cost is linear.

The inputs are made here, so the corpora are not used. Times are processor times.
"""

from __future__ import annotations

import json
import os
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from corpus import STATUSES, Score

ADDRESS_SPACE_KIB = 2 << 20
SECONDS = 5
SLOWER = {"5 million pushes": 10}  # it is not refused, but run and proved in full
TRIES = 5
GROWTH = 12
MIB = 1 << 20
HUGE = 10**15

# A child's peak memory counts that of the process it was forked from, so a small one starts it.
MEASURE = """
import os, sys
_, status, used = os.wait4(os.posix_spawn("/bin/sh", ["sh", "-c", sys.argv[1]], os.environ), 0)
print(os.waitstatus_to_exitcode(status), used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


@dataclass
class Cost:
    status: int
    seconds: float
    kib: int
    message: str


def run(path: Path, command: str = "") -> Cost:
    report = path.with_name("report.json")
    line = (
        f"ulimit -v {ADDRESS_SPACE_KIB}; ulimit -t {4 * SECONDS}; "
        f'exec "$AIESIM" {command} --json "{path}" >"{report}"'
    )
    environment = {"AIESIM": "build/aiesim"} | dict(os.environ)
    done = subprocess.run(
        [sys.executable, "-S", "-c", MEASURE, line], stdout=subprocess.PIPE, env=environment, check=True
    )
    status, used, kib = done.stdout.split()
    found = json.loads(report.read_bytes())["findings"] if int(status) >= 0 else []
    return Cost(int(status), float(used), int(kib), found[0]["message"] if found else "")


def least_cost(path: Path, command: str, enough: float) -> Cost:
    """A busy machine only ever adds time, so a run that takes too long is made again."""
    best = run(path, command)
    for _ in range(TRIES - 1):
        if best.seconds > enough:
            best = min(best, run(path, command), key=lambda cost: cost.seconds)
    return best


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)


def stream(body: bytes, ops: int) -> bytes:
    return words(0x06040100, 0x108, ops, 16 + len(body)) + body


def push(value: int) -> bytes:
    return words(0, 0, 0x1D214, 0, value, 24)


def shim_bd(length: int, last_word: int = 1 << 25) -> bytes:
    block = words(1, 0, 0x1D000, 48, length, 0, 0, 0, 0, 0, 0, last_word)
    return block + words(129, 48, 0, 0, 0, 0, 0x1D004, 0, 0, 0, 0, 0)


SYNC = words(128, 16, 1, 0x10100)


def tasks(count: int) -> bytes:
    return stream((shim_bd(64) + push(1 << 31) + SYNC) * count, 4 * count)


def as_hex(binary: bytes) -> bytes:
    return "\n".join(reversed(binary[::-1].hex(" ", 4).split())).encode()


def legacy(count: int) -> bytes:
    task = words(0x06000100, 0, 64, *[0] * 6, 1 << 25, 0x02000000, 0x1D214, 1 << 31)
    return words(0x11, 0x01000405, *[0] * 15) + (task + words(0x03000001, 0x10100)) * count


def cdo(body: bytes) -> bytes:
    return words(4, 0x004F4443, 0x200, len(body) // 4, 0) + body


def sealed(header: list[int]) -> bytes:
    return words(*header, *[0] * (31 - len(header)), ~sum(header) & 0xFFFFFFFF)


def pdi(content: bytes) -> bytes:
    partition = sealed([0, len(content) // 4, *[0] * 6, 0x54, 2 << 24])
    signature = words(0xDD, 0x11223344, 0x55667788, 0x99AABBCC)
    return signature + sealed([0x40000, 0, 0, 1, 0x34]) + bytes(64) + partition + content


def xclbin(image: bytes, copies: int = 1) -> bytes:
    record = words(0, 0, 0, 0, len(image), 128 + 96 * copies).ljust(96, b"\0")
    section = words(*[0] * 8, 8, *[0] * 21, copies, 128) + record * copies + image
    table = words(1, 0, 32, *[0] * 5, 496, 0, len(section), 0)
    return b"xclbin2".ljust(448, b"\0") + table + section


def elf(text: bytes) -> bytes:
    names = b"\0.ctrltext\0\0"
    header = b"\x7fELF\1\1\1\x45".ljust(16, b"\0") + struct.pack(
        "<HHIIIIIHHHHHH", 2, 1, 1, 0, 0, 52, 0, 52, 0, 0, 40, 3, 1
    )
    sections = words(*[0] * 10, 0, 3, 0, 0, 172, len(names), 0, 0, 1, 0)
    sections += words(1, 1, 0, 0, 172 + len(names), len(text), 0, 0, 4, 0)
    return header + sections + names + text


def writes(count: int) -> bytes:
    return cdo(words(0x20103, 0x1C0000, 1) * count)


def design(sequence: str, core: str = "", depth: int = 2, elements: int = 64) -> bytes:
    return f"""module {{ aie.device(npu2) {{
  %shim = aie.tile(0, 0)
  %core = aie.tile(0, 2)
  aie.objectfifo @out(%core, {{%shim}}, {depth} : i32) : !aie.objectfifo<memref<64xi32>>
  %buffer = aie.buffer(%core) : memref<4xi32> = dense<0>
  aie.core(%core) {{
    {CONSTANTS}
    scf.for %round = %c0 to %huge step %c1 {{
      {core or GIVE}
    }}
    aie.end
  }}
  aie.runtime_sequence(%data: memref<{elements}xi32>) {{
    {CONSTANTS}
    {sequence}
  }}
}} }}""".replace("SIZE", str(elements)).encode()


CONSTANTS = f"""%c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %huge = arith.constant {HUGE} : index"""
GIVE = """%object = aie.objectfifo.acquire @out(Produce, 1) : memref<64xi32>
      aie.objectfifo.release @out(Produce, 1)"""
SPIN = """%old = memref.load %buffer[%c0] : memref<4xi32>
      %step = arith.index_cast %round : index to i32
      %new = arith.xori %old, %step : i32
      memref.store %new, %buffer[%c0] : memref<4xi32>
      %rare = arith.constant -4 : i32
      %found = arith.cmpi eq, %new, %rare : i32
      scf.if %found { GIVE }""".replace("GIVE", GIVE)
DRAIN = """aiex.npu.dma_memcpy_nd(%data[0, 0, 0, 0][1, 1, 1, 64][0, 0, 0, 1])
      {id = 0 : i64, metadata = @out} : memref<SIZExi32>
    aiex.npu.dma_wait {symbol = @out}
"""
STEPS = "bd shim 0,0 0 length=64\npatch shim 0,0 0 arg=0\npush shim 0,0 MM2S 0 bd=0 token\n"
STEPS += "sync shim 0,0 MM2S 0\n"


def forever(body: str) -> str:
    return f"scf.for %i = %c0 to %huge step %c1 {{ {body} }}"


def scenario(steps: str, more: str = "") -> bytes:
    return f"{more}\n[sequence]\n{steps}".encode()


OVERSIZED: dict[str, Callable[[], bytes]] = {
    "a header that promises 4 GiB": lambda: words(0x06040100, 0x108, 1 << 28, 0xFFFFFFFC),
    "10 million ops": lambda: stream(words(5) * 10_000_000, 10_000_000),
    "5 million pushes": lambda: stream(shim_bd(64) + push(0) * 5_240_000, 5_240_002),
    "10 million legacy ops": lambda: legacy(0) + bytes(40_000_000),
    "10 million configuration commands": lambda: writes(10_000_000),
    "a fill of 16 GiB": lambda: cdo(words(0x4010C, 0, 0x100000, 0xFFFFFFFF, 1)),
    "10,000 fills of a mem tile": lambda: cdo(words(0x4010C, 0, 0x100000, 1 << 17, 1) * 10_000),
    "one PDI listed 100,000 times": lambda: xclbin(pdi(writes(10_000)), 100_000),
    "a wait on an endless chain": lambda: stream(shim_bd(64, 3 << 25) + push(1 << 31) + SYNC, 4),
    "an endless chain of empty BDs": lambda: stream(shim_bd(0, 3 << 25) + push(1 << 31) + SYNC, 4),
    "100 MiB of MLIR with a mistake at its end": lambda: design(DRAIN * 700_000) + b"}",
    "240 MiB of MLIR": lambda: design(DRAIN * 1_550_000),
    "regions nested 100,000 deep": lambda: b"module {" * 100_000,
    "attributes nested 100,000 deep": lambda: b"module attributes {a = " + b"[" * 100_000,
    "types nested 100,000 deep": lambda: b"!a = " + b"memref<" * 100_000,
    "a sequence loop of 10^15 turns": lambda: design(forever(DRAIN)),
    "nested sequence loops": lambda: design(forever(forever(DRAIN).replace("%i ", "%j "))),
    "a spinning core": lambda: design(DRAIN, core=SPIN),
    "a fifo 2^31 deep": lambda: design(DRAIN, depth=(1 << 31) - 1),
    "a memref of 2^64 bytes": lambda: design(DRAIN, elements=1 << 62),
    "a scenario loop of 10^15 turns": lambda: scenario(f"loop {HUGE}\n{STEPS}end"),
    "nested empty scenario loops": lambda: scenario("loop 1000000\n" * 4 + "end\n" * 4),
    "a million blocks of a megabyte": lambda: scenario("loop 999999\nblockwrite 0x100000 1*131072\nend"),
    "100 MiB of scenario steps": lambda: scenario(STEPS * 1_000_000),
    "a scenario line of 100 MiB": lambda: scenario("x" * (100 * MIB)),
    "a host buffer of a terabyte": lambda: scenario(STEPS, f"[arg0]\nsize = {1 << 40}\ninit = iota 1"),
    "a data file with no end": lambda: scenario(STEPS, "[arg0]\ninit = file /dev/zero"),
}

# The input for a size, the smaller of the two sizes, and the command that reads it.
DUMP = "dump --summary"
READERS: dict[str, tuple[Callable[[int], bytes], int, str]] = {
    "binary stream": (tasks, 50_000, DUMP),
    "hex stream": (lambda count: as_hex(tasks(count)), 15_000, DUMP),
    "legacy stream": (legacy, 50_000, DUMP),
    "ELF": (lambda count: elf(tasks(count)), 50_000, DUMP),
    "CDO": (writes, 150_000, DUMP),
    "xclbin and PDI": (lambda count: xclbin(pdi(writes(count))), 150_000, DUMP),
    "control packets": (lambda count: words(0x8000001B, 0x1F000, 1) * count, 500_000, DUMP),
    "binary stream, simulated": (tasks, 20_000, "--nominal"),
    "scenario, simulated": (lambda count: scenario(STEPS * count), 5_000, "--nominal"),
    "MLIR, simulated": (lambda count: design(DRAIN * count), 5_000, "--nominal"),
}


def check_ending(name: str, path: Path) -> str | None:
    seconds = SLOWER.get(name, SECONDS)
    cost = least_cost(path, "", seconds)
    print(f"  {name}: {cost.seconds:.2f} s, {cost.kib >> 10} MiB: {cost.message[:90]}")
    if cost.status not in STATUSES.values():
        return f"ended with status {cost.status}"
    if not cost.message:
        return "gave no message"
    return f"took {cost.seconds:.1f} s" if cost.seconds > seconds else None


def check_growth(name: str, path: Path) -> str | None:
    make, size, command = READERS[name]
    costs: list[Cost] = []
    for count in (size, 10 * size):
        path.write_bytes(make(count))
        costs.append(least_cost(path, command, GROWTH * costs[0].seconds if costs else 0))
        if costs[-1].status != 0:
            return f"status {costs[-1].status}: {costs[-1].message}"
    time, memory = costs[1].seconds / costs[0].seconds, costs[1].kib / costs[0].kib
    print(
        f"  {name}: {path.stat().st_size >> 20} MiB in {costs[1].seconds:.2f} s; "
        f"time x{time:.1f}, memory x{memory:.1f}"
    )
    return None if max(time, memory) <= GROWTH else "grows too fast"


def main() -> None:
    score = Score()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "input"
        path.symlink_to("/dev/zero")
        endings = {"a file with no end": check_ending("a file with no end", path)}
        path.unlink()
        path.touch()
        os.truncate(path, 8 << 30)
        endings["a file of 8 GiB"] = check_ending("a file of 8 GiB", path)
        for name, make in OVERSIZED.items():
            path.write_bytes(make())
            endings[name] = check_ending(name, path)
        score.count("oversized inputs that end in time, within 2 GiB", endings)
        growths = {name: check_growth(name, path) for name in READERS}
        score.count(f"readers where 10 times the input costs at most {GROWTH} times", growths)
    score.finish()


if __name__ == "__main__":
    main()
