import threading
import time

import numpy as np
import psutil
import pytest

from mlc_core.data.sample import sample_dataset
from mlc_core.errors import WorkbenchError
from mlc_core.executor import CORES, in_threads, open_executor
from mlc_core.models.pipeline import train
from mlc_core.models.settings import preset
from mlc_core.progress import Progress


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


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with distributed.LocalCluster(n_workers=2, **options) as local:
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
