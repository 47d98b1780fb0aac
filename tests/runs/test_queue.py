"""With the real worker process."""

from pathlib import Path

import psutil
import pytest

from mlc_core.data.sample import sample_dataset
from mlc_core.models.settings import preset
from mlc_core.runs import queue
from mlc_core.runs.dispatcher import DISPATCHER
from mlc_core.runs.store import Workspace
from tests.waiting import wait_until

QUICK = preset("blend")
SLOW = preset("dictionary").changed({"dictionary": {"k": 100, "d": 200, "baseline": False}})


@pytest.fixture(scope="module", autouse=True)
def dispatcher():
    DISPATCHER.start()
    yield
    DISPATCHER.stop()
    assert workers() == []


@pytest.fixture
def data_id(workspace):
    return workspace.save_dataset(sample_dataset(400))


def workers():
    children = [child for child in psutil.Process().children() if child.status() != "zombie"]
    return [child for child in children if "mlc_core.runs.worker" in child.cmdline()]


def ended(workspace, run_id, kind="train"):
    wait_until(lambda: not queue.status(workspace, run_id, kind).active)
    return queue.status(workspace, run_id, kind)


def held(workspace, data_id):
    """A running job whose worker is frozen, and so cannot heed a cancel."""
    wait_until(workers)[0].suspend()
    run_id = queue.train(workspace, data_id, QUICK)
    wait_until(lambda: queue.status(workspace, run_id).state == "running")
    return run_id


def test_a_queued_run_equals_one_trained_directly(workspace, data_id, blend_run):
    run_id = queue.train(workspace, data_id, QUICK, sweep="tag")
    status = ended(workspace, run_id)
    assert (status.state, status.fraction) == ("done", 1)
    assert status.points
    info = workspace.run_info(run_id)
    assert (info.sweep, info.test) == ("tag", blend_run.figures("test"))


@pytest.mark.skipif(not psutil.LINUX, reason="Elsewhere a thread has its process's priority.")
def test_every_thread_of_a_ready_worker_gives_way_and_pandas_is_not_loaded(workspace, data_id):
    assert ended(workspace, queue.train(workspace, data_id, QUICK)).state == "done"
    (worker,) = workers()
    assert min(psutil.Process(thread.id).nice() for thread in worker.threads()) >= 5
    assert not [part.path for part in worker.memory_maps() if "/pandas/" in part.path]


def test_workspaces_take_turns_and_a_cancel_moves_the_rest_up(workspace, data_id):
    visitor = Workspace.of_visitor("token")
    first = held(workspace, data_id)
    sweep = [(workspace, queue.train(workspace, data_id, QUICK)) for _ in range(2)]
    late = visitor, queue.train(visitor, visitor.save_dataset(sample_dataset(300)), QUICK)
    assert [queue.status(*job).place for job in (*sweep, late)] == [1, 3, 2]

    queue.cancel(*sweep[0])
    assert [queue.status(*job).place for job in (*sweep, late)] == [None, 2, 1]
    queue.cancel(workspace, first)
    assert ended(workspace, first).state == "cancelled"
    assert [ended(*job).state for job in (*sweep, late)] == ["cancelled", "done", "done"]
    assert len(workers()) == 1


def test_a_cancelled_run_can_start_again(workspace):
    run_id = queue.train(workspace, workspace.save_dataset(sample_dataset()), SLOW)
    wait_until(lambda: queue.status(workspace, run_id).fraction > 0)
    queue.cancel(workspace, run_id)
    assert ended(workspace, run_id).state == "cancelled"
    queue.start(workspace, run_id)
    assert ended(workspace, run_id).state == "done"


def test_deleting_a_run_stops_its_job(workspace, data_id):
    workspace.delete_run(held(workspace, data_id))
    after = queue.train(workspace, data_id, QUICK)
    assert ended(workspace, after).state == "done"
    assert [path.name for path in (workspace.folder / "runs").iterdir()] == [after]


@pytest.mark.parametrize("fraction", [0, 0.3])
def test_a_killed_worker_interrupts_only_its_run(workspace, blend_run, fraction):
    finished = workspace.save_run(blend_run)
    run_id = queue.train(workspace, workspace.save_dataset(sample_dataset()), SLOW)
    wait_until(lambda: queue.status(workspace, run_id).state == "running")
    wait_until(lambda: queue.status(workspace, run_id).fraction >= fraction)
    workers()[0].kill()
    status = ended(workspace, run_id)
    assert (status.state, "killed" in status.reason) == ("interrupted", True)
    assert workspace.open_run(finished).figures("test") == blend_run.figures("test")
    queue.start(workspace, run_id)
    assert ended(workspace, run_id).state == "done"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_interrupts_a_run(workspace, data_id):
    run_id = held(workspace, data_id)
    (workspace.run_folder(run_id) / "train.events").symlink_to("/dev/full")
    workers()[0].resume()
    wait_until(lambda: "interrupted" in (workspace.run_folder(run_id) / "train.json").read_text())
    (workspace.run_folder(run_id) / "train.events").unlink()
    assert "disk is full" in queue.status(workspace, run_id).reason
    queue.start(workspace, run_id)
    assert ended(workspace, run_id).state == "done"


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs a limit on file size")
def test_a_write_that_fails_half_way_leaves_nothing_behind(workspace, data_id):
    ended(workspace, queue.train(workspace, data_id, QUICK))
    worker = workers()[0]
    before = worker.rlimit(psutil.RLIMIT_FSIZE)
    worker.rlimit(psutil.RLIMIT_FSIZE, (50_000, before[1]))
    run_id = queue.train(workspace, data_id, QUICK)
    status = ended(workspace, run_id)
    worker.rlimit(psutil.RLIMIT_FSIZE, before)
    assert (status.state, status.stage) == ("interrupted", "Saving")
    assert not [path for path in workspace.run_folder(run_id).iterdir() if path.is_dir()]
    queue.start(workspace, run_id)
    assert ended(workspace, run_id).state == "done"


def test_a_refusal_in_the_worker_is_the_reason(workspace):
    run_id = workspace.new_run(workspace.save_dataset(sample_dataset(1)), QUICK)
    queue.start(workspace, run_id)
    status = ended(workspace, run_id)
    assert (status.state, "at least 2 tagged rows" in status.reason) == ("failed", True)


def test_suspects_are_found_by_a_job_and_kept_with_the_run(workspace, blend_run):
    run_id = workspace.save_run(blend_run)
    assert queue.status(workspace, run_id, "suspects").state == "none"
    assert workspace.open_suspects(run_id) is None
    queue.start(workspace, run_id, "suspects")
    assert ended(workspace, run_id, "suspects").state == "done"
    assert workspace.open_suspects(run_id) is not None
