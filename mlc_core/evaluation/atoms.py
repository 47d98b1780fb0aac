"""What each atom of the dictionary method stands for: its words, documents and labels."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from mlc_core.executor import row_chunks
from mlc_core.features.source import Source
from mlc_core.models.fits import FittedMember
from mlc_core.models.members.dictionary import Dictionary
from mlc_core.models.run import Run
from mlc_core.solvers.neighbours import largest

MAX_ROWS = 10_000
TOP_WORDS, TOP_DOCUMENTS = 12, 10
VALUES_A_CHUNK = 8_000_000


@dataclass(frozen=True, eq=False)
class Atoms:
    """The final fit's first layer, as seen on `sampled` of its `fitted` training rows.

    words, weights: (atoms, top) the words or features that an atom has most of, and how much.
    rows, cosines: (atoms, top) the documents most like it; −1 where there are fewer.
    sizes: (atoms,) for how many documents it is the nearest atom.
    labels: (atoms, labels) how many of its `rows` have each label.
    """

    words: np.ndarray
    weights: np.ndarray
    rows: np.ndarray
    cosines: np.ndarray
    sizes: np.ndarray
    labels: sp.csr_array
    sampled: int
    fitted: int

    def top_labels(self, atom: int, count: int) -> list[tuple[int, int]]:
        own = slice(*self.labels.indptr[atom : atom + 2])
        pairs = zip(self.labels.indices[own].tolist(), self.labels.data[own].tolist(), strict=True)
        return sorted(pairs, key=lambda pair: (-pair[1], pair[0]))[:count]

    def find(self, search: str = "", label: int | None = None) -> np.ndarray:
        """Atoms with such a word and this label: those richest in it first, then the largest."""
        wanted = search.strip().lower()
        keep = np.array([any(wanted in word.lower() for word in words) for words in self.words])
        counts = np.ones(len(keep)) if label is None else self.labels[:, [label]].toarray()[:, 0]
        order = np.lexsort((-self.sizes, -counts))
        return order[(keep & (counts > 0))[order]]


def member_with_atoms(run: Run) -> FittedMember | None:
    for fitted in run.fits[-1].members:
        if isinstance(fitted.member, Dictionary) and fitted.member.features.layers:
            return fitted
    return None


def describe_atoms(run: Run) -> Atoms:
    """For a run that has a `member_with_atoms`."""
    fitted = member_with_atoms(run)
    assert fitted and isinstance(fitted.member, Dictionary) and fitted.member.features.pca
    features, components = fitted.member.features, fitted.member.features.pca.components
    learning, atoms = run.split.learning, features.layers[0]
    sample = learning[:: (len(learning) - 1) // MAX_ROWS + 1]
    points = features.points(fitted.view.transform(Source.of(run.dataset.documents.take(sample))))
    points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)

    best, nearest_atom = np.zeros(len(sample)), np.full(len(sample), -1)
    found = []
    for chunk in row_chunks(len(atoms), VALUES_A_CHUNK // max(len(sample), len(components)) + 1):
        likeness = atoms[chunk] @ points.T
        nearer = likeness.max(axis=0) > best
        nearest_atom[nearer] = chunk.start + likeness.argmax(axis=0)[nearer]
        best = np.maximum(best, likeness.max(axis=0))
        top_words = largest(atoms[chunk] @ components.T, min(TOP_WORDS, len(components)))
        found.append((*top_words, *largest(likeness, TOP_DOCUMENTS, 0.0)))
    columns, weights, places, cosines = map(np.concatenate, zip(*found, strict=True))

    words = np.array(fitted.view.block_names(columns.ravel()), object).reshape(columns.shape)
    exists = places >= 0
    pairs = np.nonzero(exists)[0], places[exists]
    chosen = sp.csr_array((np.ones(exists.sum(), np.int32), pairs), (len(atoms), len(sample)))
    return Atoms(
        words,
        weights,
        np.where(exists, sample[places], -1),
        cosines,
        np.bincount(nearest_atom[nearest_atom >= 0], minlength=len(atoms)),
        chosen @ run.dataset.labels[sample].astype(np.int32),
        len(sample),
        len(learning),
    )
