import pytest

from mlc_core.errors import WorkbenchError
from mlc_core.models.member_settings import member_names
from mlc_core.models.settings import PRESETS, Settings, preset


@pytest.mark.parametrize("settings", PRESETS.values(), ids=PRESETS)
def test_toml_round_trips(settings):
    settings = settings.changed({"decision": {"rule": None, "p": None}, "seed": 3})
    assert Settings.from_toml(settings.to_toml()) == settings


def test_a_short_file_changes_only_what_it_names():
    settings = Settings.from_toml("[dictionary]\nk = 50", "dictionary")
    assert (settings.dictionary.k, settings.dictionary.d) == (50, 3200)


def test_the_blend_is_the_papers_ten_members():
    assert member_names(preset("blend").members) == [
        *(f"logistic C={C}" for C in (2, 6, 10)),
        *(f"ridge α={alpha}" for alpha in (0.4, 0.8, 1.2)),
        *(f"neighbours k={k}" for k in (1, 2, 3, 50)),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[dictionary]\nk = 0", "dictionary.k"),
        ("[dictionary]\nepsilon = nan", "epsilon"),
        ("colour = 1", "no such setting"),
        ("members = 3\n[ridge]\nalpha = [1]", "members"),
        ("[decision]\nrule = '2'\np = 1.5", "between 0 and 1"),
        ("[ridge]\nalpha = [1, 1]", "twice"),
        ("method = 'magic'", "no method"),
        ("k = = 1", "not valid TOML"),
    ],
)
def test_impossible_values_are_refused_with_their_cause(text, cause):
    with pytest.raises(WorkbenchError, match=cause):
        Settings.from_toml(text)


def test_a_weight_for_the_baseline_alone_is_refused():
    weights = {"normalised baseline": 1}
    with pytest.raises(WorkbenchError, match="only for comparison"):
        preset("dictionary").changed({"combiner": "weights", "weights": weights})
    # A stored run may have it beside a member's.
    preset("dictionary").changed({"combiner": "weights", "weights": weights | {"dictionary": 1}})
