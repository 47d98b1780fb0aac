"""LAPACK's eigensolver without the GIL, which `scipy.linalg.eigh` holds, stopping all threads."""

import ctypes

import numpy as np
from numba.extending import get_cython_function_address

_ssygvd = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 14)(
    get_cython_function_address("scipy.linalg.cython_lapack", "ssygvd")
)


def eigenpairs(matrix: np.ndarray, metric: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rising λ and columns v with matrix · v = λ · metric · v; both symmetric, (size, size)."""
    size = len(matrix)
    vectors, factor = (np.array(each.T, np.float32, order="F") for each in (matrix, metric))
    values, work = np.empty(size, np.float32), np.empty(1 + 6 * size + 2 * size**2, np.float32)
    # On a little-endian machine these serve SciPy's builds with 32-bit integers as well.
    places = np.empty(3 + 5 * size, np.int64)
    kind, n, room, place_room, failure = np.array(
        [[1, size, len(work), len(places), 0]], np.int64
    ).T
    wanted, half = np.array([b"V"]), np.array([b"L"])
    problem = kind, wanted, half, n, vectors, n, factor, n, values
    _ssygvd(*(array.ctypes.data for array in (*problem, work, room, places, place_room, failure)))
    if failure[0]:
        raise np.linalg.LinAlgError(f"LAPACK's ssygvd ended with status {failure[0]}.")
    return values, vectors
