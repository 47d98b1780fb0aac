"""Parquet files and pandas data frames."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlc_core.data import limits
from mlc_core.data.formats.values import table_of_values
from mlc_core.data.table import Request, Table, column_names
from mlc_core.errors import WorkbenchError


def read_parquet(data: bytes, request: Request) -> Table:
    import pyarrow.parquet

    name, batches, size = request.name, [], 0
    limit = limits.unpacked_limit(len(data))
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        facts = file.metadata
        limits.check_limit(name, facts.num_rows, limits.MAX_ROWS, "rows")
        limits.check_limit(name, facts.num_rows * facts.num_columns, limits.MAX_CELLS, "cells")
        declared = sum(facts.row_group(at).total_byte_size for at in range(facts.num_row_groups))
        limits.check_limit(name, declared, limit, "bytes when unpacked")
        # A value that is stored once and repeated only shows its size when it is read.
        for batch in file.iter_batches(int(np.clip(limit // max(declared, 1), 256, 8192))):
            batches.append(batch)
            limits.check_limit(name, size := size + batch.nbytes, limit, "bytes or more unpacked")
        whole = pa.Table.from_batches(batches, file.schema_arrow)
    except (pa.ArrowException, OSError) as error:
        raise WorkbenchError(f"{name} is not a whole Parquet file, so save it again.") from error
    indexes = (whole.schema.pandas_metadata or {}).get("index_columns", [])
    saved = tuple(index for index in indexes if isinstance(index, str))
    table = _table(name, whole.column_names, [column.combine_chunks() for column in whole.columns])
    table.found["id_columns"] = saved
    return table


def frame_table(frame: Any) -> Table:
    columns = []
    for _, series in frame.items():
        try:
            columns.append(pa.array(series, from_pandas=True))
        except pa.ArrowException, TypeError:
            columns.append(series.astype(object).where(series.notna(), None).tolist())
    return _table("The data frame", [str(name) for name in frame.columns], columns)


def _table(name: str, header: Sequence[str], columns: Sequence[Any]) -> Table:
    values = dict(zip(column_names(header), map(_values, columns), strict=True))
    return table_of_values(name, values, np.arange(len(columns[0]) if columns else 0) + 1, "row")


def _values(column: Any) -> Any:
    """Text, where Arrow can write the values; otherwise a list of them."""
    if isinstance(column, list):
        return column
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    try:
        return column.cast(pa.large_string()).fill_null("")
    except pa.ArrowException:
        return column.to_pylist()
