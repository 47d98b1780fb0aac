"""How long work tells a page or a terminal where it is."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class ChartPoint:
    """One point of a live plot. A text `x` means a bar chart."""

    chart: str
    x_title: str
    x: float | str
    y: float
    log_x: bool = False


@dataclass(frozen=True)
class Event:
    """`fraction` is the share of the whole job that is done."""

    stage: str
    fraction: float
    point: ChartPoint | None = None


@dataclass(frozen=True)
class Progress:
    """One stretch of the bar. The listener may raise to stop the work."""

    listener: Callable[[Event], None] | None = None
    stage: str = ""
    start: float = 0.0
    width: float = 1.0

    def report(self, done: float, point: ChartPoint | None = None) -> None:
        if self.listener:
            self.listener(Event(self.stage, self.start + self.width * min(done, 1.0), point))

    def named(self, stage: str) -> Progress:
        renamed = replace(self, stage=stage)
        renamed.report(0)
        return renamed

    def steady(self) -> Progress:
        """A whole bar that never moves back, and where unnamed work keeps the latest stage."""
        latest = Event(self.stage, 0.0)

        def listen(event: Event) -> None:
            nonlocal latest
            latest = Event(event.stage or latest.stage, max(event.fraction, latest.fraction))
            replace(self, stage=latest.stage).report(latest.fraction, event.point)

        return Progress(listen) if self.listener else self

    def unnamed(self) -> Progress:
        """For work on the side, which moves a steady bar but leaves its stage to the main work."""
        quiet = replace(self, stage="")
        return Progress(lambda event: quiet.report(event.fraction, event.point))

    def divide(self, costs: Iterable[float]) -> list[Progress]:
        """Consecutive stretches, each as wide as its share of the cost."""
        costs = list(costs)
        unit = self.width / (sum(costs) or 1)
        return [
            replace(self, start=self.start + unit * sum(costs[:index]), width=unit * cost)
            for index, cost in enumerate(costs)
        ]

    def share(self, costs: Iterable[float]) -> list[Progress]:
        """Like `divide`, for pieces of work that run at the same time."""
        costs = list(costs)
        done = [0.0] * len(costs)
        lock = threading.Lock()

        def listener_for(index: int) -> Callable[[Event], None]:
            def listen(event: Event) -> None:
                with lock:
                    done[index] = max(done[index], event.fraction * costs[index])
                    replace(self, stage=event.stage).report(sum(done) / sum(costs), event.point)

            return listen

        return [Progress(listener_for(index), self.stage) for index in range(len(costs))]


SILENT = Progress()
