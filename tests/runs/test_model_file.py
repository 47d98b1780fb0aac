import io
import json
import random
import zipfile

import numpy as np
import pytest

from mlc_core.errors import WorkbenchError
from mlc_core.runs.model_file import load_model, model_bytes, save_model


@pytest.fixture(scope="module")
def saved(blend_run):
    return model_bytes(blend_run.model())


def entries(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(contents):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return buffer


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def test_a_loaded_model_predicts_what_the_run_showed_at_its_tuned_point(blend_run, tmp_path):
    point = blend_run.point.model_copy(update={"p": 0.3})
    save_model(blend_run.model(point), tmp_path / "model.mlc")
    test_rows = blend_run.dataset.documents.take(blend_run.split.test)
    predicted = load_model(tmp_path / "model.mlc").predict(test_rows)
    np.testing.assert_array_equal(predicted, blend_run.predictions("test", point))
    assert (predicted != blend_run.predictions("test", blend_run.point)).any()


def test_it_holds_only_json_and_arrays_and_the_same_bytes_each_time(saved, blend_run):
    assert {name.rsplit(".")[-1] for name in entries(saved)} == {"json", "npy"}
    assert model_bytes(blend_run.model()) == saved


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model.json": '{"format": 2}'}, "newer version"),
        ({"model.json": "[" * 100_000}, "damaged"),
        ({"model.json": '{"format": 1, "model": 3}'}, "not a model file"),
        ({"model.json": '{"format": 1, "model": {"class": "os.system", "id": 0}}'}, "damaged"),
        ({"arrays/0.npy": npy(np.array([{}], object))}, "damaged"),
        ({"padding": bytes(100_000_000)}, "unpacks to far more"),
    ],
    ids=["newer", "nested", "no model", "unknown class", "pickle", "bomb"],
)
def test_a_crafted_file_is_refused(saved, change, message):
    with pytest.raises(WorkbenchError, match=message):
        load_model(zipped(entries(saved) | change))


def test_an_array_of_the_wrong_size_is_refused(saved):
    """Kernels do not check bounds, so the file must be checked before they see it."""
    contents = entries(saved)
    for name in contents.keys() - {"model.json"}:
        array = np.load(io.BytesIO(contents[name]))
        if array.ndim and len(array) > 1:
            with pytest.raises(WorkbenchError):
                load_model(zipped(contents | {name: npy(array[: len(array) // 2])}))


def test_other_files_are_named_for_what_they_are(saved, tmp_path):
    for other in (io.BytesIO(b"text,labels\n"), zipped({"sheet.xml": json.dumps({})})):
        with pytest.raises(WorkbenchError, match="not a model file"):
            load_model(other)
    with pytest.raises(WorkbenchError, match="damaged"):
        load_model(io.BytesIO(saved[: len(saved) // 2]))
    with pytest.raises(WorkbenchError, match=r"absent\.mlc cannot be opened"):
        load_model(tmp_path / "absent.mlc")


def test_a_flipped_bit_is_refused_or_changes_nothing(saved):
    chance = random.Random(0)
    for _ in range(40):
        data = bytearray(saved)
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        try:
            model = load_model(io.BytesIO(data))
        except WorkbenchError:
            continue
        assert model_bytes(model) == saved
