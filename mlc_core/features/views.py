"""A view is one way to turn documents into a sparse matrix; members read one view each."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import scipy.sparse as sp

from mlc_core.compiling import kernel
from mlc_core.executor import in_threads
from mlc_core.features.numeric import fit_numbers, fit_scaled_numbers, unit_rows
from mlc_core.features.source import Source
from mlc_core.features.tfidf import Recipe, fit_tfidf
from mlc_core.solvers.products import Csr, parts, times, transposed
from mlc_core.solvers.subspace import leading_eigenvectors
from mlc_core.storable import storable

MAX_TERMS = 200_000
TEXT_VIEWS = {
    "words": [Recipe("words")],
    "phrases": [
        Recipe("tokens", 0.8, 0.0, 1, MAX_TERMS, use_idf=False),
        Recipe("pairs", 0.6, 0.0, 2, MAX_TERMS, use_idf=False),
    ],
    "ngrams": [
        Recipe("pieces", 0.7, 0.5, 2, MAX_TERMS),
        Recipe("tokens", 0.5, 0.5, 1, MAX_TERMS),
        Recipe("pairs", 0.5, 0.5, 2, MAX_TERMS),
    ],
}
# Beside a text, a few columns should inform the model without drowning the words.
NUMBERS_BESIDE_TEXT = 0.7


class Block(Protocol):
    """Some of a view's columns."""

    @property
    def width(self) -> int: ...

    def names(self, columns: np.ndarray) -> list[str]: ...

    def transform(self, source: Source) -> sp.csr_array: ...

    def is_sound(self) -> bool:
        """Whether its arrays fit together; checked for files from elsewhere."""


@storable("embeddings")
@dataclass(frozen=True, eq=False)
class Embeddings:
    """Sentence embeddings less their training mean, as unit rows."""

    model: str
    mean: np.ndarray

    @property
    def width(self) -> int:
        return len(self.mean)

    def names(self, columns: np.ndarray) -> list[str]:
        return [f"embedding {column + 1}" for column in columns]

    def transform(self, source: Source) -> sp.csr_array:
        return unit_rows(sp.csr_array(source.embeddings(self.model) - self.mean))

    def is_sound(self) -> bool:
        return self.mean.ndim == 1


@storable("view")
@dataclass(frozen=True, eq=False)
class View:
    """The blocks side by side, then the blend paper's optional steps in this order: a power, an
    SVD (`directions`: block columns × dimensions), and the row's largest values appended."""

    blocks: tuple[Block, ...]
    power: float = 1.0
    directions: np.ndarray | None = None
    sorted_values: int = 0

    @property
    def block_width(self) -> int:
        return sum(block.width for block in self.blocks)

    @property
    def width(self) -> int:
        main = self.block_width if self.directions is None else self.directions.shape[1]
        return main + self.sorted_values

    def block_names(self, columns: np.ndarray) -> list[str]:
        """Names for columns of `block_matrix`: words, pieces or the user's features."""
        names = np.empty(len(columns), object)
        start = 0
        for block in self.blocks:
            inside = (columns >= start) & (columns < start + block.width)
            names[inside] = block.names(columns[inside] - start)
            start += block.width
        return names.tolist()

    def block_matrix(self, source: Source) -> sp.csr_array:
        matrices = in_threads(lambda block: block.transform(source), self.blocks)
        X = matrices[0] if len(matrices) == 1 else sp.hstack(matrices, format="csr")
        if self.power != 1:
            X.data = np.sign(X.data) * np.abs(X.data) ** np.float32(self.power)
            X = unit_rows(X)
        return X

    def transform(self, source: Source) -> sp.csr_array:
        X = main = self.block_matrix(source)
        if self.directions is not None:
            main = sp.csr_array(times(X, self.directions))
        if not self.sorted_values:
            return main
        largest = np.zeros((X.shape[0], self.sorted_values), np.float32)
        _largest_values(parts(X), largest)
        return sp.hstack([main, sp.csr_array(largest)], format="csr")

    def encoders(self) -> set[str]:
        """The embedding models that `transform` loads."""
        return {block.model for block in self.blocks if isinstance(block, Embeddings)}

    def is_sound(self) -> bool:
        fits = self.directions is None or len(self.directions) == self.block_width
        return fits and all(block.is_sound() for block in self.blocks)


@kernel
def _largest_values(matrix: Csr, out: np.ndarray) -> None:
    indptr, _, data = matrix
    for row in range(len(out)):
        for entry in range(indptr[row], indptr[row + 1]):
            value = data[entry]
            for slot in range(out.shape[1]):
                if value > out[row, slot]:
                    value, out[row, slot] = out[row, slot], value


def text_view(source: Source, name: str) -> View:
    """The named view's terms, beside any numeric columns."""
    has_text = source.documents.texts is not None
    blocks: list[Block] = []
    if has_text:
        blocks += in_threads(lambda recipe: fit_tfidf(source, recipe), TEXT_VIEWS[name])
    if source.documents.features is not None:
        blocks.append(fit_scaled_numbers(source, NUMBERS_BESIDE_TEXT if has_text else 1.0))
    return View(tuple(blocks))


def embeddings_view(source: Source, model: str) -> View:
    return View((Embeddings(model, source.embeddings(model).mean(axis=0)),))


def dictionary_view(source: Source, words: int) -> View:
    """Step 0 of the dictionary method, beside any numeric columns as they are."""
    blocks: list[Block] = []
    if source.documents.texts is not None:
        recipe = Recipe("words", 0.0, max_terms=words, sublinear=False, drop_stop_words=True)
        blocks.append(fit_tfidf(source, recipe))
    if source.documents.features is not None:
        blocks.append(fit_numbers(source))
    return View(tuple(blocks))


def with_options(
    view: View, source: Source, power: float, svd: int, sorted_values: int, seed: int
) -> View:
    view = replace(view, power=power, sorted_values=sorted_values)
    if not svd or not view.block_width:
        return view
    X = view.block_matrix(source)
    Xt = transposed(X)
    _, directions = leading_eigenvectors(
        lambda basis: times(Xt, times(X, basis)), X.shape[1], min(svd, *X.shape), seed
    )
    return replace(view, directions=directions)
