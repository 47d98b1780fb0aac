"""A move of each lesson's first control, timed inside the browser."""

import statistics
import tempfile
from pathlib import Path

from benchmarks.chromium import redraw_seconds, roomier_way, served, tab, wait_until_quiet
from pages.ui.lessons import LESSONS

MOVES = 3


def measure():
    with tempfile.TemporaryDirectory() as home, served(Path(home)) as (server, url), tab() as page:
        for name in LESSONS:
            page.goto(f"{url}/Learn?lesson={name}")
            body = page.locator(f".st-key-lesson-body-{name}")
            body.locator(".main-svg").first.wait_for()
            wait_until_quiet(server)
            if (control := body.get_by_role("slider").first).count():
                key, _ = roomier_way(control)
            else:
                control, key = body.get_by_role("checkbox").first, "Space"
            times = [redraw_seconds(page, control, key) for _ in range(MOVES)]
            yield {"lesson": name, "median": statistics.median(times), "slowest": max(times)}
