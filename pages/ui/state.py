"""Where the visitor is: their workspace, data set, run and operating point.

The last three live in the URL (`?data=ID&run=ID&at.p=0.4`), so a link or a reload restores them.
Without them, the session's last choice holds, or else the workspace's latest data and run.

Call the setters from a widget's callback, or follow them with `st.rerun()`, so that whatever is
drawn above them sees the change. Data sets and runs are cached and shared: never change them.
"""

import json
import secrets
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, TYPE_CHECKING

import streamlit as st

from mlc_core.data.dataset import Dataset
from mlc_core.errors import WorkbenchError
from mlc_core.models.settings import Settings, preset
from mlc_core.runs.model_file import load_model
from mlc_core.runs.store import RunInfo, Workspace
from pages.ui import guard

if TYPE_CHECKING:
    from mlc_core.models.model import Model
    from mlc_core.models.point import OperatingPoint
    from mlc_core.models.run import Run

_POINT = "at."


@dataclass
class _Session:
    page: str | None = None
    place: dict[str, str] = field(default_factory=dict)
    # What the navigation's links carried when they were last drawn.
    linked: dict[str, str] = field(default_factory=dict)
    draft: Settings | None = None
    # For a browser that refuses cookies: a workspace that lasts as long as the tab.
    spare_token: str = field(default_factory=secrets.token_urlsafe)


def _session() -> _Session:
    if "_workbench" not in st.session_state:
        st.session_state["_workbench"] = _Session()
    return st.session_state["_workbench"]


def workspace() -> Workspace:
    """The visitor's own. The current run may be someone else's: see `run_workspace`."""
    if not guard.served():
        return Workspace.local()
    token = guard.valid_token(st.context.cookies.get(guard.COOKIE))
    return Workspace.of_visitor(token or _session().spare_token)


def link_params() -> dict[str, str]:
    """The query that carries the current data set, run and operating point to another page."""
    return dict(_session().place)


# The data set


def current_data_id() -> str | None:
    return _session().place.get("data")


def current_dataset() -> Dataset | None:
    """What Configure and Train work on. For a run's own data, use `run.dataset`."""
    data_id = current_data_id()
    return workspace().open_dataset(data_id) if data_id else None


def set_dataset(dataset: Dataset) -> str:
    """Store a data set, make it the current one, and return its id."""
    data_id = workspace().save_dataset(dataset)
    select_data(data_id)
    return data_id


def select_data(data_id: str) -> None:
    """The current run becomes the latest on that data set, if it has one."""
    if data_id != current_data_id():
        _go({"data": data_id})


# The run


def current_run_id() -> str | None:
    """It may name a run that is still training; `shell.require_run` deals with that."""
    return _session().place.get("run")


def run_workspace() -> Workspace:
    """The workspace that holds the current run: a published one, or our own."""
    return Workspace.holding_published(current_run_id() or "") or workspace()


def read_only() -> bool:
    """Whether the current run is a published one, which can be tuned and copied but not changed."""
    return run_workspace().read_only


def current_run_info() -> RunInfo | None:
    run_id = current_run_id()
    return run_workspace().run_info(run_id) if run_id else None


def current_run() -> Run | None:
    """None until there is a finished one. Use `current_run_id()` as the key of your own caches."""
    info = current_run_info()
    return run_workspace().open_run(info.id) if info and (info.finished or info.problem) else None


def open_run_ahead() -> None:
    """Open the current run in the background, for a page that does not need it yet."""

    def open_run(holder: Workspace, run_id: str) -> None:
        # The page that needs it says what is wrong.
        with suppress(WorkbenchError):
            holder.open_run(run_id)

    if run_id := current_run_id():
        threading.Thread(target=open_run, args=[run_workspace(), run_id], daemon=True).start()


def select_run(run_id: str) -> None:
    """Make a run current, at its own operating point, with its data set."""
    _go({"run": run_id})


def copy_current_run() -> None:
    """Carry on in a copy of the current, published run, at the same operating point."""
    copy_id = workspace().copy_run(run_workspace(), current_run_id() or "")
    _go(link_params() | {"data": "", "run": copy_id})


def forget_deleted() -> None:
    """After deleting runs or data sets, move on from any that was current."""
    run_id = current_run_id()
    if run_id and run_workspace().has_run(run_id):
        _go(link_params())
    else:
        _go({"data": current_data_id() or ""})


def open_model(upload: IO[bytes]) -> Model:
    """An uploaded model file, refused if it would make a served app read a path of its choice."""
    model = load_model(upload)
    workspace().refuse_unlisted_encoder(model.settings)
    return model


# The operating point


def point_params() -> dict[str, str]:
    """The part of the query that holds the point: its fields that differ from the run's own."""
    return {key: value for key, value in link_params().items() if key.startswith(_POINT)}


def current_point(run: Run) -> OperatingPoint:
    """The current run's point as tuned. A link whose point does not suit the run is set aside."""
    changes = {key.removeprefix(_POINT): text for key, text in point_params().items()}
    if not changes:
        return run.point
    try:
        values = {name: json.loads(text) for name, text in changes.items()}
        return run.checked(type(run.point).model_validate(run.point.model_dump() | values))
    except ValueError, RecursionError:
        st.toast("The link's operating point does not suit this run, so the run's own is shown.")
        set_point(run, run.point)
        return run.point


def set_point(run: Run, point: OperatingPoint) -> None:
    """Raises WorkbenchError, and changes nothing, if the point does not suit the current run."""
    point = run.checked(point)
    own = run.point.model_dump(mode="json")
    place = {key: value for key, value in link_params().items() if not key.startswith(_POINT)}
    for name, value in point.model_dump(mode="json").items():
        if value != own[name]:
            place[_POINT + name] = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    _show(place)


# Settings for the next run


def draft_settings() -> Settings:
    """What Configure shows and Train will use."""
    return _session().draft or preset()


def set_draft_settings(settings: Settings) -> None:
    """Then `shell.go("Configure")` shows them in the form."""
    _session().draft = settings


# The URL


def arrive(page: str) -> None:
    """Read the URL at the top of a page; `shell.page` calls this."""
    session = _session()
    asked = {key: value for key, value in st.query_params.items() if _is_ours(key)}
    # A link that was drawn before the last change must not undo that change.
    stale = page != session.page and asked == session.linked
    _go(session.place if stale or not asked else asked)
    session.page, session.linked = page, link_params()


def _go(asked: dict[str, str]) -> None:
    own = workspace()
    data_id, run_id = asked.get("data", ""), asked.get("run")
    if not own.has_dataset(data_id):
        data_id = own.run_info(run_id).data_id if run_id and own.has_run(run_id) else ""
    if not data_id:
        data_id = next((data.id for data in own.datasets() if not data.problem), "")
    if not run_id:
        runs = [run for run in own.runs() if run.data_id == data_id and not run.problem]
        run_id = max(runs, key=lambda run: (run.finished, run.created)).id if runs else ""
        asked = {}
    place = {"data": data_id, "run": run_id}
    place |= {key: value for key, value in asked.items() if key.startswith(_POINT)}
    _show({key: value for key, value in place.items() if value})


def _show(place: dict[str, str]) -> None:
    _session().place = place
    # Each write is a message to the browser and an entry in its history.
    for key in [key for key in st.query_params if _is_ours(key) and key not in place]:
        del st.query_params[key]
    if changed := {key: value for key, value in place.items() if st.query_params.get(key) != value}:
        st.query_params.update(changed)


def _is_ours(key: str) -> bool:
    return key in ("data", "run") or key.startswith(_POINT)
