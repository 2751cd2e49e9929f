"""What a section works with: aiesim, the baselines, the corpora and a scratch folder."""

from __future__ import annotations

import gzip
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from measure import Command, Stopwatch


class Missing(Exception):
    """Something that a section needs is not on this machine."""


@dataclass(frozen=True)
class Workshop:
    build: Path
    shared_folder: Path
    watch: Stopwatch

    def aiesim(self, *words: str | Path, statuses: tuple[int, ...] = (0,), prints: str = "") -> Command:
        return Command((self.build / "aiesim", *words), statuses, prints)

    def python(self, script: str, *words: str | Path) -> Command:
        """Debian's Python has its NumPy."""
        return Command(("env", f"PYTHONPATH={self.build / 'python'}", "/usr/bin/python3", "-c", script, *words))

    def baseline(self, name: str, *words: str) -> Command:
        return Command((self.build / "bench" / name, *words))

    def write(self, name: str, text: str) -> Path:
        path = self.watch.folder / name
        path.write_text(text)
        return path

    def shared(self, name: str) -> Path:
        path = self.shared_folder / name
        if not path.exists():
            raise Missing(f"there is no {path}")
        return path

    def unpacked(self, name: str) -> Path:
        return self.write(name, gzip.decompress(self.shared(f"peers/{name}.gz").read_bytes()).decode())

    def shape(self, name: str, size: int) -> Path:
        words: list[str | Path] = [sys.executable, self.shared("cases/growth/shapes.py"), name, str(size)]
        environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parent)}
        return self.write(f"{name}{size}.mlir", subprocess.check_output(words, env=environment, text=True))

    def library(self, name: str, source: str) -> Path:
        self._make(f"{name}.so", "gcc", ["cc", "-O2", "-shared", "-fPIC", self.write(f"{name}.c", source)])
        return self.build / "bench" / f"{name}.so"

    def gemm(self, size: int, device: str = "npu2", cycles: int = 2400) -> tuple[str | Path, ...]:
        folder = self.shared(f"golden/designs/gen__gemm_{size}_dma_task.{device}")
        return folder / "physical.mlir", folder / "insts.bin", f"--set=kernels.matmul_bf16_bf16={cycles}"

    def systemc(self, columns: int = 8, cycles: int = 2400) -> Command:
        source = self.shared("peers/systemc_gemm.cpp")
        self._make("systemc_gemm", "libsystemc-dev", ["g++", "-O2", "-std=c++17", source, "-lsystemc"])
        return self.baseline("systemc_gemm", "4096", str(columns), str(cycles))

    def spin(self) -> Command:
        model = self.shared("peers/spin_pipeline.pml")
        generate: list[str | Path] = ["spin", "-DCOLS=2", "-DROUNDS=8", "-a", model]
        self._make("pan", "spin", generate, ["gcc", "-O2", "-DSAFETY", "-DCOLLAPSE", "pan.c"])
        return Command(self.baseline("pan", "-E", "-m1000000").words, prints="errors: 0")

    def yardstick(self, generic: Path) -> Command:
        if not shutil.which("mlir-opt-22"):
            raise Missing("mlir-opt-22 is not installed (Debian: mlir-22-tools)")
        options = "--allow-unregistered-dialect --mlir-very-unsafe-disable-verifier-on-parsing"
        options += " --verify-each=0 --mlir-print-op-generic -o /dev/null"
        return Command(("mlir-opt-22", generic, *options.split()))

    def _make(self, name: str, package: str, *steps: list[str | Path]) -> None:
        """Builds a peer once. The last step is the compiler's."""
        program = self.build / "bench" / name
        if program.exists():
            return
        try:
            for step in (*steps[:-1], [*steps[-1], "-o", program]):
                subprocess.run(step, cwd=self.watch.folder, capture_output=True, check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise Missing(f"{name} does not build (Debian: {package})") from error
