"""Has make build the library, and packs the package as make lays it out."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithMake(build_py):  # type: ignore[misc]
    def run(self) -> None:
        subprocess.run(["make", f"-j{len(os.sched_getaffinity(0))}", "python"], check=True)
        package = Path(self.build_lib, "aiesim")
        shutil.rmtree(package, ignore_errors=True)
        shutil.copytree("build/python/aiesim", package, ignore=shutil.ignore_patterns("__pycache__"))
        subprocess.run(["strip", package / "libaiesim.so"], check=True)


setup(
    version=re.findall(r"^VERSION := (.*)", Path("Makefile").read_text(encoding="utf-8"), re.MULTILINE)[0],
    cmdclass={"build_py": BuildWithMake},
    license="Apache-2.0 WITH LLVM-exception",  # no spelling in pyproject.toml suits both old and new setuptools
    # The library is for one platform, but ctypes loads it into any Python.
    options={"bdist_wheel": {"plat_name": sysconfig.get_platform()}},
)
