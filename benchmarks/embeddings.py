"""`auto` with the English sentence encoder, with nothing cached but the model's files."""

from benchmarks.harness import f1_text, files, mlc_train
from mlc_core.features.embeddings import MODELS


def measure():
    for name in "banking", "goemotions":
        result = mlc_train(*files(name), "auto", f"[features]\nembeddings = '{MODELS['English']}'")
        yield {
            "data": name,
            "seconds": result["seconds"],
            "GiB": result["gib"],
            "F1": f1_text(result["test"]),
        }
