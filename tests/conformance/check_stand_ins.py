"""With stand-ins, the golden 512 GEMM gives NumPy's product, and with one stride changed does not."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import aiesim as package
from corpus import aiesim, shared

# The kernel takes a tile as blocks: 4 x 8 of A and C, and 8 x 8 of B.
KERNELS = """
#include <stdint.h>
#include <string.h>
typedef union { uint32_t bits; float value; } number;
static float wide(uint16_t half) { return (number){(uint32_t)half << 16}.value; }
static int at(int row, int column, int rows)
{
    return (row / rows * 8 + column / 8) * rows * 8 + row % rows * 8 + column % 8;
}
void zero_bf16(uint16_t *c) { memset(c, 0, 2 * 64 * 64); }
void matmul_bf16_bf16(const uint16_t *a, const uint16_t *b, uint16_t *c)
{
    for (int i = 0; i < 64; i++)
        for (int j = 0; j < 64; j++) {
            float sum = wide(c[at(i, j, 4)]);
            for (int k = 0; k < 64; k++)
                sum += wide(a[at(i, k, 4)]) * wide(b[at(k, j, 8)]);
            c[at(i, j, 4)] = (number){.value = sum}.bits >> 16;
        }
}
"""


def plain(tile, rows):
    return tile.reshape(64 // rows, 8, rows, 8).swapaxes(1, 2).reshape(64, 64).astype(np.float32)


def matmul(a, b, c):
    total = plain(c, 4) + plain(a, 4) @ plain(b, 8)
    c[:] = total.reshape(16, 4, 8, 8).swapaxes(1, 2).reshape(64, 64)


def right_in_c(text, a, b, folder):
    (folder / "design.mlir").write_text(text)
    words = []
    for key, matrix in ("arg0.init", a), ("arg1.init", b), ("arg2.expect", a @ b + 0):
        (matrix.view(np.uint32) >> 16).astype(np.uint16).tofile(folder / key)
        words.append(f"--set={key}=file {folder / key}")
    report = aiesim(folder / "design.mlir", "--kernels", folder / "kernels.so", *words)
    kinds = {finding["kind"] for finding in report["findings"]}
    return True if report["verdict"] == "ok" else False if "wrong-data" in kinds else None


def right_in_python(text, a, b):
    """In f16, which has the layout of bf16, since Debian has no ml_dtypes."""
    c = np.zeros((512, 512), np.float16)
    kernels = {"zero_bf16": lambda tile: tile.fill(0), "matmul_bf16_bf16": matmul}
    package.run(text.replace("xbf16", "xf16"), a.astype(np.float16), b.astype(np.float16), c, kernels=kernels)
    return np.array_equal(c, a @ b) if c.any() else None


def main():
    text = (shared() / "golden/designs/gen__gemm_512_dma_task.npu2/aie.mlir").read_text()
    changed = text.replace("strides = [512, 32768, 512, 1]", "strides = [512, 32256, 512, 1]", 1)
    # Sums of these stay small enough for bf16 to hold exactly.
    a, b = np.random.default_rng(1).integers(-1, 2, (2, 512, 512)).astype(np.float32)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-xc", "-", "-o", folder / "kernels.so"],
                       input=KERNELS.encode(), check=True)
        outcomes = [(right_in_c(design, a, b, folder), right_in_python(design, a, b)) for design in (text, changed)]
    print(f"the product, from C and Python: {outcomes[0]}; with a stride changed: {outcomes[1]}")
    return outcomes != [(True, True), (False, False)]


if __name__ == "__main__":
    sys.exit(main())
