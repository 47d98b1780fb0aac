"""The largest input that is read. Anything larger is refused before it can fill the memory."""

from mlc_core.errors import WorkbenchError

MEGABYTE = 1 << 20
MAX_FILE_BYTES = 2048 * MEGABYTE
# Any archive may unpack to ALWAYS_UNPACKED; a larger one, to MAX_PACKING times its own size.
ALWAYS_UNPACKED = 256 * MEGABYTE
MAX_PACKING = 200
MAX_ROWS = 20_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 200_000_000
MAX_SHEET_CELLS = 30_000_000
MAX_FEATURES = 10_000_000
MAX_LABELS = 50_000
MAX_CATEGORIES = 1_000
MAX_JSON_DEPTH = 50


def unpacked_limit(packed_bytes: int) -> int:
    return min(MAX_FILE_BYTES, max(ALWAYS_UNPACKED, MAX_PACKING * packed_bytes))


def check_limit(file: str, count: int, limit: int, things: str) -> None:
    if count > limit:
        raise WorkbenchError(
            f"{file} has {count:,} {things} and the limit is {limit:,}, so use a part of it."
        )
