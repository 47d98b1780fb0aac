"""All runs, two side by side, and sweeps."""

from pages.ui import shell, state

shell.page("Compare")
runs = state.workspace().runs()
if not runs and not state.current_data_id():
    shell.empty(
        "There are no runs to compare yet.", ("Data", "Load a file"), ("Home", "Try the sample")
    )

# These load the numeric kernels, which an empty page has no need to wait for.
from pages.ui import compare_pair, compare_runs, sweeps  # noqa: E402
from pages.ui.widgets import view_control  # noqa: E402

views = {
    "All runs": compare_runs.runs_view,
    compare_pair.VIEW: compare_pair.pair_view,
    "Sweeps": sweeps.sweeps_view,
}
view = view_control(list(views))
if not runs and view != "Sweeps":
    shell.empty("Nothing has been trained yet.", ("Train", "Train a model"))
with shell.refusals():
    views[view](runs)
