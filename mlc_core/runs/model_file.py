"""A model as one file: a zip of JSON and .npy arrays, so that opening it can run no code."""

# Keeps `inspect.signature` working on public functions that name the unimported `Model`.
from __future__ import annotations

import importlib
import io
import json
import os
import zipfile
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np
import psutil

from mlc_core.errors import WorkbenchError
from mlc_core.runs import files
from mlc_core.storable import flatten, rebuild

if TYPE_CHECKING:
    from mlc_core.models.model import Model

CONTENTS_NOTICE = (
    "The model file holds the vocabulary of your documents and, with nearest neighbours, "
    "the training documents' vectors. Share it only as you would the data."
)
MAX_JSON_BYTES = 256 * 2**20
# Arrays are stored unpacked, so only a crafted archive swells more than this.
MAX_SWELLING = 20
_SMALL_BYTES = 32 * 2**20
_INDEX = "model.json"
_SUBJECT = "The model file"

PathOrFile = str | os.PathLike[str] | IO[bytes]


def save_model(model: Model, target: PathOrFile) -> None:
    """A file at a path is replaced only once the new one is whole."""
    if isinstance(target, str | os.PathLike):
        with files.atomic(Path(target)) as partial, partial.open("wb") as stream:
            save_model(model, stream)
        return
    tree, arrays = flatten(model)
    with zipfile.ZipFile(target, "w") as archive:
        index = json.dumps({"format": files.FORMAT, "model": tree})
        archive.writestr(zipfile.ZipInfo(_INDEX), index, zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            with archive.open(f"arrays/{name}.npy", "w", force_zip64=True) as entry:
                np.lib.format.write_array(entry, array, allow_pickle=False)


def model_bytes(model: Model) -> bytes:
    """The file's contents, for a download."""
    save_model(model, buffer := io.BytesIO())
    return buffer.getvalue()


def load_model(source: PathOrFile) -> Model:
    """Open a model from anyone; it is checked throughout. Pages use `state.open_model`."""
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as stream:
                return load_model(stream)
        except OSError as error:
            raise WorkbenchError(f"{source} cannot be opened: {error.strerror}.") from None
    importlib.import_module("mlc_core.models.pipeline")  # Registers the stored classes.
    from mlc_core.models.model import Model

    packed = source.seek(0, os.SEEK_END)
    source.seek(0)
    not_a_model = WorkbenchError("That is not a model file saved by Multilabel Workbench.")
    if source.read(2) != b"PK":
        raise not_a_model
    with files.refusing_damage(_SUBJECT), zipfile.ZipFile(source) as archive:
        if _INDEX not in archive.namelist():
            raise not_a_model
        _refuse_if_too_large(archive, packed)
        index = files.checked_format(json.loads(archive.read(_INDEX)), _SUBJECT)
        arrays = {
            Path(name).stem: _read_array(archive, name)
            for name in set(archive.namelist())
            if name.startswith("arrays/") and name.endswith(".npy")
        }
        try:
            model = rebuild(index["model"], arrays)
        except WorkbenchError as error:
            raise ValueError("a part is not valid") from error
        if not isinstance(model, Model):
            raise not_a_model
        model.check()
    return model


def _refuse_if_too_large(archive: zipfile.ZipFile, packed: int) -> None:
    entries = archive.infolist()
    # The other methods unpack without bound, whatever size an entry declares.
    if {entry.compress_type for entry in entries} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise ValueError("unknown compression")
    unpacked = sum(entry.file_size for entry in entries)
    if (
        unpacked > max(MAX_SWELLING * packed, _SMALL_BYTES)
        or archive.getinfo(_INDEX).file_size > MAX_JSON_BYTES
    ):
        raise WorkbenchError(f"{_SUBJECT} unpacks to far more than a real one of its size could.")
    if unpacked > psutil.virtual_memory().available:
        raise WorkbenchError(f"{_SUBJECT} is too large for this computer's free memory.")


def _read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(name) as entry:
        array = np.lib.format.read_array(entry, allow_pickle=False)
        # Reading to the end is what makes zipfile compare the checksum.
        if entry.read(1) or array.dtype.kind not in "biuf" or not array.dtype.isnative:
            raise ValueError(f"{name} is not an array of numbers")
    return array
