"""A move of p and of λ on the Curves page, and the opening of every page.

Each time is taken inside the browser, from the key press or click to the frame after the last
plot is drawn. Every move goes to a value that the server has not yet seen.
"""

import statistics
import tempfile
from pathlib import Path

from benchmarks.chromium import redraw_seconds, roomier_way, served, tab, wait_until_quiet
from benchmarks.harness import load
from mlc_core import preset, train
from mlc_core.runs.store import Workspace

PAGES = "Data", "Configure", "Train", "Curves", "Documents", "Compare", "Predict", "Learn", "Home"
MOVES = 7
VISITS = 3
# The pages read stored scores, whose size does not depend on k and d.
SMALL_DICTIONARY = preset("dictionary").changed({"dictionary": {"k": 60, "d": 60}})


def measure():
    for name in "reuters", "delicious":
        for settings in SMALL_DICTIONARY, preset("auto"):
            with tempfile.TemporaryDirectory() as home:
                run_id = Workspace(Path(home, "workspace")).save_run(train(load(name), settings))
                yield page_seconds(f"{name}, {settings.method}", Path(home), run_id)


def page_seconds(title: str, home: Path, run_id: str) -> dict:
    """Each cell is the median, with the first time in brackets."""
    with served(home) as (server, url), tab() as page:
        page.goto(f"{url}/?run={run_id}")
        links = {
            name: page.get_by_test_id("stSidebar").get_by_role("link", name=name) for name in PAGES
        }
        links["Curves"].wait_for()
        wait_until_quiet(server)
        times = {name: [] for name in ("p", "λ", *PAGES)}
        for _ in range(VISITS):
            for name, link in links.items():
                times[name].append(redraw_seconds(page, link))
        redraw_seconds(page, links["Curves"])
        for name in "p", "λ":
            slider = page.get_by_role("group", name=name, exact=True).get_by_role("slider")
            if slider.count():
                key, room = roomier_way(slider)
                count = MOVES if name == "p" else min(MOVES, int(room))
                times[name] = [redraw_seconds(page, slider, key) for _ in range(count)]
    cells = {
        name: f"{statistics.median(each):.2f} ({each[0]:.2f})" if each else ""
        for name, each in times.items()
    }
    return {"run": title} | cells
