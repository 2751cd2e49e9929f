"""NumPy arrays as host buffers, and as the arguments of a kernel's stand-in."""

from __future__ import annotations

import ctypes
import functools
import importlib
from typing import Any, Callable

import numpy as np

from ._library import Value, library


def add_array(job: int, index: int, given: Any) -> Any:
    """Returns the array that the job now points into."""
    array = given if isinstance(given, np.ndarray) or not hasattr(given, "numpy") else given.numpy()
    if not isinstance(array, np.ndarray):
        raise TypeError(f"argument {index} is a {type(given).__name__}, not an array or an integer")
    if not array.flags.c_contiguous or not array.dtype.isnative:
        raise ValueError(f"argument {index} is not laid out as a host buffer is: in C order, with no gaps, and "
                         "little-endian; see numpy.ascontiguousarray")
    library.aiesim_add_array(job, array.ctypes.data, array.nbytes, array.dtype.kind.encode(), array.itemsize,
                             array.flags.writeable)
    return array


@functools.cache
def _dtype(kind: bytes, size: int) -> Any:
    if kind == b"B":
        return np.dtype(importlib.import_module("ml_dtypes").bfloat16)
    return np.dtype("u1" if kind == b"V" and size == 1 else f"{kind.decode()}{size}")


def _view(value: Value, memory: bytearray) -> Any:
    dtype, rank = _dtype(value.kind, value.element_bytes), value.rank
    if rank:
        return np.ndarray(value.shape[:rank], dtype, memory, 0, [dtype.itemsize * s for s in value.strides[:rank]])
    elements = np.frombuffer(memory, dtype, len(memory) // dtype.itemsize)
    return elements if value.is_memref else elements.item()


def call_stand_in(function: Callable[..., Any], arguments: list[Value], result: Value) -> None:
    """The views are of copies, since a traceback or the function may keep them after the run."""
    before = {(value.data, value.size): ctypes.string_at(value.data, value.size) for value in arguments}
    after = {place: bytearray(contents) for place, contents in before.items()}
    returned = function(*[_view(value, after[value.data, value.size]) for value in arguments])
    for place, contents in after.items():
        if contents != before[place]:
            ctypes.memmove(place[0], bytes(contents), place[1])
    if result.size:
        if returned is None:
            raise TypeError(f"{function!r} returns nothing, but the design takes a number from it")
        number = np.array(returned).reshape(1).astype(_dtype(result.kind, result.element_bytes))
        ctypes.memmove(result.data, number.ctypes.data, result.size)
