"""Results of a run's slow stages, by what they depend on, so that later runs can reuse them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import BaseModel

from mlc_core.data.dataset import fingerprint
from mlc_core.features.source import Once


@dataclass(frozen=True, eq=False)
class Stages:
    """One stage, known by the chain of inputs that leads to it.

    `earlier` holds other runs' results, and `results` collects this run's.
    """

    earlier: Mapping[str, Any] = field(default_factory=dict)
    results: dict[str, Any] = field(default_factory=dict)
    key: str = ""
    once: Once = field(default_factory=Once)

    def under(self, *inputs: Any) -> Stages:
        plain = (part.model_dump() if isinstance(part, BaseModel) else part for part in inputs)
        return replace(self, key=f"{self.key}/{fingerprint(*plain)[:16]}")

    def keep(self, *values: Any) -> None:
        """Pass on the earlier stages that gave these values, though nothing asked for them."""
        wanted = set(map(id, values))
        self.results.update(
            {key: value for key, value in self.earlier.items() if id(value) in wanted}
        )

    def borrow[T](self, compute: Callable[[], T], keep: bool) -> T:
        """For a bulky result: only a run that computes it stores it, and only if `keep`."""
        if self.key in self.earlier:
            result: T = self.earlier[self.key]
            return result
        return self.get(compute) if keep else compute()

    def get[T](self, compute: Callable[[], T]) -> T:
        """Computed once, however many threads ask."""
        if self.key not in self.results:
            known = self.key in self.earlier
            self.results[self.key] = (
                self.earlier[self.key] if known else self.once.get(self.key, compute)
            )
        result: T = self.results[self.key]
        return result
