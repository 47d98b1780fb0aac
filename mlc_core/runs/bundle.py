"""A storable object as a folder: its JSON tree, and one memory-mapped file of its arrays."""

import json
import math
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from mlc_core.executor import in_threads
from mlc_core.runs.files import atomic, read_record, refusing_damage, write_record
from mlc_core.storable import flatten, rebuild

_ALIGNMENT = 64
# Only the start of a larger array is checksummed, so that a huge run still opens at once.
_CHECKED_BYTES = 32 * 2**20


def write_bundle(
    folder: Path, value: Any, about: dict[str, Any], make_room: Callable[[int], None]
) -> None:
    """`about` can be read without the rest; `make_room` is told the size, and may refuse."""
    tree, arrays = flatten(value)
    text = json.dumps(tree).encode()
    make_room(len(text) + sum(array.nbytes for array in arrays.values()))
    with atomic(folder) as partial:
        partial.mkdir()
        places = {}
        with (partial / "arrays.bin").open("wb") as stream:
            for name, array in arrays.items():
                # Padding comes first, since an empty file cannot be mapped.
                stream.write(bytes(_ALIGNMENT - stream.tell() % _ALIGNMENT))
                order = "F" if array.flags.f_contiguous and not array.flags.c_contiguous else "C"
                raw = (array.T if order == "F" else array).ravel().view(np.uint8)
                places[name] = array.dtype.str, array.shape, order, stream.tell(), _checksum(raw)
                stream.write(raw.data)
            stream.write(bytes(1))
        (partial / "tree.json").write_bytes(text)
        write_record(partial / "index.json", {"arrays": places, "tree": zlib.crc32(text)})
        write_record(partial / "about.json", about)


def read_bundle(folder: Path, subject: str) -> Any:
    index = read_record(folder / "index.json", subject)
    with refusing_damage(subject):
        # Copy-on-write, because Numba compiles apart for read-only arrays.
        mapped = np.memmap(folder / "arrays.bin", np.uint8, mode="c").data

        def array(place: list) -> np.ndarray:
            dtype, shape, order, start, checksum = place
            # Not a view of one large array, since SciPy copies those.
            values = np.frombuffer(mapped, dtype, math.prod(shape), start)
            if _checksum(values.view(np.uint8)) != checksum:
                raise ValueError("an array has changed")
            return values.reshape(shape, order=order)

        places = index["arrays"]
        arrays = dict(zip(places, in_threads(array, places.values()), strict=True))
        text = (folder / "tree.json").read_bytes()
        if zlib.crc32(text) != index["tree"]:
            raise ValueError("the tree has changed")
        return rebuild(json.loads(text), arrays, trusted=True)


def _checksum(raw: np.ndarray) -> int:
    return zlib.crc32(raw[:_CHECKED_BYTES].data)
