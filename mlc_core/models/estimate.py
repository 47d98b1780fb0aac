"""How long a run will take and how much memory it needs, before it starts."""

from dataclasses import dataclass

from mlc_core.data.dataset import Dataset
from mlc_core.models.settings import MemberSettings, Settings


@dataclass(frozen=True)
class Estimate:
    seconds: float
    bytes: int


@dataclass(frozen=True)
class Shape:
    pairs: int
    embedding_seconds: float


def shape_of(dataset: Dataset, settings: Settings) -> Shape:
    return Shape(len(dataset) * len(dataset.label_names), len(dataset) / 500)


def member_seconds(shape: Shape, member: MemberSettings) -> float:
    return shape.pairs * 1e-6


def estimate(dataset: Dataset, settings: Settings) -> Estimate:
    shape = shape_of(dataset, settings)
    return Estimate(1 + shape.pairs * 3e-6, 300_000_000 + shape.pairs * 60)


def refuse_if_too_large(dataset: Dataset, settings: Settings) -> None:
    pass
