"""Which format a file has, told by its first bytes."""

import re

from mlc_core.data.formats import libsvm, lines
from mlc_core.data.sources import File
from mlc_core.data.table import Request, name_key
from mlc_core.data.vocabulary import is_column_name
from mlc_core.errors import WorkbenchError

_SIGNATURES = {b"PK\3\4": "excel", b"\xd0\xcf\x11\xe0": "excel", b"PAR1": "parquet"}
_TABLE_SUFFIXES = ".csv", ".tsv", ".tab", ".psv"


def binary_format(file: File) -> str | None:
    return _SIGNATURES.get(file.head[:4])


def text_format(data: bytes, request: Request) -> str:
    """By content: the field's files are named .txt or .csv whatever they hold."""
    top = data[: 1 << 18].decode(errors="ignore")
    first = [line for line in top.split("\n", 200)[:200] if line.strip()] or [""]
    code = next((line.strip() for line in first if not line.lstrip().startswith("%")), "")
    if re.match(r"@(relation|attribute)\b", code, re.IGNORECASE) or request.suffix == ".arff":
        return "arff"
    if re.match(r"<(\?xml|!doctype|html|labels)", code, re.IGNORECASE):
        raise WorkbenchError(
            f"{request.name} is XML or a web page, not data; a Mulan XML file goes with --labels."
        )
    json_start = re.match(r'\s*(\{\s*["}]|\[\s*[\[{"\]])', top)
    if request.suffix in (".json", ".jsonl", ".ndjson") or (json_start and not _has_tabs(first)):
        return "json"
    heading = re.split(r"[,;\t|]", first[0])
    titled = len(heading) > 1 and sum(is_column_name(cell.strip('"')) for cell in heading[:99]) > 1
    labelled = "__label__" in top and any(map(lines.FASTTEXT_LABEL.search, first))
    if labelled and (not titled or "__label__" in first[0]):
        return "fasttext"
    if libsvm.looks_like_libsvm(first[:30]) or request.suffix in (".svm", ".libsvm"):
        return "libsvm"
    if sum(bool(re.match(lines.SIAM_LINE, line)) for line in first) > 0.8 * len(first):
        return "siam"
    return "lines" if not titled and _is_plain_text(first, heading, request) else "csv"


def _has_tabs(first: list[str]) -> bool:
    return all("\t" in line.strip() for line in first)


def _is_plain_text(first: list[str], heading: list[str], request: Request) -> bool:
    """Only where labels are not needed from this file can a comma be a mere comma."""
    training = request.training
    if not (training.text_columns if training else request.labels_apart):
        return False
    known = request.known_columns
    names = [cell.strip('" ') for line in first[:10] for cell in re.split(r"[,;\t|]", line)]
    if request.suffix in _TABLE_SUFFIXES or request.choices.separator or _has_tabs(first):
        return False
    if (
        len(known.intersection(map(name_key, names))) > 1
        or name_key(heading[0].strip('"')) in known
    ):
        return False
    tight = sum(bool(re.search(r"[,;|]\S", line)) for line in first) > 0.8 * len(first)
    return not tight and any(re.search(r"[^\W\d_]{2}", line) for line in first)
