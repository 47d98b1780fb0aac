from mlc_core.evaluation import differences
from mlc_core.models.settings import preset


def test_summaries_name_only_what_sets_a_run_apart():
    base = preset("dictionary").changed({"seed": 3})
    runs = [base, *(base.changed({"dictionary": {"k": k, "contrast": False}}) for k in (10, 20))]
    assert differences.summaries(runs) == [
        "",
        "k = 10; contrast normalisation = off",
        "k = 20; contrast normalisation = off",
    ]
    assert differences.summaries([base]) == ["seed = 3"]


def test_an_added_member_is_named_without_its_defaults():
    more = preset("blend").changed({"svm": {"view": "ngrams"}})
    wanted = "members = logistic, ridge, neighbours, svm (ngrams)"
    assert differences.summaries([preset("blend"), more]) == ["", wanted]


def test_two_runs_differences():
    other = preset("blend").changed({"ridge": {"alpha": [2]}})
    assert differences.between(preset("blend"), other) == [("ridge α", "0.4, 0.8, 1.2", "2")]


def test_row_sets_follow_the_data_the_seed_and_the_split():
    blend = preset("blend")
    folded = blend.changed({"split": {"folds": 3}})
    runs = [
        ("a", blend),
        ("a", blend.changed({"ridge": {"alpha": [2]}, "split": {"training_share": 0.5}})),
        ("b", blend),
        ("a", blend.changed({"seed": 1})),
        ("a", folded),
        ("a", folded.changed({"split": {"training_share": 0.5}})),
    ]
    assert differences.row_sets(runs) == [1, 1, 2, 3, 4, 5]
