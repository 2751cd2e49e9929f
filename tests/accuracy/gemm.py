"""Matrix multiplications over the whole array, as MLIR.

Each row of cores shares tiles of A, each column shares tiles of B, and a column's tiles of C are
joined in its mem tile. That is the data flow of mlir-aie's whole_array example.
"""

from __future__ import annotations

from dataclasses import dataclass

ROWS = 4
Dimensions = list[tuple[int, int]]  # sizes and strides, outermost first


@dataclass(frozen=True)
class Gemm:
    shape: tuple[int, int, int]
    tile: tuple[int, int, int]
    types: tuple[str, str] = ("i8", "i32")
    device: str = "npu1"
    columns: int = 4
    # Asymmetric buffering: A is fetched this many tiles wide and used in this many slices, B is
    # packed tile after tile in blocks of 9 bytes for 8 numbers, and cores hold one tile of C.
    asymmetric: tuple[int, int] | None = None

    def objects(self) -> dict[str, str]:
        (m, k, n), (narrow, wide) = self.tile, self.types
        width, slices = self.asymmetric or (1, 1)
        return {
            "a_strip": f"memref<{m * k * width}x{narrow}>",
            "a": f"memref<{m * k // slices}x{narrow}>",
            "b": f"memref<{k * n * 9 // 8}xi8>" if self.asymmetric else f"memref<{k * n}x{narrow}>",
            "c": f"memref<{m * n}x{wide}>",
            "c_stack": f"memref<{ROWS * m * n}x{wide}>",
        }

    def buffers(self) -> dict[str, str]:
        (height, depth, width), (narrow, wide) = self.shape, self.types
        packed = f"{depth * width * 9 // 8}xi8" if self.asymmetric else f"{depth * width}x{narrow}"
        return {
            "A": f"memref<{height * depth}x{narrow}>",
            "B": f"memref<{packed}>",
            "C": f"memref<{height * width}x{wide}>",
        }


def fifo(name: str, source: str, sinks: list[str], element: str, depth: int = 2) -> str:
    ends = f"{source}, {{{', '.join(sinks)}}}"
    return f"aie.objectfifo @{name}({ends}, {depth} : i32) : !aie.objectfifo<{element}>"


def fifos(gemm: Gemm) -> list[str]:
    objects, columns = gemm.objects(), range(gemm.columns)
    lines = []
    for row in range(ROWS):
        home = row * gemm.columns // ROWS
        cores = [f"%tile_{col}_{row + 2}" for col in columns]
        lines += [
            fifo(f"A_{row}", f"%tile_{home}_0", [f"%tile_{home}_1"], objects["a_strip"]),
            fifo(f"a_{row}", f"%tile_{home}_1", cores, objects["a"]),
            f"aie.objectfifo.link [@A_{row}] -> [@a_{row}]([] [])",
        ]
    for col in columns:
        shim, mem, *cores = [f"%tile_{col}_{row}" for row in range(ROWS + 2)]
        names = [f"c_{col}_{row}" for row in range(ROWS)]
        offsets = [row * gemm.tile[0] * gemm.tile[2] for row in range(ROWS)]
        depth = 1 if gemm.asymmetric else 2
        lines += [
            fifo(f"B_{col}", shim, [mem], objects["b"]),
            fifo(f"b_{col}", mem, cores, objects["b"]),
            f"aie.objectfifo.link [@B_{col}] -> [@b_{col}]([] [])",
            *(fifo(name, core, [mem], objects["c"], depth) for name, core in zip(names, cores)),
            fifo(f"C_{col}", mem, [shim], objects["c_stack"]),
            f"aie.objectfifo.link [@{', @'.join(names)}] -> [@C_{col}]({offsets} [])",
        ]
    return lines


def core(gemm: Gemm, col: int, row: int) -> str:
    a, b, c = (gemm.objects()[name] for name in "abc")
    return f"""aie.core(%tile_{col}_{row + 2}) {{
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %ever = arith.constant 4294967295 : index
  %steps = arith.constant {gemm.shape[1] // gemm.tile[1]} : index
  %slices = arith.constant {gemm.asymmetric[1] if gemm.asymmetric else 1} : index
  scf.for %round = %zero to %ever step %one {{
    %c = aie.objectfifo.acquire @c_{col}_{row}(Produce, 1) : {c}
    func.call @zero(%c) : ({c}) -> ()
    scf.for %step = %zero to %steps step %one {{
      %b = aie.objectfifo.acquire @b_{col}(Consume, 1) : {b}
      scf.for %slice = %zero to %slices step %one {{
        %a = aie.objectfifo.acquire @a_{row}(Consume, 1) : {a}
        func.call @matmul(%a, %b, %c) : ({a}, {b}, {c}) -> ()
        aie.objectfifo.release @a_{row}(Consume, 1)
      }}
      aie.objectfifo.release @b_{col}(Consume, 1)
    }}
    aie.objectfifo.release @c_{col}_{row}(Produce, 1)
  }}
  aie.end
}}"""


Transfer = tuple[str, int, Dimensions]  # a fifo, named after its buffer; an offset; the pattern


def row_block_rounds(gemm: Gemm) -> list[list[Transfer]]:
    """Each round makes two blocks of rows of C, and walks all of B for each."""
    (height, depth, width), (m, k, n) = gemm.shape, gemm.tile
    stride, block = n * gemm.columns, m * ROWS
    passes = width // stride
    a = [(passes, 0), (depth // k, k), (m, depth), (k, 1)]
    b = [(passes, stride), (depth // k, k * width), (k, width), (n, 1)]
    c = [(2, block * width), (passes, stride), (block, width), (n, 1)]
    rounds = []
    for top in range(0, height, 2 * block):
        transfers: list[Transfer] = []
        for col in range(gemm.columns):
            transfers.append((f"C_{col}", top * width + col * n, c))
            for first in (top, top + block):
                transfers += [(f"A_{col}", (first + col * m) * depth, a), (f"B_{col}", col * n, b)]
        rounds.append(transfers)
    return rounds


def asymmetric_rounds(gemm: Gemm, strip: int) -> list[list[Transfer]]:
    """Each round makes two tiles of C on every core."""
    (height, depth, width), (m, _, n) = gemm.shape, gemm.tile
    panel = depth * n * 9 // 8
    a = [(1, 0), (depth // strip, strip), (m, depth), (strip, 1)]
    c = [(1, 0), (1, 0), (m * ROWS, width), (n, 1)]
    groups: list[list[Transfer]] = []
    for top in range(0, height, m * ROWS):
        for left in range(0, width // n, gemm.columns):
            columns = range(gemm.columns)
            groups.append(
                [(f"A_{row}", (top + row * m) * depth, a) for row in range(ROWS)]
                + [(f"B_{col}", (left + col) * panel, [(panel, 1)]) for col in columns]
                + [(f"C_{col}", top * width + (left + col) * n, c) for col in columns]
            )
    return [first + second for first, second in zip(groups[::2], groups[1::2])]


def start(gemm: Gemm, task: str, transfer: Transfer) -> str:
    name, offset, dimensions = transfer
    sizes, strides = ([pair[i] for pair in dimensions] for i in range(2))
    length, repeats, pattern = sizes[0], 0, ""
    if len(sizes) > 1:
        length, repeats = sizes[1] * sizes[2] * sizes[3], sizes[0] - 1
        pattern = f" sizes = {sizes} strides = {strides}"
    token = str(name[0] == "C").lower()
    return f"""{task} = aiex.dma_configure_task_for @{name} {{
  aie.dma_bd(%{name[0]} : {gemm.buffers()[name[0]]} offset = {offset} len = {length}{pattern})
  aie.end
}} {{issue_token = {token}, repeat_count = {repeats} : i32}}
aiex.dma_start_task({task})"""


def sequence(gemm: Gemm) -> list[str]:
    """A round is awaited once the next one has been started."""
    if gemm.asymmetric:
        rounds = asymmetric_rounds(gemm, gemm.asymmetric[0] * gemm.tile[1])
    else:
        rounds = row_block_rounds(gemm)
    lines: list[str] = []
    endings: list[str] = []
    for number, transfers in enumerate(rounds):
        tasks = {f"%task_{number}_{i}": transfer for i, transfer in enumerate(transfers)}
        lines += [start(gemm, *item) for item in tasks.items()] + endings
        endings = sorted(
            f"aiex.dma_{'await' if name[0] == 'C' else 'free'}_task({task})"
            for task, (name, _, _) in tasks.items()
        )
    return lines + endings


def mlir(gemm: Gemm) -> str:
    a, b, c = (gemm.objects()[name] for name in "abc")
    places = [(col, row) for col in range(gemm.columns) for row in range(ROWS + 2)]
    arguments = ", ".join(f"%{name}: {memref}" for name, memref in gemm.buffers().items())
    lines = [
        f"module {{ aie.device({gemm.device}) {{",
        *(f"%tile_{col}_{row} = aie.tile({col}, {row})" for col, row in places),
        f"func.func private @zero({c})",
        f"func.func private @matmul({a}, {b}, {c})",
        *fifos(gemm),
        *(core(gemm, col, row) for col, row in places if row < ROWS),
        f"aie.runtime_sequence({arguments}) {{",
        *sequence(gemm),
        "}}}",
    ]
    return "\n".join(lines) + "\n"
