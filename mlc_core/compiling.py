"""The one way in which kernels are compiled."""

from collections.abc import Callable
from typing import Any

from numba import njit

# Sums may be reordered so that they vectorise; infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


def kernel(function: Callable[..., Any]) -> Any:
    """Serial and without the GIL, so that threads run it side by side.

    Numba caches beside the source, or in the user's cache folder where that is read-only.
    """
    return njit(nogil=True, cache=True, fastmath=_FAST_MATH, error_model="numpy")(function)


def exact_kernel(function: Callable[..., Any]) -> Any:
    """A kernel whose arithmetic is IEEE's, for results that are compared with a threshold."""
    return njit(nogil=True, cache=True, error_model="numpy")(function)
