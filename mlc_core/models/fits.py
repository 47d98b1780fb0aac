"""One fit: the views and members that were learned from one set of rows."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from mlc_core.data.dataset import Documents
from mlc_core.executor import in_threads
from mlc_core.features.source import Source
from mlc_core.features.views import View
from mlc_core.models.members.base import Member
from mlc_core.storable import storable


@storable("fitted member")
@dataclass(frozen=True, eq=False)
class FittedMember:
    """A family of members, the view that it reads, and a name for each of its scores."""

    names: tuple[str, ...]
    view: View
    member: Member


@storable("fit")
@dataclass(frozen=True, eq=False)
class Fit:
    members: tuple[FittedMember, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for fitted in self.members for name in fitted.names)

    def find(self, name: str) -> tuple[FittedMember, int]:
        """The family that gives this score, and the score's position in it."""
        fitted = next(fitted for fitted in self.members if name in fitted.names)
        return fitted, fitted.names.index(name)

    def only(self, names: Collection[str]) -> Fit:
        return replace(self, members=tuple(m for m in self.members if set(m.names) & set(names)))

    def score(self, documents: Documents) -> dict[str, np.ndarray]:
        source = Source.of(documents)

        def score_one(fitted: FittedMember) -> tuple[np.ndarray, ...]:
            X = source.shared.get(fitted.view, lambda: fitted.view.transform(source))
            return fitted.member.score(X)

        scores = [array for family in in_threads(score_one, self.members) for array in family]
        return dict(zip(self.names, scores, strict=True))
