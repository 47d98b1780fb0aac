import errno
import json
import os

import numpy as np
import pytest
import scipy.sparse as sp

from mlc_core.data.dataset import as_texts
from mlc_core.errors import WorkbenchError
from mlc_core.runs import files
from mlc_core.runs.bundle import read_bundle, write_bundle

GRID = np.arange(24, dtype=np.float32).reshape(4, 6)


def write(folder, value):
    write_bundle(folder, value, {}, lambda size: None)
    return folder


@pytest.mark.parametrize(
    "array",
    [
        GRID,
        GRID.T,
        GRID[::2, 1::2],
        GRID[:, 1],
        GRID > 5,
        GRID[:0],
        np.array(2.5),
        GRID.astype("f2"),
    ],
)
def test_an_array_comes_back_equal_aligned_and_writable(tmp_path, array):
    back = read_bundle(write(tmp_path / "bundle", array), "It")
    np.testing.assert_array_equal(back, array, strict=True)
    assert back.flags.writeable and back.flags.aligned
    assert back.flags.f_contiguous == array.flags.f_contiguous or not array.flags.forc


def test_texts_and_sparse_matrices_come_back(tmp_path):
    value = as_texts(["é", "", "b"]), sp.csr_array(GRID), {"n": 1}
    texts, matrix, mapping = read_bundle(write(tmp_path / "bundle", value), "It")
    assert (texts.to_pylist(), mapping) == (["é", "", "b"], {"n": 1})
    np.testing.assert_array_equal(matrix.toarray(), GRID)


def test_changing_a_loaded_array_leaves_the_file_alone(tmp_path):
    folder = write(tmp_path / "bundle", GRID)
    read_bundle(folder, "It")[:] = 0
    np.testing.assert_array_equal(read_bundle(folder, "It"), GRID)


@pytest.mark.parametrize("name", ["arrays.bin", "tree.json", "index.json"])
@pytest.mark.parametrize("damage", ["missing", "empty", "cut", "flipped"])
def test_damage_is_noticed(tmp_path, name, damage):
    path = write(tmp_path / "bundle", (GRID, 12345)) / name
    data = bytearray(path.read_bytes())
    data[-4] ^= 1
    path.unlink()
    if damage != "missing":
        path.write_bytes({"empty": b"", "cut": data[:-10], "flipped": data}[damage])
    with pytest.raises(WorkbenchError, match="It is damaged"):
        read_bundle(path.parent, "It")


def test_a_newer_format_says_so(tmp_path):
    index = write(tmp_path / "bundle", GRID) / "index.json"
    index.write_text(json.dumps({"format": files.FORMAT + 1}))
    with pytest.raises(WorkbenchError, match="newer version"):
        read_bundle(index.parent, "It")


def test_a_disk_that_fills_leaves_the_old_file_and_no_new_one(tmp_path, monkeypatch):
    files.write_record(tmp_path / "record", {"n": 1})

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(files.DiskError, match="disk is full"):
        files.write_record(tmp_path / "record", {"n": 2})
    with pytest.raises(files.DiskError, match="disk is full"):
        write(tmp_path / "bundle", GRID)
    assert [path.name for path in tmp_path.iterdir()] == ["record"]
    assert files.read_record(tmp_path / "record", "It") == {"n": 1}
