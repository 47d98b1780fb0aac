"""How a file was understood."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from mlc_core.errors import WorkbenchError
from mlc_core.storable import storable

FileFormat = Literal[
    "csv", "excel", "parquet", "json", "arff", "libsvm", "fasttext", "siam", "lines"
]
DOCUMENT_ROLES = "text_columns", "number_columns", "category_columns"
ROLES = "label_columns", *DOCUMENT_ROLES


def _choice(title: str, description: str, **bounds: Any) -> Any:
    return Field(None, title=title, description=description, **bounds)


@storable("reading")
class Reading(BaseModel):
    """The choices made for a training file; test and prediction files are read with them.

    Fields with a title are the user's to set, and are guessed where they are None.
    The others record what the training file held.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    archive_member: str | None = _choice("File in the archive", "Which file of a zip to read.")
    file_format: FileFormat | None = _choice("Format", "The kind of file; csv covers TSV too.")
    encoding: str | None = _choice("Encoding", "Such as utf-8 or windows-1252.")
    separator: str | None = _choice(
        "Column separator", "The character between columns, or tab, space or none."
    )
    sheet: str | None = _choice(
        "Sheet", "Which sheet of a workbook, or list of a JSON file, to read."
    )
    header_row: int | None = _choice(
        "Header row", "The row that names the columns, counted from 1; 0 if there is none.", ge=0
    )
    decimal_mark: Literal["point", "comma"] | None = _choice(
        "Decimal mark", "Whether one and a half is written 1.5 or 1,5."
    )
    text_columns: tuple[str, ...] | None = _choice(
        "Text columns", "The columns whose words make up a document."
    )
    number_columns: tuple[str, ...] | None = _choice(
        "Number columns", "The columns to use as numeric or yes/no features."
    )
    category_columns: tuple[str, ...] | None = _choice(
        "Category columns", "The columns whose every distinct value becomes a feature."
    )
    label_columns: tuple[str, ...] | None = _choice(
        "Label columns", "The column or columns that hold the labels."
    )
    label_count: int | None = _choice(
        "Number of label columns", "The first N columns are the labels; -N means the last N."
    )
    label_layout: Literal["names", "ticks"] | None = _choice(
        "Label layout",
        "names: the cells hold label names. ticks: each column is a label, marked 1, x or yes.",
    )
    label_separator: str | None = _choice(
        "Label separator", "The characters that join the labels in a cell, or space or none."
    )
    merge_rows: bool | None = _choice(
        "One row for each label", "Join the rows that repeat a document, and pool their labels."
    )
    blank_labels: Literal["none", "untagged", "tail"] | None = _choice(
        "Rows without labels",
        "none: no label applies. untagged: not tagged yet, so never trained on or scored. "
        "tail: only the rows after the last tagged one are not tagged yet.",
    )
    date_column: str | None = _choice(
        "Split by date", "Hold out the latest rows, by the dates in this column."
    )
    date_order: Literal["day-first", "month-first"] | None = _choice(
        "Date order", "Whether 01/02/2024 is in February (day-first) or January (month-first)."
    )
    group_column: str | None = _choice(
        "Keep groups together", "Rows with the same value in this column stay in one part."
    )

    corrected: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    id_columns: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    archive_members: tuple[str, ...] = ()
    categories: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    # Features that are only numbered: how many, the first one's number, and any left out.
    feature_count: int | None = None
    first_feature: int = 1
    dropped_features: tuple[int, ...] = ()
    names_of_numbers: dict[str, str] = Field(default_factory=dict)

    def columns_of(self, roles: Iterable[str] = DOCUMENT_ROLES) -> list[str]:
        """The columns that have these roles; by default those that a document is made of."""
        return [name for role in roles for name in getattr(self, role) or ()]

    def but(self, **changes: Any) -> Reading:
        return self.model_copy(update=changes)

    def correcting(self, **options: Any) -> Reading:
        """A checked copy with these options set as if by the user."""
        corrected = tuple(dict.fromkeys((*self.corrected, *options)))
        return Reading(**self.model_dump() | options | {"corrected": corrected})

    def corrections(self) -> dict[str, Any]:
        """The options that the user set: with the same files, they give this reading again."""
        return {name: getattr(self, name) for name in self.corrected}


OPTIONS = tuple(name for name, field in Reading.model_fields.items() if field.title)


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


class Question(WorkbenchError):
    """A refusal that one option settles; `{option}` in the sentence becomes its name.

    `reading` is what was known of the file by then, so that a page can offer the choices.
    """

    def __init__(self, sentence: str, option: str = "label_columns", **known: Any) -> None:
        super().__init__(sentence.replace("{option}", flag(option)))
        self.option = option
        self.reading = Reading(**known)
