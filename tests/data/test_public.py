import socket
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mlc_core.data.public import MIRROR_VARIABLE, PUBLIC_SETS, fetch_public
from mlc_core.errors import WorkbenchError

SIZES = {
    "goemotions": (43410, 5427, 28),
    "banking": (1658, 413, 48),
    "tmc2007": (21519, 7077, 22),
    "bibtex": (4880, 2515, 159),
    "emotions": (391, 202, 6),
}


@contextmanager
def serving(folder):
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    )
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.mark.parametrize("key", PUBLIC_SETS)
def test_fetches_once_and_then_works_offline(key, shared, tmp_path, monkeypatch):
    with serving(shared / "data") as address:
        monkeypatch.setenv(MIRROR_VARIABLE, address)
        dataset = fetch_public(key, tmp_path)
    in_test = dataset.in_test_file
    assert ((~in_test).sum(), in_test.sum(), len(dataset.label_names)) == SIZES[key]
    assert PUBLIC_SETS[key].credit in dataset.notes[0]
    assert fetch_public(key, tmp_path).content_id == dataset.content_id


def test_offline(tmp_path, monkeypatch):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        monkeypatch.setenv(MIRROR_VARIABLE, f"http://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(WorkbenchError, match=r"emotions could not be fetched.*offline"):
            fetch_public("emotions", tmp_path)


def test_a_missing_or_changed_file_is_not_kept(tmp_path, monkeypatch):
    (folder := tmp_path / "served" / "emotions").mkdir(parents=True)
    with serving(folder.parent) as address:
        monkeypatch.setenv(MIRROR_VARIABLE, address)
        with pytest.raises(WorkbenchError, match="answered 404"):
            fetch_public("emotions", tmp_path / "cache")
        (folder / "emotions-train.arff").write_text("changed")
        with pytest.raises(WorkbenchError, match="checksum"):
            fetch_public("emotions", tmp_path / "cache")
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
