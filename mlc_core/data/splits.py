"""Which rows train, which validate and which test."""

from dataclasses import dataclass, field, replace

import numpy as np
import scipy.sparse as sp
from pydantic import BaseModel, ConfigDict, Field, model_validator
from scipy.sparse.csgraph import connected_components

from mlc_core.data.copies import copy_numbers
from mlc_core.data.dataset import Dataset
from mlc_core.errors import WorkbenchError
from mlc_core.storable import ADDED, storable

# Stored scores are rows × labels for each member, and live tuning reads them all.
MAX_SCORED_PAIRS = 10_000_000
SCORED_ROW_RANGE = 2_000, 100_000
# With fewer other units than this, the parts cannot do without the bulky ones.
_FEWEST_ORDINARY_UNITS = 10


class SplitSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    validation: float = Field(
        0.2,
        gt=0,
        le=0.5,
        title="Validation share",
        description="The share of the non-test rows held out to tune on.",
    )
    test: float = Field(
        0.2,
        ge=0,
        le=0.5,
        title="Test share",
        description="The share of rows kept for the final check, when there is no test file.",
    )
    folds: int | None = Field(
        1,
        ge=1,
        le=20,
        title="Validation folds",
        description="How many different validation shares are held out in turn. More folds give "
        "steadier figures and take longer. Empty: as many as the data's size warrants.",
    )
    keep_order: bool = Field(
        False,
        title="Keep the file's order",
        description="Hold out the last rows instead of a shuffled choice.",
    )
    training_share: float = Field(
        1.0,
        gt=0,
        le=1,
        title="Training-set size",
        description="Train on only this share of the training rows, to see what more data buys.",
    )

    @model_validator(mode="after")
    def _folds_fit(self) -> SplitSettings:
        if (self.folds or 1) * self.validation > 1 + 1e-9:
            raise ValueError("folds times the validation share cannot exceed 1")
        return self


@storable("split")
@dataclass(frozen=True, eq=False)
class Split:
    """Row numbers. The final fit learns from `learning`; each other fit leaves out one fold.

    units: for each validation row, a number that its copies and its group share, counted from 0 as
        they appear. None where every row is a unit of its own.
    """

    learning: np.ndarray
    folds: tuple[np.ndarray, ...]
    test: np.ndarray
    units: np.ndarray | None = field(default=None, metadata=ADDED)

    @property
    def validation(self) -> np.ndarray:
        """Every fold's rows, in the data's order."""
        return np.sort(np.concatenate(self.folds))

    @property
    def training(self) -> np.ndarray:
        """Rows that no fold holds out."""
        return np.setdiff1d(self.learning, self.validation)

    def rows_fitted_for(self, fold: int) -> np.ndarray:
        return np.setdiff1d(self.learning, self.folds[fold])


def scored_row_limit(labels: int) -> int:
    """The most rows that are held out for validation, or for a test part without a file."""
    return int(np.clip(MAX_SCORED_PAIRS // max(labels, 1), *SCORED_ROW_RANGE))


def split_rows(dataset: Dataset, settings: SplitSettings, seed: int = 0) -> Split:
    """Hold out whole units (copies of one document, or a group), never a label's only example."""
    random = np.random.default_rng(seed)
    is_test = dataset.in_test_file
    if dataset.pinned_test is not None:
        is_test = is_test | dataset.pinned_test
    rows = np.flatnonzero(dataset.tagged & ~is_test)
    copies = copy_numbers(dataset.documents)
    units = _units(copies, dataset.groups)
    if len(rows) < 2:
        raise WorkbenchError(f"Training needs at least 2 tagged rows, and there are {len(rows)}.")
    if len(np.unique(units[rows])) < 2:
        raise WorkbenchError(
            "Every tagged row is the same document or in the same group, so none can be held out."
        )
    ordered = settings.keep_order or dataset.dates is not None
    rows = _holdout_order(dataset, rows, units, None if ordered else random)
    limit = scored_row_limit(len(dataset.label_names))

    def without_bulky(candidates: np.ndarray, share: float, most: float) -> np.ndarray:
        """Less the units that would swamp a part of that size; those stay in training."""
        size = min(share * len(candidates), most)
        bulky = _repeats(copies[candidates]) > size / 2
        if not ordered:
            # In order, a large group that stayed in training would be later than the scored rows.
            bulky |= _repeats(units[candidates]) > 1.5 * size
        ordinary = candidates[~np.isin(units[candidates], units[candidates[bulky]])]
        return ordinary if len(np.unique(units[ordinary])) >= _FEWEST_ORDINARY_UNITS else candidates

    def hold_out(candidates: np.ndarray, count: float, protect: bool) -> np.ndarray:
        """The first whole units that reach `count` rows, leaving at least one unit."""
        if protect:
            anchored = np.isin(units[candidates], _anchor_units(dataset, candidates, units))
            candidates = candidates[np.argsort(anchored, kind="stable")]
        ends = np.flatnonzero(np.diff(units[candidates])) + 1
        if not len(ends) or not count:
            return candidates[:0]
        return candidates[: ends[np.abs(ends - count).argmin()]]

    test = np.flatnonzero(dataset.tagged & is_test)
    if not len(test) and len(np.unique(units[rows])) > 2:
        candidates = without_bulky(rows, settings.test, limit)
        test = hold_out(candidates, min(settings.test * len(candidates), limit), not ordered)
        if len(np.unique(units[np.setdiff1d(rows, test)])) < 2:
            test = test[:0]
        rows = rows[~np.isin(rows, test)]

    # Rotating folds would train on later rows than they score.
    count = 1 if ordered else settings.folds or 1
    remaining = without_bulky(rows, settings.validation, limit / count)
    size = min(settings.validation * len(remaining), limit / count)
    folds: list[np.ndarray] = []
    for index in range(count):
        takes_the_rest = index > 0 and len(remaining) < 1.5 * size
        fold = (
            remaining if takes_the_rest else hold_out(remaining, size, count == 1 and not ordered)
        )
        if len(fold):
            folds.append(np.sort(fold))
            remaining = remaining[~np.isin(remaining, fold)]
    if settings.training_share < 1:
        rows = rows[np.isin(rows, _subsample(rows, folds, settings.training_share, random))]
    split = Split(np.sort(rows), tuple(folds), np.sort(test))
    _, first_seen, unit = np.unique(units[split.validation], return_index=True, return_inverse=True)
    if len(first_seen) == len(unit):
        return split
    return replace(split, units=np.unique(first_seen[unit], return_inverse=True)[1])


def _subsample(
    rows: np.ndarray, folds: list[np.ndarray], share: float, random: np.random.Generator
) -> np.ndarray:
    """The same share of each fold and of the rest; a single holdout is kept whole."""
    rest = np.setdiff1d(rows, np.concatenate(folds))
    kept = [random.permutation(part)[: max(1, round(share * len(part)))] for part in (rest, *folds)]
    return np.concatenate([kept[0], folds[0]] if len(folds) == 1 else kept)


def _repeats(numbers: np.ndarray) -> np.ndarray:
    """How often each entry's number occurs."""
    return np.bincount(numbers)[numbers]


def _units(copies: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    if groups is None:
        return copies
    groups = np.unique(groups, return_inverse=True)[1] + copies.max() + 1
    links = sp.coo_array((np.ones(len(copies)), (copies, groups)), (groups.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][copies]


def _holdout_order(
    dataset: Dataset, rows: np.ndarray, units: np.ndarray, random: np.random.Generator | None
) -> np.ndarray:
    """Rows in the order in which they are held out, each unit's rows side by side."""
    if random is not None:
        # Numbered among these rows alone, so that a test file does not change the shuffle.
        unit = np.unique(units[rows], return_inverse=True)[1]
        return rows[np.argsort(random.permutation(unit.max() + 1)[unit], kind="stable")]
    if dataset.dates is not None:
        rows = rows[np.argsort(dataset.dates[rows], kind="stable")]
    _, first_seen, unit = np.unique(units[rows], return_index=True, return_inverse=True)
    return rows[np.argsort(first_seen[unit], kind="stable")][::-1]


def _anchor_units(dataset: Dataset, rows: np.ndarray, units: np.ndarray) -> np.ndarray:
    """For each label, the unit that would be held out last."""
    positives = dataset.labels[rows].tocoo()
    last = np.full(len(dataset.label_names), -1)
    np.maximum.at(last, positives.col, positives.row)
    return units[rows[last[last >= 0]]]
