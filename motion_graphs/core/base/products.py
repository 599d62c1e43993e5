"""Large matrix products. Blender's own numpy has no BLAS, so the extension brings OpenBLAS."""

import ctypes
from functools import cache
from typing import Any

import numpy as np

from .arrays import Floats

_ROW_MAJOR, _AS_IT_IS, _TRANSPOSED = 101, 111, 112  # CBLAS's numbers
_COMPLEX_ONE, _COMPLEX_ZERO = (ctypes.c_float * 2)(1, 0), (ctypes.c_float * 2)(0, 0)


@cache
def _routines() -> dict[Any, tuple[Any, Any, Any]]:
    """For each type of number, its routine and its 1 and 0. None where no wheel is installed."""
    try:
        from scipy_openblas32 import dll
    except (ImportError, OSError):
        return {}
    real, pair = dll["scipy_cblas_sgemm"], dll["scipy_cblas_cgemm"]
    matrix = ctypes.c_void_p, ctypes.c_int
    for routine, scalar in (real, ctypes.c_float), (pair, ctypes.c_void_p):
        routine.argtypes = (*[ctypes.c_int] * 6, scalar, *matrix, *matrix, scalar, *matrix)
        routine.restype = None
    return {np.dtype("f4"): (real, 1, 0), np.dtype("c8"): (pair, _COMPLEX_ONE, _COMPLEX_ZERO)}


def product(a: Floats, b: Floats) -> Floats:
    """a @ b, for two matrices. Quick on any numpy, if both are of one single-precision type."""
    found = _routines().get(a.dtype)
    if not (found and a.dtype == b.dtype and a.size and b.size and a.shape[1] == len(b)):
        return a @ b
    routine, one, zero = found
    result = np.empty((len(a), b.shape[1]), a.dtype)
    (a, a_lies, a_step), (b, b_lies, b_step) = _in_lines(a), _in_lines(b)
    factors = a.ctypes.data, a_step, b.ctypes.data, b_step
    sizes, into = (*result.shape, len(b)), (result.ctypes.data, result.shape[1])
    routine(_ROW_MAJOR, a_lies, b_lies, *sizes, one, *factors, zero, *into)
    return result


def _in_lines(matrix: Floats) -> tuple[Floats, int, int]:
    """It or a copy, with no gaps in its rows or else its columns; which; and their spacing."""
    for lines, lies in (matrix, _AS_IT_IS), (matrix.T, _TRANSPOSED):
        step, over = divmod(lines.strides[0], lines.itemsize)
        if lines.strides[1] == lines.itemsize and not over and step >= lines.shape[1]:
            return matrix, lies, step
    return np.ascontiguousarray(matrix), _AS_IT_IS, matrix.shape[1]
