"""Losses of a margin, written without library calls so that their loops vectorise."""

import numpy as np

from mlc_core.compiling import kernel

f32 = np.float32


def signs_of(truth: np.ndarray) -> np.ndarray:
    """±1 as contiguous float32."""
    return 2 * np.ascontiguousarray(truth, bool).astype(f32) - 1


@kernel
def _exp_of_minus(x: np.float32) -> np.float32:
    """exp(−x) for x ≥ 0: a power of two times a short series."""
    x = -min(x, f32(40))
    exponent = np.floor(x * f32(1.442695041) + f32(0.5))
    r = x - exponent * f32(0.6931471806)
    series = f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720))
    series = f32(1) + r * (f32(1) + r * (f32(1 / 2) + r * (f32(1 / 6) + r * series)))
    return series * np.int32((np.int32(exponent) + np.int32(127)) << np.int32(23)).view(np.float32)


@kernel
def _log_of_one_plus(x: np.float32) -> np.float32:
    """log(1 + x) for x in [0, 1], as 2 artanh(x / (2 + x))."""
    s = x / (f32(2) + x)
    t = s * s
    tail = f32(1 / 7) + t * (f32(1 / 9) + t * f32(1 / 11))
    return f32(2) * s * (f32(1) + t * (f32(1 / 3) + t * (f32(1 / 5) + t * tail)))


@kernel
def loss_along(
    margins: np.ndarray,
    change: np.ndarray,
    step: float,
    signs: np.ndarray,
    hinge: bool,
    slopes: np.ndarray,
    curvatures: np.ndarray,
) -> float:
    """The summed log loss (or squared hinge) at margins + step · change, for signs ±1.

    Each row's first and second derivative go to `slopes` and `curvatures`.
    """
    total, length = 0.0, f32(step)
    if hinge:
        for row in range(len(margins)):
            gap = max(f32(1) - signs[row] * (margins[row] + length * change[row]), f32(0))
            total += gap * gap
            slopes[row] = f32(-2) * signs[row] * gap
            curvatures[row] = f32(2) if gap > 0 else f32(0)
        return total
    for row in range(len(margins)):
        agreement = signs[row] * (margins[row] + length * change[row])
        small = _exp_of_minus(abs(agreement))
        large = f32(1) / (f32(1) + small)
        total += _log_of_one_plus(small) + max(-agreement, f32(0))
        slopes[row] = -signs[row] * (small * large if agreement > 0 else large)
        curvatures[row] = small * large * large
    return total


@kernel
def _sigmoid(values: np.ndarray) -> None:
    for index in range(len(values)):
        small = _exp_of_minus(abs(values[index]))
        share = small if values[index] < 0 else f32(1)
        values[index] = share / (f32(1) + small) if values[index] > -40 else f32(0)


def to_probabilities(logits: np.ndarray) -> np.ndarray:
    """The logistic function; contiguous float32 input is overwritten."""
    logits = np.ascontiguousarray(logits, np.float32)
    _sigmoid(logits.reshape(-1))
    return logits
