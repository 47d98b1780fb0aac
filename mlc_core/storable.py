"""Objects as JSON and arrays, and back, without pickle.

The name given to `storable` and the class's field names are part of the stored format.
"""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp
from pydantic import BaseModel

_CLASSES: dict[str, type] = {}
_NAMES: dict[type, str] = {}
# Marks a field that earlier files lack. At its default it is not stored, so digests stay equal.
ADDED = {"added": True}


def storable[T: type](name: str) -> Callable[[T], T]:
    """Allow a dataclass or pydantic model in stored files. No other class is ever built."""

    def register(cls: T) -> T:
        _CLASSES[name], _NAMES[cls] = cls, name
        return cls

    return register


def _stored_fields(value: Any) -> dict[str, Any]:
    stored = {}
    for field in dataclasses.fields(value):
        item = getattr(value, field.name)
        if field.metadata != ADDED or isinstance(item, np.ndarray) or item != field.default:
            stored[field.name] = item
    return stored


def text_buffers(texts: pa.LargeStringArray) -> tuple[np.ndarray, np.ndarray]:
    """Offsets (rows + 1,) into the UTF-8 bytes, and those bytes, without copying the text."""
    _, offsets, data = texts.buffers()
    if len(texts) == 0:
        return np.zeros(1, np.int64), np.zeros(0, np.uint8)
    bounds = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    text = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
    return bounds - bounds[0] if bounds[0] else bounds, text


def texts_from_buffers(offsets: np.ndarray, data: np.ndarray) -> pa.LargeStringArray:
    buffers = pa.py_buffer(np.ascontiguousarray(offsets, np.int64)), pa.py_buffer(data)
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, *buffers)


def flatten(root: Any) -> tuple[Any, dict[str, np.ndarray]]:
    """A JSON tree and the arrays that it names. A shared object is stored once."""
    arrays: dict[str, np.ndarray] = {}
    seen: dict[int, tuple[int, Any]] = {}

    def array(value: np.ndarray) -> str:
        arrays[name := str(len(arrays))] = value
        return name

    def describe(value: Any) -> dict[str, Any]:
        if isinstance(value, np.ndarray):
            return {"array": array(value)}
        if isinstance(value, sp.csr_array):
            parts = value.data, value.indices, value.indptr
            return {"sparse": [array(part) for part in parts], "shape": visit(value.shape)}
        if isinstance(value, pa.LargeStringArray):
            return {"texts": [array(part) for part in text_buffers(value)]}
        if isinstance(value, BaseModel):
            return {"class": _NAMES[type(value)], "json": value.model_dump(mode="json")}
        fields = {name: visit(item) for name, item in _stored_fields(value).items()}
        return {"class": _NAMES[type(value)], "fields": fields}

    def visit(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, tuple | list):
            return [visit(item) for item in value]
        if isinstance(value, dict):
            return {"mapping": {key: visit(item) for key, item in value.items()}}
        if id(value) in seen:
            return {"same": seen[id(value)][0]}
        # The value is kept so that its id cannot pass to a later temporary.
        seen[id(value)] = (number := len(seen)), value
        return {"id": number, **describe(value)}

    return visit(root), arrays


def rebuild(tree: Any, arrays: Mapping[str, np.ndarray], *, trusted: bool = False) -> Any:
    """Undo `flatten`; sequences come back as tuples.

    Unless `trusted`, every index is checked, since compiled kernels do not check bounds.
    A malformed tree raises KeyError, TypeError or ValueError.
    """
    built: dict[int, Any] = {}

    def build(node: dict[str, Any]) -> Any:
        if "array" in node:
            return np.asarray(arrays[node["array"]])
        if "sparse" in node:
            parts = tuple(np.asarray(arrays[name]) for name in node["sparse"])
            matrix = sp.csr_array(parts, shape=tuple(node["shape"]))
            matrix.check_format(full_check=not trusted)
            return matrix
        if "texts" in node:
            texts = texts_from_buffers(*(arrays[name] for name in node["texts"]))
            texts.validate(full=not trusted)
            return texts
        cls = _CLASSES[node["class"]]
        if issubclass(cls, BaseModel):
            return cls.model_validate(node["json"])
        return cls(**{name: visit(item) for name, item in node["fields"].items()})

    def visit(node: Any) -> Any:
        if isinstance(node, list):
            return tuple(visit(item) for item in node)
        if not isinstance(node, dict):
            return node
        if "mapping" in node:
            return {key: visit(item) for key, item in node["mapping"].items()}
        if "same" in node:
            return built[node["same"]]
        built[node["id"]] = value = build(node)
        return value

    return visit(tree)
