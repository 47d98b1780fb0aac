"""Which corrections to a reading make sense, alone and together."""

import re
from collections.abc import Mapping
from typing import Any

from mlc_core.data.reading import OPTIONS, ROLES, Reading, flag

# Each decides what those after it mean.
FILE_OPTIONS = "archive_member", "file_format", "sheet", "encoding", "separator", "header_row"
_LABEL_OPTIONS = "label_columns", "label_count", "label_layout", "label_separator"


def with_correction(corrections: Mapping[str, Any], option: str, value: Any) -> dict[str, Any]:
    """Set one option, and take back the corrections that it would contradict."""
    kept = dict(corrections)
    if option in FILE_OPTIONS:
        earlier = FILE_OPTIONS[: FILE_OPTIONS.index(option)]
        kept = {name: kept[name] for name in kept if name in earlier}
    if option in ("label_columns", "label_count"):
        kept = {name: kept[name] for name in kept if name not in _LABEL_OPTIONS}
    if option in ROLES:
        for role in set(ROLES) & set(kept):
            kept[role] = [column for column in kept[role] if column not in value]
    return kept | {option: value}


def options_that_apply(reading: Reading) -> list[str]:
    kind = reading.file_format
    is_table = bool(reading.columns) and reading.feature_count is None
    applies = {
        **dict.fromkeys(ROLES, is_table),
        "label_count": kind == "arff",
        "label_layout": is_table and kind != "arff",
        "label_separator": reading.label_layout != "ticks" and bool(reading.columns),
        "merge_rows": is_table and reading.label_layout == "names",
        "date_column": is_table,
        "date_order": bool(reading.date_column),
        "group_column": is_table,
        "archive_member": len(reading.archive_members) > 1,
        "file_format": True,
        "sheet": bool(reading.sheets),
        "encoding": kind not in ("excel", "parquet"),
        "separator": kind in ("csv", None),
        "header_row": kind in ("csv", "excel", None),
        "decimal_mark": bool(reading.number_columns) and kind != "arff",
    }
    return [option for option, shown in applies.items() if shown]


def with_titles(sentence: str, files: Mapping[str, str]) -> str:
    """With titles in place of the command line's options; `files` has those of the files."""
    titles = {flag(option): Reading.model_fields[option].title for option in OPTIONS}
    titles |= {flag(role): title for role, title in files.items()}
    text = re.sub(r" \(see --[\w-]+\)", "", sentence)
    return re.sub(r"--[\w-]+", lambda m: f"“{titles[m[0]]}”" if m[0] in titles else m[0], text)
