"""Labels whose names could be taken for something else."""

import pytest

from mlc_core.data.read import read_like
from tests.data.files import TEXTS, read, table, tags_of, upload


def ticks(number, count):
    return ",".join(str((number >> place % 3) & 1) for place in range(count))


def test_a_label_called_id_theft_in_a_file_of_labels():
    labels = table("fraud,id_theft,spam", lambda n, *_: ticks(n, 3))
    dataset = read("\n".join(TEXTS), "texts.txt", labels=labels)
    assert dataset.label_names == ("fraud", "id_theft", "spam")


@pytest.mark.parametrize("name", ["id_theft", "fake ID"])
def test_such_a_label_does_not_cut_the_run_of_labels(name):
    names = "fraud", "spam", name, "abuse", "phishing", "malware"
    content = table("amount,age," + ",".join(names), lambda n, *_: f"{n}.5,{n * n},{ticks(n, 6)}")
    dataset = read(content)
    assert (dataset.label_names, dataset.documents.feature_names) == (names, ("amount", "age"))


@pytest.mark.parametrize(
    "header, labels",
    [
        ("class action,class size,fees,bullying,transport", 5),
        ("topic_a,topic_b,topic_c,seen,vip", 3),
        ("label_a,label_b,seen,vip,paid", 2),
        ("Class1,Class2,seen,vip,paid", 2),
    ],
)
def test_a_shared_first_word_marks_the_labels_only_if_it_is_no_chance(header, labels):
    dataset = read(table(f"text,{header}", lambda n, text, _: f'"{text}",{ticks(n, 5)}'))
    assert dataset.label_names == tuple(header.split(",")[:labels])


def with_cell(cell):
    return table("text,labels", lambda n, text, _: f'"{text}","{cell if n % 2 else "Login"}"')


@pytest.mark.parametrize(
    "name", ["Billing (fees, refunds)", "Billing [fees; tax (VAT, GST)]", "Billing（fees，tax）"]
)
@pytest.mark.parametrize("layout", ["{}, Login", "Login;{}", "[{}, Login]"])
def test_a_separator_inside_brackets_is_part_of_the_name(name, layout):
    content = with_cell(layout.format(name))
    dataset = read(content, test=content)
    assert dataset.label_names == (name, "Login")
    assert tags_of(dataset) == [[name, "Login"], ["Login"]] * 6


def test_a_model_that_learned_the_pieces_is_scored_on_them():
    content, pieces = with_cell("Billing (fees, tax), Login"), ("Billing (fees", "Login", "tax)")
    assert read_like(upload(content), read(content).reading, pieces).label_names == pieces
