import numpy as np
import pytest

from mlc_core.data.health import check_health
from mlc_core.data.read import read_like
from tests.data.files import features_of, read, tags_of, texts_of, upload

ROWS = "".join(f"message number {n} here,{'ab'[n % 2]}\n" for n in range(20))


def findings(dataset):
    return {finding.kind: finding for finding in check_health(dataset)}


def test_a_sound_file_has_no_findings():
    assert findings(read("text,labels\n" + ROWS)) == {}


@pytest.fixture
def flawed():
    training = f"text,labels\n{ROWS}message number 0 here,b\n,a\na rare one here,rare\n"
    return read(training, test="text,labels\nmessage number 5 here,b\na new one here,new\n")


@pytest.mark.parametrize(
    "kind, rows, rows_left, labels_left",
    [
        ("duplicates", [0, 20], 24, 4),
        ("shared", [5, 23], 24, 4),
        ("empty", [21], 24, 4),
        ("rare", [22], 25, 3),
        ("test-only", [24], 25, 3),
    ],
)
def test_each_finding_has_its_rows_and_a_remedy(flawed, kind, rows, rows_left, labels_left):
    finding = findings(flawed)[kind]
    assert finding.rows.tolist() == rows
    mended = finding.mend()
    assert mended.labels.shape == (rows_left, labels_left)
    assert set(findings(mended)) == set(findings(flawed)) - {kind}
    assert texts_of(mended)[-2:] == texts_of(flawed)[-2:]
    assert len(mended.notes) == len(flawed.notes) + 1


def test_copies_pool_their_labels(flawed):
    assert tags_of(findings(flawed)["duplicates"].mend())[0] == ["a", "b"]


@pytest.mark.parametrize(
    "tell",
    [
        lambda on, n: int(on),
        lambda on, n: int(not on),
        lambda on, n: 50 * on + n % 7 + 0.5,
        lambda on, n: ["north", "south", "east", "west"][2 * on + n % 2],
    ],
)
def test_a_feature_that_gives_a_label_away(tell):
    noise = np.random.default_rng(0).random((90, 2))
    rows = [
        f"{x:.3f},{tell(n % 3 == 0, n)},{'a;' * (n % 3 == 0)}{'bc'[int(y > 0.5)]}\n"
        for n, (x, y) in enumerate(noise)
    ]
    content = "size,desk,labels\n" + "".join(rows)
    finding = findings(read(content))["leak"]
    assert "“desk” tells “a”" in finding.detail
    mended = finding.mend()
    assert mended.documents.feature_names == ("size",)
    later = read_like(upload(content), mended.reading, mended.label_names)
    assert (features_of(later) == features_of(mended)).all()


def test_a_numbered_feature_is_left_out_of_later_files_too():
    content = "".join(f"1,{n % 2 + 2} 1:{n * 7 % 11 + 1} 2:{n % 2}\n" for n in range(40))
    mended = findings(read(content, "a.txt"))["leak"].mend()
    later = read_like(upload(content, "a.txt"), mended.reading, mended.label_names)
    assert not features_of(later)[:, 1].any()
    assert (features_of(later) == features_of(mended)).all()
