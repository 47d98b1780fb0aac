"""How long a run will take and how much memory it needs, before it starts."""

from dataclasses import dataclass

import psutil

from mlc_core.data.dataset import Dataset
from mlc_core.errors import WorkbenchError
from mlc_core.executor import CORES
from mlc_core.models.auto import resolve, run_costs
from mlc_core.models.costs import Cost, shape_of
from mlc_core.models.settings import Settings
from mlc_core.units import size

# The interpreter, the libraries and the compiled kernels.
BASE_BYTES = 350e6
BASE_SECONDS = 0.3
# Past a few cores, memory and the steps between the kernels set the pace.
SPEED_UP = 0.9 * CORES**0.85 if CORES > 1 else 1.0
USABLE_MEMORY = 0.85


@dataclass(frozen=True)
class Estimate:
    """`largest` names the setting that does most to the memory."""

    seconds: float
    bytes: int
    largest: str


def estimate(dataset: Dataset, settings: Settings) -> Estimate:
    settings = resolve(dataset, settings)
    shape = shape_of(dataset, settings)
    costs = run_costs(shape, settings.members)
    if settings.combiner == "shared":
        costs.append(
            Cost(
                1 + min(shape.scored / 2000, 3),
                0,
                min(shape.scored * 1e4, 4e8),
                "the validation share",
            )
        )
    seconds = BASE_SECONDS + sum(cost.seconds for cost in costs) / SPEED_UP
    passing = sorted(cost.passing for cost in costs)[-2:]
    memory = BASE_BYTES + shape.data_bytes + sum(cost.kept for cost in costs) + sum(passing)
    return Estimate(
        seconds, int(memory), max(costs, key=lambda cost: cost.kept + cost.passing).lever
    )


def refuse_if_too_large(dataset: Dataset, settings: Settings) -> None:
    needed, have = estimate(dataset, settings), usable_memory()
    if needed.bytes > have:
        raise WorkbenchError(
            f"This run needs about {size(needed.bytes)} of memory and the machine has "
            f"{size(have)} to give, so lower {needed.largest}."
        )


def usable_memory() -> float:
    return float(USABLE_MEMORY * psutil.virtual_memory().total)
