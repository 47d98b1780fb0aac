"""Orthogonal matching pursuit, and the dictionary that is learned with it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from mlc_core.compiling import kernel
from mlc_core.executor import in_threads, row_chunks
from mlc_core.solvers.products import Csr, dense_times, parts, transposed

# Learning stops once an iteration lowers the error by less than this share.
SETTLED = 0.01


@dataclass(frozen=True)
class Iteration:
    """Unit atoms (d, k) after one round, the codes (rows, d) that moved them, and the mean
    squared error that is left."""

    atoms: np.ndarray
    codes: sp.csr_array
    error: float


def sparse_codes(points: np.ndarray, atoms: np.ndarray, q: int) -> sp.csr_array:
    """(rows, d) codes with at most q non-zeros each, for unit `atoms` (d, k)."""
    q = min(q, *atoms.shape)
    gram = dense_times(atoms, atoms.T) if q > 1 else np.empty((0, 0), np.float32)
    chosen = np.zeros((len(points), q), np.int32)
    values = np.zeros((len(points), q), np.float32)
    in_threads(
        lambda rows: _pursue(points[rows] @ atoms.T, gram, chosen[rows], values[rows]),
        row_chunks(len(points), 600),
    )
    starts = np.arange(0, chosen.size + 1, q)
    codes = sp.csr_array((values.ravel(), chosen.ravel(), starts), (len(points), len(atoms)))
    codes.eliminate_zeros()
    return codes


@kernel
def _pursue(
    correlations: np.ndarray, gram: np.ndarray, chosen: np.ndarray, values: np.ndarray
) -> None:
    """Each step adds the atom that best matches the residual, and refits by a growing Cholesky."""
    atoms, q = correlations.shape[1], chosen.shape[1]
    factor, projected = np.zeros((q, q)), np.zeros(q)
    left = np.empty(atoms, np.float32)
    for row in range(len(correlations)):
        for atom in range(atoms):
            left[atom] = correlations[row, atom]
        for step in range(q):
            best, size = 0, np.float32(0)
            for atom in range(atoms):
                if abs(left[atom]) > size:
                    best, size = atom, abs(left[atom])
            rest, target = 1.0, float(correlations[row, best])
            for i in range(step):
                value = float(gram[best, chosen[row, i]])
                for j in range(i):
                    value -= factor[i, j] * factor[step, j]
                factor[step, i] = value / factor[i, i]
                rest -= factor[step, i] ** 2
                target -= factor[step, i] * projected[i]
            if size == 0 or rest < 1e-5:
                break
            chosen[row, step], factor[step, step] = best, np.sqrt(rest)
            projected[step] = target / factor[step, step]
            for i in range(step, -1, -1):
                value = projected[i]
                for j in range(i + 1, step + 1):
                    value -= factor[j, i] * values[row, j]
                values[row, i] = value / factor[i, i]
            if step + 1 < q:
                for atom in range(atoms):
                    left[atom] = correlations[row, atom]
                for i in range(step + 1):
                    for atom in range(atoms):
                        left[atom] -= values[row, i] * gram[chosen[row, i], atom]


@kernel
def _move_atoms(users: Csr, atoms: np.ndarray, residuals: np.ndarray) -> None:
    """Give each atom in turn the unit direction that best serves the rows that use it."""
    indptr, rows, codes = users
    size = atoms.shape[1]
    pull = np.empty(size, np.float32)
    for atom in range(len(atoms)):
        pull[:] = 0
        for entry in range(indptr[atom], indptr[atom + 1]):
            row, code = rows[entry], codes[entry]
            for i in range(size):
                pull[i] += code * (residuals[row, i] + code * atoms[atom, i])
        length = 0.0
        for i in range(size):
            length += float(pull[i]) ** 2
        if length == 0:
            continue
        for i in range(size):
            new = np.float32(pull[i] / np.sqrt(length))
            pull[i], atoms[atom, i] = atoms[atom, i] - new, new
        for entry in range(indptr[atom], indptr[atom + 1]):
            for i in range(size):
                residuals[rows[entry], i] += codes[entry] * pull[i]


def _unit_rows(points: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    any_direction = np.full_like(points, points.shape[1] ** -0.5)
    return np.divide(points, lengths, out=any_direction, where=lengths > 0)


def _residuals(points: np.ndarray, codes: sp.csr_array, atoms: np.ndarray) -> np.ndarray:
    out = np.empty_like(points)
    in_threads(
        lambda rows: np.subtract(points[rows], codes[rows] @ atoms, out=out[rows]),
        row_chunks(len(points), 512),
    )
    return out


def learn_dictionary(
    points: np.ndarray, d: int, q: int, iterations: int, seed: int = 0, settled: float = SETTLED
) -> Iterator[Iteration]:
    """Alternate between codes and atoms, for float32 `points` (rows ≥ d, k)."""
    # Atoms start from documents, since random directions leave many of them unused.
    atoms = _unit_rows(points[np.random.default_rng(seed).choice(len(points), d, replace=False)])
    before = np.inf
    for _ in range(iterations):
        codes = sparse_codes(points, atoms, q)
        residuals, atoms = _residuals(points, codes, atoms), atoms.copy()
        users = transposed(codes)
        _move_atoms(parts(users), atoms, residuals)
        errors = np.einsum("ij,ij->i", residuals, residuals)
        unused = np.flatnonzero(np.diff(users.indptr) == 0)
        atoms[unused] = _unit_rows(points[np.argsort(-errors, kind="stable")[: len(unused)]])
        yield Iteration(atoms, codes, error := float(errors.mean()))
        if error >= before * (1 - settled):
            return
        before = error
