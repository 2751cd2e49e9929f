"""NumPy arrays as host buffers, and as the arguments of a kernel's stand-in."""

from __future__ import annotations

import ctypes
import functools
import importlib
from typing import Any, Callable

import numpy as np

from ._library import VALUE, library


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


def _numbers(address: int, count: int) -> list[int]:
    return list((ctypes.c_int64 * count).from_address(address)) if count else []


class StandIn:
    """Calls a function with views of copies, since a traceback or the function may keep them after the run."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.layouts: dict[tuple[Any, ...], tuple[Any, Callable[[bytearray], Any]]] = {}

    def layout(self, key: tuple[Any, ...]) -> tuple[Any, Callable[[bytearray], Any]]:
        """The type of an argument's memory, and what makes its value from that."""
        size, kind, is_memref, element_bytes, rank, shape_at, strides_at = key
        dtype = _dtype(kind, element_bytes)
        shape = _numbers(shape_at, rank) or [size // dtype.itemsize]
        strides = [dtype.itemsize * each for each in _numbers(strides_at, rank) or [1]]

        def value(memory: bytearray) -> Any:
            elements: Any = np.ndarray(shape, dtype, memory, 0, strides)
            return elements if is_memref else elements.item()

        self.layouts[key] = ctypes.c_char * size, value
        return self.layouts[key]

    def __call__(self, arguments: int, count: int, result_at: int) -> None:
        places: dict[tuple[int, int], tuple[Any, bytearray]] = {}
        values = []
        for fields in VALUE.iter_unpack(ctypes.string_at(arguments, count * VALUE.size)):
            memory, value = self.layouts.get(fields[1:]) or self.layout(fields[1:])
            place = fields[0], fields[1]
            if place not in places:
                original = memory.from_address(fields[0])
                places[place] = original, bytearray(original)
            values.append(value(places[place][1]))
        returned = self.function(*values)
        for original, copy in [pair for pair in places.values() if pair[1] != pair[0]]:
            original.raw = copy
        data, size, kind, _, element_bytes, *_ = VALUE.unpack(ctypes.string_at(result_at, VALUE.size))
        if size:
            if returned is None:
                raise TypeError(f"{self.function!r} returns nothing, but the design takes a number from it")
            number = np.array(returned).reshape(1).astype(_dtype(kind, element_bytes))
            ctypes.memmove(data, number.ctypes.data, size)
        elif isinstance(returned, np.ndarray) and not any(np.may_share_memory(returned, each) for each in values):
            raise TypeError(f"{self.function!r} returns a new array, which the design never sees; "
                            "change an argument in place, as in out[:] = ...")
