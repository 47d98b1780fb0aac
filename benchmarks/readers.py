"""The readers beside pandas, scikit-learn and liac-arff.

Each reading runs in a process of its own, after its imports, so that peak memory is its own.
"""

import bz2
import json
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil

IMDB = Path(__file__).parents[2] / "shared" / "data" / "meka" / "Imdb.arff.bz2"
MEGABYTES = 100


def _labels(random: np.random.Generator, joiner: str, prefix: str) -> str:
    chosen = np.unique(random.zipf(1.4, random.integers(1, 4)) % 100)
    return joiner.join(f"{prefix}{label}" for label in chosen)


def _text_row(random: np.random.Generator) -> str:
    words = [f"w{word:x}" for word in random.zipf(1.2, random.integers(20, 160)) % 50_000]
    return f'"{" ".join(words[:9])}, {" ".join(words[9:])}'


def _write(path: Path, kind: str, megabytes: float) -> None:
    """Seeded rows, drawn from a pool so that writing is quick; no two texts are the same."""
    random = np.random.default_rng(0)
    if kind == "text CSV":
        header = "id,text,labels\n"
        pool = [
            f'{{0}},{_text_row(random)} n{{0}}",{_labels(random, ";", "tag")}' for _ in range(5000)
        ]
    elif kind == "numeric CSV":
        header = ",".join(["id", *(f"f{at}" for at in range(100)), "labels\n"])
        rows = (",".join(map(str, random.normal(size=100).round(6))) for _ in range(5000))
        pool = [f"{{0}},{row},{_labels(random, ';', 'tag')}" for row in rows]
    else:
        header, pool = "", []
        for _ in range(5000):
            features = np.unique(random.zipf(1.1, 150) % 300_000 + 1)
            pairs = " ".join(f"{feature}:{random.random():.6f}" for feature in features)
            pool.append(f"{_labels(random, ',', '')} {pairs}")
    with path.open("w", encoding="utf-8") as file:
        size = file.write(header)
        for number, choice in enumerate(random.integers(len(pool), size=int(megabytes * 10_000))):
            size += file.write(pool[choice].format(number) + "\n")
            if size >= megabytes * 1e6:
                break


def _imdb_part(path: Path, share: float) -> None:
    header, _, rows = bz2.decompress(IMDB.read_bytes()).partition(b"@data\n")
    lines = rows.splitlines(keepends=True)
    path.write_bytes(bz2.compress(header + b"@data\n" + b"".join(lines[: int(share * len(lines))])))


def _reader(name: str) -> Callable[[str], object]:
    import pandas as pd

    if name == "pandas.read_csv":
        return pd.read_csv
    if name == "load_svmlight_file":
        from sklearn.datasets import load_svmlight_file

        return lambda path: load_svmlight_file(path, multilabel=True)
    if name == "liac-arff":
        import arff

        return lambda path: arff.load(bz2.open(path, "rt"), return_type=arff.COO)
    from mlc_core.data.read import read_dataset

    return read_dataset


def _time_here(name: str, path: str) -> dict[str, float]:
    read, process, done = _reader(name), psutil.Process(), threading.Event()
    before = peak = process.memory_info().rss

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.005):
            peak = max(peak, process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    start, cpu = time.perf_counter(), time.process_time()
    result = read(path)
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    peak = max(peak, process.memory_info().rss)
    done.set()
    del result
    return {"seconds": seconds, "cpu_seconds": cpu, "megabytes": (peak - before) / 1e6}


def _time(name: str, path: Path, repeats: int) -> dict[str, float]:
    command = [sys.executable, __file__, name, str(path)]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(repeats)]
    return min(runs, key=lambda run: run["seconds"])


def measure(repeats: int = 5) -> list[dict]:
    """One record for each file, from each reader's best time.

    `ratio` is our time over the peer's; `required` is its limit.

    The growth figures compare the file with a tenth of it, so linear growth is at most 10.
    """
    cases = [
        ("text CSV", "pandas.read_csv", 2.0, "a.csv"),
        ("numeric CSV", "pandas.read_csv", 2.0, "a.csv"),
        ("LIBSVM", "load_svmlight_file", 1.0, "a.txt"),
    ] + [("IMDB ARFF", "liac-arff", 1 / 3, "a.arff.bz2")] * IMDB.exists()
    results = []
    for kind, peer, required, name in cases:
        with tempfile.TemporaryDirectory() as folder:
            whole, tenth = Path(folder, name), Path(folder, f"tenth-{name}")
            if kind == "IMDB ARFF":
                whole = IMDB
                _imdb_part(tenth, 0.1)
            else:
                _write(whole, kind, MEGABYTES)
                _write(tenth, kind, MEGABYTES / 10)
            ours, theirs = _time("mlc", whole, repeats), _time(peer, whole, repeats)
            small = _time("mlc", tenth, repeats)
            results.append(
                {"file": kind, "file_megabytes": whole.stat().st_size / 1e6, **ours, "peer": peer}
                | {f"peer_{key}": value for key, value in theirs.items()}
                | {"ratio": ours["seconds"] / theirs["seconds"], "required": required}
                | {"time_growth": ours["seconds"] / small["seconds"]}
                | {"memory_growth": ours["megabytes"] / small["megabytes"]}
            )
    return results


if __name__ == "__main__":
    print(json.dumps(_time_here(*sys.argv[1:])))
