"""Sentence embeddings from an ONNX encoder (the `embeddings` extra)."""

import functools
import importlib.util
import os
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from mlc_core.data.dataset import fingerprint
from mlc_core.environment import chosen_home
from mlc_core.errors import WorkbenchError
from mlc_core.executor import CORES
from mlc_core.progress import SILENT, Progress

MODELS = {
    "English": "Xenova/all-MiniLM-L6-v2",
    "Multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
MAX_TOKENS = 256
TOKENS_A_BATCH = 2048
CACHE_BYTES = 1 << 30
# Below this, encoding again is as quick as keeping a file.
MIN_CACHED_TEXTS = 200


def available() -> bool:
    return all(map(importlib.util.find_spec, ("onnxruntime", "tokenizers", "huggingface_hub")))


def embed(texts: pa.LargeStringArray, model: str, progress: Progress = SILENT) -> np.ndarray:
    """Unit (texts, dimensions): the mean of the encoder's token vectors."""
    session, tokenizer, version = _load(model)
    cached = cache_folder() / f"{fingerprint(texts, version)}.npy"
    try:
        os.utime(cached)
        return np.load(cached)
    except OSError, ValueError, EOFError:
        vectors = _encode(session, tokenizer, texts.to_pylist(), progress)
    if len(texts) >= MIN_CACHED_TEXTS:
        _keep(cached, vectors)
    return vectors


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    home = chosen_home()
    return (home / "cache" if home else user_cache_path("multilabel-workbench")) / "embeddings"


def _keep(path: Path, vectors: np.ndarray) -> None:
    """Add to the cache and drop its least recently used files; a full disk only costs time."""
    partial = path.with_suffix(f".{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            np.save(file, vectors)
        partial.replace(path)
        used = 0
        for entry in sorted(path.parent.iterdir(), key=lambda entry: -entry.stat().st_mtime):
            if (used := used + entry.stat().st_size) > CACHE_BYTES:
                entry.unlink()
    except OSError:
        partial.unlink(missing_ok=True)


def _encode(session: Any, tokenizer: Any, texts: list[str], progress: Progress) -> np.ndarray:
    tokens = [encoding.ids for encoding in tokenizer.encode_batch(texts)]
    lengths = np.array([len(ids) for ids in tokens])
    wanted = {node.name for node in session.get_inputs()}
    vectors: dict[int, np.ndarray] = {}
    done = 0
    # Texts of one length go together: no padding to compute, or to sway the result.
    for length in np.unique(lengths):
        alike = np.flatnonzero(lengths == length)
        for rows in np.array_split(
            alike, min(len(alike), len(alike) * length // TOKENS_A_BATCH + 1)
        ):
            ids = np.array([tokens[row] for row in rows], np.int64)
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            output = session.run(None, {name: inputs[name] for name in wanted})[0]
            vectors.update(
                zip(rows, output.mean(axis=1) if output.ndim == 3 else output, strict=True)
            )
            done += ids.size
            progress.report(done / lengths.sum())
    matrix = np.array([vectors[row] for row in range(len(texts))], np.float32)
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), np.float32(1e-12))


@functools.lru_cache(maxsize=2)
def _load(model: str) -> tuple[Any, Any, str]:
    """The ONNX session, the tokenizer, and a text that changes when the model's file does."""
    if not available():
        raise WorkbenchError(
            "Sentence embeddings need an extra: install multilabel-workbench[embeddings]."
        )
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    network, vocabulary = (
        _find(model, "onnx/model.onnx", "model.onnx"),
        _find(model, "tokenizer.json"),
    )
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = CORES
    try:
        session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
        editable = Tokenizer.from_file(str(vocabulary))
        editable.padding, editable.truncation = None, Truncation(max_length=MAX_TOKENS)
        tokenizer = editable.compile()
    except Exception:  # Neither library has an error class of its own to catch.
        raise WorkbenchError(f"The files of the embedding model {model} cannot be read.") from None
    return session, tokenizer, f"{network.resolve()} {network.stat().st_mtime_ns}"


def _find(model: str, *names: str) -> Path:
    """The first of these files in a folder, else the first name from the hub or its cache."""
    if Path(model).is_dir():
        for name in names:
            if (Path(model) / name).is_file():
                return Path(model) / name
        raise WorkbenchError(f"The folder {model} has no {names[-1]}.")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        known = try_to_load_from_cache(model, names[0])
        return Path(known if isinstance(known, str) else hf_hub_download(model, names[0]))
    except Exception:  # Offline, unknown and malformed names all raise differently.
        raise WorkbenchError(
            f"The embedding model {model} is not a folder, and its {names[0]} could not be "
            "downloaded; check the name and the connection."
        ) from None
