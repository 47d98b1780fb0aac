"""A finished training: fits and their stored scores. Everything here is arithmetic on those."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from mlc_core import metrics
from mlc_core.data.dataset import Dataset
from mlc_core.data.splits import Split
from mlc_core.errors import WorkbenchError
from mlc_core.models.decision import MIN_POSITIVES, Decision, tune_labels
from mlc_core.models.fits import Fit, FittedMember
from mlc_core.models.member_settings import BASELINE
from mlc_core.models.members.dictionary import Dictionary, validation_f1
from mlc_core.models.model import Model
from mlc_core.models.point import OperatingPoint
from mlc_core.models.settings import Combiner, Settings
from mlc_core.models.shared_stacker import SharedStacker
from mlc_core.models.stacking import CROSS_FITS, Mix, combine_in_turns, fit_stack, moments
from mlc_core.storable import storable

Part = Literal["validation", "test"]

REMEMBERED_BYTES = 256 << 20


class _Recent:
    """The most recently used results, up to a size; tabs in different threads share it."""

    def __init__(self) -> None:
        self._values: dict[Any, Any] = {}
        self._lock = threading.Lock()

    def get[T](self, key: Any, compute: Callable[[], T]) -> T:
        value: T | None = self._values.get(key)
        if value is None:
            value = compute()
        with self._lock:
            self._values.pop(key, None)
            self._values[key] = value
            sizes = [getattr(held, "nbytes", 1 << 20) for held in self._values.values()]
            while len(sizes) > 1 and sum(sizes) > REMEMBERED_BYTES:
                del self._values[next(iter(self._values))], sizes[0]
        return value


@storable("run")
@dataclass(frozen=True, eq=False)
class Run:
    """Methods take an operating point, by default the run's own. Do not write to their arrays.

    settings: as asked for; resolved: with what `auto` chose filled in.
    fits: one for each of the split's folds, then the final one.
    fit_scores: for each fit, its members' scores on the rows that it left out (the final fit: on
        the test rows). Each is (rows, labels); a dictionary member's is (λ, rows, labels).
    stacking_sums: what the ridge stacker is solved from, at the run's own λ; empty for a single
        member.
    stacked: by part, the shared stacker's probabilities, where one was trained.
    stages: what a later run may take over.
    """

    dataset: Dataset
    settings: Settings
    resolved: Settings
    split: Split
    fits: tuple[Fit, ...]
    fit_scores: tuple[dict[str, np.ndarray], ...]
    stacking_sums: np.ndarray
    point: OperatingPoint
    stacker: SharedStacker | None = None
    stacked: dict[str, np.ndarray] = field(default_factory=dict)
    stages: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    seconds: float = 0.0

    @cached_property
    def _recent(self) -> _Recent:
        return _Recent()

    def without_data(self) -> Run:
        """For storing or sending to a place that has the data set already."""
        return replace(self, dataset=None)  # type: ignore[arg-type]

    @property
    def label_names(self) -> tuple[str, ...]:
        return self.dataset.label_names

    @property
    def member_names(self) -> tuple[str, ...]:
        """The members that can be combined; the normalised baseline is only for comparison."""
        return tuple(name for name in self.fits[-1].names if name != BASELINE)

    @property
    def has_baseline(self) -> bool:
        return BASELINE in self.fits[-1].names

    @property
    def combiners(self) -> tuple[Combiner, ...]:
        return ("shared", "ridge", "weights") if self.stacker else ("ridge", "weights")

    def penalties(self, name: str = "dictionary") -> tuple[float, ...]:
        """The λ tried for the dictionary member or the BASELINE, rising; empty without one."""
        member = self.fits[-1].find(name)[0].member if name in self.fits[-1].names else None
        return member.penalties if isinstance(member, Dictionary) else ()

    def rows(self, part: Part) -> np.ndarray:
        """The data set's row numbers, in the order of every array for that part."""
        return self.split.test if part == "test" else self._validation_rows

    @cached_property
    def _validation_rows(self) -> np.ndarray:
        return self.split.validation

    @cached_property
    def turns(self) -> np.ndarray:
        """Each validation row's turn in cross-fitting. Copies, and a group's rows, share one."""
        units = self.split.units
        return (np.arange(len(self._validation_rows)) if units is None else units) % CROSS_FITS

    def truth(self, part: Part) -> np.ndarray:
        return self._recent.get(
            ("truth", part), lambda: self.dataset.labels[self.rows(part)].toarray()
        )

    def stored_scores(self, part: Part, name: str) -> np.ndarray:
        """One member's (rows, labels), or (λ, rows, labels) for the dictionary and the BASELINE."""
        if part == "test" or len(self.split.folds) == 1:
            return self.fit_scores[-1 if part == "test" else 0][name]

        def join() -> np.ndarray:
            joined = np.concatenate([scores[name] for scores in self.fit_scores[:-1]], axis=-2)
            return joined.take(np.argsort(np.concatenate(self.split.folds)), axis=-2)

        return self._recent.get(("stored", name), join)

    def member_scores(
        self, part: Part, point: OperatingPoint | None = None
    ) -> dict[str, np.ndarray]:
        """By member name, (rows, labels)."""
        return {
            name: self._at_penalty(part, name, point or self.point) for name in self.member_names
        }

    def _at_penalty(self, part: Part, name: str, point: OperatingPoint) -> np.ndarray:
        scores = self.stored_scores(part, name)
        if scores.ndim == 2:
            return scores
        choice = self.penalty_choice(point)
        if not point.per_label_penalty:
            return scores[choice[0]]
        return np.ascontiguousarray(scores[choice, :, np.arange(len(choice))].T)

    def best_penalty(self, name: str = "dictionary") -> float:
        """The λ with the best validation micro F1; the larger among equals."""
        settings = self.resolved.dictionary
        hinge = settings is not None and settings.classifier == "svm"
        truth = self.truth("validation")
        f1 = [
            validation_f1(truth, scores, hinge) for scores in self.stored_scores("validation", name)
        ]
        return max(zip(f1, self.penalties(name), strict=True))[1]

    def penalty_choice(self, point: OperatingPoint) -> np.ndarray:
        """(labels,) positions in `penalties()`."""
        choice = np.full(len(self.label_names), self.penalties().index(point.penalty or 0.0))
        if not point.per_label_penalty:
            return choice
        truth = self.truth("validation")

        def label_f1() -> np.ndarray:
            path = self.stored_scores("validation", "dictionary")
            return np.array([metrics.label_rates(truth, scores >= 0.5)["f1"] for scores in path])

        f1 = self._recent.get("label F1 by λ", label_f1)
        gains = (truth.sum(axis=0) >= MIN_POSITIVES) & (f1.max(axis=0) > f1[choice[0]])
        return np.where(gains, f1.argmax(axis=0), choice)

    def combiner(
        self, point: OperatingPoint | None = None, without_turn: int | None = None
    ) -> Mix | SharedStacker:
        """Fitted on all validation rows, or on all but those of one turn."""
        point = point or self.point
        if point.combiner == "shared" and self.stacker:
            networks = self.stacker.networks
            return (
                self.stacker
                if without_turn is None
                else replace(self.stacker, networks=(networks[without_turn],))
            )
        if point.combiner == "weights":
            return Mix.by_hand(point.weights, len(self.label_names))
        sums = self._moments_at(point)
        total = sums.sum(axis=0) - (0 if without_turn is None else sums[without_turn])
        return fit_stack(total, self.member_names, point.members, self.resolved.stacker_alpha)

    def _moments_at(self, point: OperatingPoint) -> np.ndarray:
        at = point.penalty, point.per_label_penalty
        if self.stacking_sums.size and at == (self.point.penalty, self.point.per_label_penalty):
            return self.stacking_sums
        scores = list(self.member_scores("validation", point).values())
        return self._recent.get(
            ("moments", at), lambda: moments(scores, self.truth("validation"), self.turns)
        )

    def scores(self, part: Part, point: OperatingPoint | None = None) -> np.ndarray:
        """Combined (rows, labels). On validation rows a fitted combiner is cross-fitted."""
        point = point or self.point
        if point.combiner == "shared":
            return self.stacked[part]

        def combine() -> np.ndarray:
            scores = {name: self._at_penalty(part, name, point) for name in point.members}
            if part == "test" or point.combiner != "ridge":
                return self.combiner(point).combine(scores)
            mixes: list[Any] = [self.combiner(point, turn) for turn in range(CROSS_FITS)]
            return combine_in_turns(mixes, scores, self.turns)

        return self._recent.get(("scores", part, point.scores_key), combine)

    def decision(self, point: OperatingPoint | None = None) -> Decision:
        point = point or self.point
        decision = Decision.plain(point.rule, point.p, len(self.label_names))
        for name, threshold in point.thresholds.items():
            decision.own[self.label_names.index(name)] = threshold
        if point.rule == "label_thresholds" or (point.rule == "balanced" and point.balance):
            thresholds, ease = self.tuned_labels(point)
            decision = replace(decision, tuned=ease if point.rule == "balanced" else thresholds)
        return replace(
            decision, learnable=self.training_counts > 0, balance=point.balance, floor=point.floor
        )

    def tuned_labels(self, point: OperatingPoint) -> tuple[np.ndarray, np.ndarray]:
        """`decision.tune_labels` on the validation rows."""
        return self._recent.get(
            ("tuned", point.scores_key),
            lambda: tune_labels(self.truth("validation"), self.scores("validation", point)),
        )

    @cached_property
    def training_counts(self) -> np.ndarray:
        """(labels,) positive rows that the final fit learned from."""
        return self.dataset.labels[self.split.learning].sum(axis=0)

    def predictions(self, part: Part, point: OperatingPoint | None = None) -> np.ndarray:
        return self.decision(point).apply(self.scores(part, point))

    def figures(self, part: Part, point: OperatingPoint | None = None) -> dict[str, float]:
        return metrics.figures(self.truth(part), self.predictions(part, point))

    def curve(self, part: Part, point: OperatingPoint | None = None) -> dict[str, np.ndarray]:
        """Every figure against "p", for the point's rule."""
        return self.decision(point).curve(self.truth(part), self.scores(part, point))

    def fit_number(self, row: int) -> int:
        """Which of `fits` scored this row of the data set; the final one for all but validation."""
        folds = self.split.folds
        return next((number for number, fold in enumerate(folds) if row in fold), len(folds))

    def fitted_rows(self, fit_number: int) -> np.ndarray:
        is_final = fit_number == len(self.split.folds)
        return self.split.learning if is_final else self.split.rows_fitted_for(fit_number)

    def model(self, point: OperatingPoint | None = None, row: int | None = None) -> Model:
        """The final model, or the one that gave `row` the scores that this run shows."""
        point = point or self.point
        number = len(self.split.folds) if row is None else self.fit_number(row)
        turn = None
        if row is not None and number < len(self.split.folds):
            turn = int(self.turns[np.searchsorted(self.rows("validation"), row)])
        combiner = self.combiner(point, turn)
        if turn is not None and isinstance(combiner, SharedStacker):
            combiner = combiner.counting(self.dataset.labels[self.fitted_rows(number)])

        def at_penalty(fitted: FittedMember) -> FittedMember:
            if not isinstance(fitted.member, Dictionary):
                return fitted
            return replace(
                fitted,
                member=fitted.member.narrowed(self.penalty_choice(point), point.penalty or 0.0),
            )

        fit = Fit(tuple(map(at_penalty, self.fits[number].only(combiner.names).members)))
        return Model(
            self.label_names,
            self.dataset.reading,
            self.resolved,
            point,
            fit,
            combiner,
            self.decision(point),
        )

    def checked(self, point: OperatingPoint) -> OperatingPoint:
        """The point, with λ moved to the nearest one tried, or a refusal if it is another run's."""
        if point.combiner not in self.combiners:
            raise WorkbenchError("This run has no shared stacker.")
        if set(point.weights) - set(self.member_names):
            raise WorkbenchError("The operating point names a member that this run does not have.")
        if set(point.thresholds) - set(self.label_names):
            raise WorkbenchError("The operating point names a label that this run does not have.")
        if not point.members:
            raise WorkbenchError("At least one member needs a weight above 0.")
        if point.combiner == "shared" or not self.penalties():
            # The shared stacker was trained at one λ.
            return point.changed(
                penalty=self.point.penalty, per_label_penalty=self.point.per_label_penalty
            )
        wanted = point.penalty if point.penalty and point.penalty > 0 else self.point.penalty or 1.0
        return point.changed(
            penalty=min(self.penalties(), key=lambda tried: abs(np.log(tried / wanted)))
        )
