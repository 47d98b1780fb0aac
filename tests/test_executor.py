import os
import threading
import time
from unittest import mock

import numpy as np
import psutil
import pytest

from mlc_core.data.sample import sample_dataset
from mlc_core.errors import WorkbenchError
from mlc_core.executor import CORES, in_relay, in_threads, open_executor
from mlc_core.models.pipeline import train
from mlc_core.models.settings import preset
from mlc_core.progress import SILENT, Progress
from mlc_core.runs.jobs import Job
from mlc_core.runs.worker import attempt


def test_nested_work_keeps_its_order_and_never_oversubscribes():
    busy, most, lock = set(), [], threading.Lock()

    def leaf(item):
        with lock:
            busy.add(item)
            most.append(len(busy))
        time.sleep(0.002)
        with lock:
            busy.remove(item)
        return item

    results = in_threads(lambda outer: in_threads(leaf, range(outer, outer + 5)), range(0, 30, 5))
    assert [item for inner in results for item in inner] == list(range(30))
    assert max(most) <= CORES


@pytest.mark.skipif(CORES < 2, reason="It takes two threads at once.")
def test_ctrl_c_in_one_thread_ends_the_work_nested_in_another():
    begun, rounds = threading.Event(), []

    def work(item):
        if item == 0:
            begun.wait()
            raise KeyboardInterrupt
        for _ in range(2000):
            rounds.append(in_threads(time.sleep, [0.002] * 2))
            begun.set()

    with pytest.raises(KeyboardInterrupt):
        in_threads(work, range(2))
    assert len(rounds) < 2000
    assert in_threads(abs, [-1, -2]) == [1, 2]


def test_a_relay_keeps_results_in_order_and_raises_the_earliest_error():
    def work(item):
        time.sleep(0.002 * (item % 2 == 0))
        if item >= 20:
            raise ValueError(item)
        return item

    kept = []
    with pytest.raises(ValueError, match=r"^20$"):
        in_relay(work, range(10**9), kept.append)
    assert kept == list(range(20))


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    # Dask leaves its workers' thread limits in this process's environment.
    with mock.patch.dict(os.environ), distributed.LocalCluster(n_workers=2, **options) as local:
        yield local


SETTINGS = preset("blend").changed({"svm": {"emphasis": True}})


def test_a_cluster_gives_the_same_scores_although_a_worker_is_killed(cluster):
    dataset, fractions, killed = sample_dataset(), [], []

    def listen(event):
        fractions.append(event.fraction)
        busy = [w for w in list(cluster.scheduler.workers.values()) if w.processing]
        if busy and not killed:
            killed.append(busy[0].pid)
            psutil.Process(busy[0].pid).kill()

    with open_executor(cluster.scheduler_address) as executor:
        remote = train(dataset, SETTINGS, progress=Progress(listen), executor=executor)
    assert killed
    assert fractions == sorted(fractions) and fractions[-1] == 1 and len(set(fractions)) > 5
    local = train(dataset, SETTINGS)
    for part in "validation", "test":
        np.testing.assert_array_equal(remote.scores(part), local.scores(part))


def test_a_sweep_trains_side_by_side_and_leaves_out_a_cancelled_run(
    cluster, workspace, monkeypatch
):
    monkeypatch.setenv("MLC_SCHEDULER", cluster.scheduler_address)
    dataset = sample_dataset(400)
    data_id = workspace.save_dataset(dataset)
    planned = [preset("blend").changed({"ridge": {"alpha": [alpha]}}) for alpha in (1, 2, 3, 4)]
    jobs = [Job(workspace, workspace.new_run(data_id, each, sweep="tag")) for each in planned]
    other = Job(workspace, workspace.new_run(data_id, planned[0]))
    for job in *jobs, other:
        job.mark_queued()
    jobs[-1].ask_to_stop()

    assert attempt(jobs[0]) == ("done", None)
    assert [job.done for job in (*jobs, other)] == [True, True, True, False, False]
    assert attempt(jobs[1]) == ("done", None)
    for job, settings in zip(jobs[:-1], planned, strict=False):
        stored = workspace.open_run(job.run_id)
        np.testing.assert_array_equal(
            stored.scores("test"), train(dataset, settings).scores("test")
        )


def test_a_data_set_is_sent_once_for_many_tasks(cluster):
    dataset = sample_dataset(50)
    with open_executor(cluster.scheduler_address) as executor:
        found = [
            executor.map(lambda data, _: (os.getpid(), id(data)), (dataset,), range(8), SILENT)
            for _ in range(2)
        ]
        assert not cluster.scheduler.extensions["amm"].running
    assert cluster.scheduler.extensions["amm"].running
    copies = {*found[0], *found[1]}
    assert len(copies) == len({process for process, _ in copies})


def test_cancelling_leaves_no_task_on_the_cluster(cluster):
    def cancel(event):
        if cluster.scheduler.tasks:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), open_executor(cluster.scheduler_address) as executor:
        executor.map(time.sleep, (), [1] * 500, Progress(cancel))
    deadline = time.monotonic() + 60
    while cluster.scheduler.tasks and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not cluster.scheduler.tasks


def test_a_bad_address_is_refused_in_a_sentence():
    pytest.importorskip("distributed")
    with pytest.raises(WorkbenchError, match="No Dask scheduler"), open_executor("nonsense://x"):
        pass
