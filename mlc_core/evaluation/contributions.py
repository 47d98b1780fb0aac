"""How much each word or feature of one document adds to one label's score."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import scipy.sparse as sp
from scipy.special import expit, logit

from mlc_core.data.dataset import Documents, as_features, as_texts
from mlc_core.evaluation.explanations import linear_mix
from mlc_core.features.numeric import Numbers, ScaledNumbers, unit_rows
from mlc_core.features.source import Source
from mlc_core.features.terms import TermKind, locate_terms
from mlc_core.features.tfidf import Tfidf
from mlc_core.features.views import View
from mlc_core.models.fits import FittedMember
from mlc_core.models.members.dictionary import Dictionary
from mlc_core.models.members.linear import Linear
from mlc_core.models.members.neighbours import Neighbours
from mlc_core.models.model import Model

# Further text is scored, but its words are not told apart.
CHARACTERS_EXPLAINED = 20_000
# Beyond this many rescorings, words are left out a few at a time.
MAX_RESCORINGS, MAX_ENCODER_RESCORINGS = 200, 40
RESCORED_CHARACTERS = 4_000_000

Method = Literal["weights", "votes", "left out"]


@dataclass(frozen=True, eq=False)
class Units:
    """What a document's score is shared among: each token of its text, then each feature."""

    document: Documents

    @cached_property
    def text(self) -> str:
        texts = self.document.texts
        return "" if texts is None else unicodedata.normalize("NFC", texts[0].as_py())

    @cached_property
    def tokens(self) -> list[tuple[str, int, int]]:
        """Each in lower case, with its start and end in `text`."""
        return locate_terms(self.text[:CHARACTERS_EXPLAINED], "tokens")

    @cached_property
    def values(self) -> np.ndarray:
        features = self.document.features
        return np.zeros(0, np.float32) if features is None else features.toarray()[0]

    def __len__(self) -> int:
        return len(self.tokens) + len(self.values)

    def name(self, unit: int) -> str:
        if unit < len(self.tokens):
            return self.tokens[unit][0]
        return self.document.feature_name(unit - len(self.tokens))

    def places(self, kind: TermKind) -> dict[str, list[int]]:
        """For each term, the tokens that its occurrences cover."""
        if kind not in self._places:
            located = locate_terms(self.text[:CHARACTERS_EXPLAINED], kind)
            starts = [start for _, start, _ in self.tokens]
            firsts = np.searchsorted(starts, [start for _, start, _ in located], "right") - 1
            lasts = np.searchsorted(starts, [end for _, _, end in located])
            places: dict[str, list[int]] = defaultdict(list)
            for (term, _, _), first, last in zip(located, firsts, lasts, strict=True):
                places[term].extend(range(first, last))
            self._places[kind] = dict(places)
        return self._places[kind]

    @cached_property
    def _places(self) -> dict[TermKind, dict[str, list[int]]]:
        return {}

    def groups(self, most: int) -> list[list[int]]:
        """Units to leave out together: a word's occurrences, or a feature, or several of these."""
        every_feature = len(self.values) <= MAX_RESCORINGS
        columns = np.flatnonzero((self.values != 0) | every_feature)
        alone = list(self.places("tokens").values())
        alone += [[len(self.tokens) + int(column)] for column in columns]
        size = len(alone) // (most + 1) + 1
        return [
            [unit for group in alone[start : start + size] for unit in group]
            for start in range(0, len(alone), size)
        ]

    def without(self, groups: list[list[int]]) -> Documents:
        """One copy of the document for each group. A feature becomes missing, so the mean."""
        texts, rows = [], []
        for group in groups:
            kept, start, values = [], 0, self.values.copy()
            for unit in sorted(group):
                if unit < len(self.tokens):
                    kept.append(self.text[start : self.tokens[unit][1]])
                    start = self.tokens[unit][2]
                else:
                    values[unit - len(self.tokens)] = np.nan
            texts.append(" ".join([*kept, self.text[start:]]))
            rows.append(as_features(values[None]))
        return Documents(
            None if self.document.texts is None else as_texts(texts),
            None if self.document.features is None else sp.vstack(rows, format="csr"),
        )


@dataclass(frozen=True, eq=False)
class Contributions:
    """One member's `total` = base + shares.sum() + rest; that is its score, or the score's logit.

    method: "weights" and "votes" are exact. "left out" is the fall in the total without each word.
    shares: (units,).
    rest: what no word accounts for.
    """

    method: Method
    is_logit: bool
    base: float
    shares: np.ndarray
    rest: float

    @property
    def total(self) -> float:
        return self.base + float(self.shares.sum()) + self.rest

    @property
    def score(self) -> float:
        return float(expit(self.total)) if self.is_logit else self.total

    @property
    def slope(self) -> float:
        """Turns shares into parts of the score: the mean slope on the way from the base."""
        if not self.is_logit:
            return 1.0
        if abs(self.total - self.base) < 1e-6:
            return self.score * (1 - self.score)
        return (self.score - float(expit(self.base))) / (self.total - self.base)


@dataclass(frozen=True, eq=False)
class Explanation:
    """combined: (units,) the members' shares as parts of their scores, weighted by `linear_mix`."""

    units: Units
    members: dict[str, Contributions]
    combined: np.ndarray

    def strongest(self, shares: np.ndarray, count: int) -> list[tuple[str, float]]:
        """The words (all their occurrences together) and features that matter most either way."""
        units, first = self.units, len(self.units.tokens)
        found = [(word, float(shares[at].sum())) for word, at in units.places("tokens").items()]
        for column in np.argsort(-np.abs(shares[first:]))[:count]:
            value = "missing" if np.isnan(units.values[column]) else f"{units.values[column]:.3g}"
            found.append((f"{units.name(first + column)} = {value}", float(shares[first + column])))
        return sorted((pair for pair in found if pair[1]), key=lambda pair: -abs(pair[1]))[:count]


def explain(model: Model, document: Documents, label: int) -> Explanation:
    """For one document. Pass `run.model(point, row=row)` to explain the scores that a run shows."""
    units, source, mix = Units(document), Source.of(document), linear_mix(model)
    found: dict[str, Contributions] = {}
    for fitted in model.fit.members:
        if _is_traceable(fitted):
            found |= _traced(fitted, source, units, label)
    if others := [name for name in model.fit.names if name not in found]:
        found |= _left_out(replace(model, fit=model.fit.only(others)), units, label)
    members = {name: found[name] for name in mix.names}
    combined = np.zeros(len(units))
    for member, weight in zip(members.values(), mix.weights[:, label], strict=True):
        combined += weight * member.slope * member.shares
    return Explanation(units, members, combined)


def _is_traceable(fitted: FittedMember) -> bool:
    return isinstance(fitted.member, Linear | Neighbours) and all(
        isinstance(block, Tfidf | Numbers | ScaledNumbers) for block in fitted.view.blocks
    )


def _traced(
    fitted: FittedMember, source: Source, units: Units, label: int
) -> dict[str, Contributions]:
    member, view = fitted.member, fitted.view
    X, blocks = view.transform(source), view.block_matrix(source)
    found = {}
    for position, name in enumerate(fitted.names):
        if isinstance(member, Linear):
            weights = member.weights[position][X.indices][:, [label]]
            weights = weights.toarray() if isinstance(weights, sp.csr_array) else weights
            terms = member.inputs(X).data * weights[:, 0].astype(float)
            method: Method = "weights"
            is_logit, base = member.logistic, float(member.bias[position, label])
        else:
            assert isinstance(member, Neighbours)
            terms = _vote_terms(member, member.ks[position], X, label)
            method, is_logit, base = "votes", False, 0.0
        shares = _by_unit(view, blocks, _by_block_entry(view, X, blocks, terms), units)
        rest = float(terms.sum() - shares.sum())
        found[name] = Contributions(method, is_logit, base, shares, rest)
    return found


def _vote_terms(member: Neighbours, k: int, X: sp.csr_array, label: int) -> np.ndarray:
    """For each entry of X, its part in the similarity to those neighbours that have the label."""
    (found,), (similarities,) = member.search(X, k)
    found = found[found >= 0]
    if not len(found):
        return np.zeros(X.nnz)
    voters = np.zeros(member.index.shape[1], np.float32)
    voters[found] = member.labels[found].toarray()[:, label]
    return unit_rows(X).data * (member.index[X.indices] @ voters) / similarities.sum(dtype=float)


def _by_block_entry(
    view: View, X: sp.csr_array, blocks: sp.csr_array, terms: np.ndarray
) -> np.ndarray:
    """Carry the terms of X's entries back through the view's SVD and sorted values."""
    weights = np.zeros(view.width)
    weights[X.indices] = np.divide(terms, X.data, out=np.zeros(X.nnz), where=X.data != 0)
    main, of_sorted = np.split(weights, [view.width - view.sorted_values])
    directions = view.directions
    effects = main[blocks.indices] if directions is None else directions[blocks.indices] @ main
    largest = np.argsort(-blocks.data, kind="stable")[: view.sorted_values]
    effects[largest] += of_sorted[: len(largest)]
    return effects * blocks.data


def _by_unit(view: View, blocks: sp.csr_array, terms: np.ndarray, units: Units) -> np.ndarray:
    """A term's part is shared equally among the tokens that it covers."""
    shares, start = np.zeros(len(units)), 0
    for block in view.blocks:
        inside = (blocks.indices >= start) & (blocks.indices < start + block.width) & (terms != 0)
        columns = blocks.indices[inside] - start
        start += block.width
        if not isinstance(block, Tfidf):
            shares[len(units.tokens) + columns] += terms[inside]
            continue
        places = units.places(block.kind)
        for term, part in zip(block.terms.take(columns).to_pylist(), terms[inside], strict=True):
            if covered := places.get(term):
                np.add.at(shares, covered, part / len(covered))
    return shares


def _left_out(model: Model, units: Units, label: int) -> dict[str, Contributions]:
    encodes = any(fitted.view.encoders() for fitted in model.fit.members)
    most = MAX_ENCODER_RESCORINGS if encodes else MAX_RESCORINGS
    groups = units.groups(min(most, RESCORED_CHARACTERS // (len(units.text) + 1) + 1))
    found = {}
    for name, scores in model.member_scores(units.without([[], *groups])).items():
        fitted, position = model.fit.find(name)
        member, totals = fitted.member, scores[:, label].astype(float)
        is_logit = isinstance(member, Dictionary) or getattr(member, "logistic", False)
        if is_logit:
            totals = logit(np.clip(totals, 1e-12, 1 - 1e-7))
        shares = np.zeros(len(units))
        for group, total in zip(groups, totals[1:], strict=True):
            shares[group] = (totals[0] - total) / len(group)
        base = float(member.bias[position, label]) if isinstance(member, Linear) else 0.0
        rest = float(totals[0] - base - shares.sum())
        found[name] = Contributions("left out", is_logit, base, shares, rest)
    return found
