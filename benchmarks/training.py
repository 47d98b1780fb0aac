"""Each method beside its baseline, back to back. Ratios compare the two commands' `seconds`."""

from benchmarks.harness import baseline, f1_text, files, load, mlc_train
from mlc_core import Settings, train
from mlc_core.models.estimate import estimate
from mlc_core.models.warm_up import warm_up

ONE_PENALTY = "[dictionary]\npenalty = 0.0625"
BLEND, AUTO = ("blend", "blend", ""), ("auto", "auto", "")
DICTIONARY = [
    ("dictionary, one λ", "dictionary", ONE_PENALTY),
    ("dictionary, λ search", "dictionary", ""),
]
CASES = [
    ("banking", ["sklearn-blend"], [BLEND, AUTO]),
    ("reuters", ["sklearn-blend", "libmultilabel"], [BLEND, AUTO]),
    ("goemotions", ["sklearn-blend", "libmultilabel"], [BLEND, AUTO]),
    ("cooking", ["sklearn-blend", "libmultilabel"], [BLEND, AUTO]),
    ("reuters", ["sklearn-dictionary"], DICTIONARY),
]


def measure():
    warm_up()
    for name, peer_names, ours in CASES:
        peers = {peer: baseline(peer, *files(name)) for peer in peer_names}
        for peer, result in peers.items():
            yield _row(name, peer, result, result)
        dataset = load(name)
        for title, method, toml in ours:
            result, settings = (
                mlc_train(*files(name), method, toml),
                Settings.from_toml(toml, method),
            )
            ratios = ", ".join(
                f"{peer['seconds'] / result['seconds']:.1f}" for peer in peers.values()
            )
            expected = estimate(dataset, settings)
            estimated = f"{expected.seconds:.1f} s, {expected.bytes / 2**30:.2f} GiB"
            yield _row(
                name,
                title,
                result,
                result["test"],
                ratios,
                train(dataset, settings).seconds,
                estimated,
            )


def _row(data, work, result, figures, ratios="", from_python="", estimated=""):
    return {
        "data": data,
        "work": work,
        "seconds": result["seconds"],
        "times as fast": ratios,
        "whole command": result["wall"],
        "Python, warm": from_python,
        "GiB": result["gib"],
        "estimate": estimated,
        "F1": f1_text(figures),
    }
