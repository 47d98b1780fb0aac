"""Everything that a person tunes after training."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from mlc_core.models.settings import Combiner, Rule
from mlc_core.storable import storable


@storable("point")
class OperatingPoint(BaseModel):
    """How stored scores become labels.

    combiner: "shared" uses all members as trained. "ridge" stacks those whose weight is above 0.
        "weights" takes their weighted mean.
    weights: by member name; a member that is not named has weight 0.
    penalty: the dictionary member's λ, one of the run's `penalties`.
    per_label_penalty: each label takes its own best λ instead; rare labels keep `penalty`.
    rule, p: see `decision.RULES`.
    balance, floor: for the balanced rule; see `decision.Decision`.
    thresholds: by label name, a score from which that label is given, whatever the rule says.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    combiner: Combiner
    weights: dict[str, Annotated[float, Field(ge=0)]]
    penalty: float | None = None
    per_label_penalty: bool = False
    rule: Rule = "threshold"
    p: float = Field(0.5, ge=0, le=1000)
    balance: float = Field(0.0, ge=0, le=1)
    floor: float = Field(1.0, ge=0, le=1)
    thresholds: dict[str, float] = {}

    def changed(self, **changes: object) -> OperatingPoint:
        return OperatingPoint.model_validate(self.model_dump() | changes)

    @property
    def members(self) -> tuple[str, ...]:
        return tuple(name for name, weight in self.weights.items() if weight > 0)

    @property
    def scores_key(self) -> tuple:
        """Equal for two points that differ only in how the same scores are cut."""
        weights = self.members if self.combiner == "ridge" else tuple(self.weights.items())
        return self.combiner, weights, self.penalty, self.per_label_penalty
