"""libaiesim, as lib/aiesim.h declares it."""

from __future__ import annotations

from ctypes import CDLL, CFUNCTYPE, POINTER
from ctypes import c_bool, c_char, c_char_p, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path
from struct import Struct
from typing import Any

# struct aiesim_value: data, size, kind, is_memref, element_bytes, rank, shape and strides.
VALUE = Struct("PNc?IIPP")

Kernel = CFUNCTYPE(None, c_void_p, c_void_p, c_size_t, c_void_p)

# The result, then the arguments.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "new": (c_void_p,),
    "free": (None, c_void_p),
    "add_path": (None, c_void_p, c_char_p),
    "add_bytes": (None, c_void_p, c_char_p, c_char_p, c_size_t),
    "add_script": (None, c_void_p, c_char_p, POINTER(c_char_p)),
    "set_list": (None, c_void_p, c_char_p, POINTER(c_char_p)),
    "add_array": (None, c_void_p, c_void_p, c_size_t, c_char, c_uint, c_bool),
    "add_kernel": (None, c_void_p, c_char_p, Kernel, c_void_p),
    "use_kernel_library": (None, c_void_p, c_char_p),
    "judge": (c_int, c_void_p),
    "cancel": (None, c_void_p),
    "text": (c_char_p, c_void_p, c_bool),
    "json": (c_char_p, c_void_p),
}

library = CDLL(str(Path(__file__).with_name("libaiesim.so")))
for _name, (_result, *_arguments) in _SIGNATURES.items():
    _function = getattr(library, "aiesim_" + _name)
    _function.restype, _function.argtypes = _result, _arguments
