"""A run as one HTML file that opens offline."""

from collections.abc import Iterable, Sequence
from html import escape

import numpy as np
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from mlc_core.data.summary import describe_reading
from mlc_core.data.wording import counted
from mlc_core.evaluation import curves, documents, glossary, selection
from mlc_core.evaluation.confusion import confusion
from mlc_core.evaluation.differences import described
from mlc_core.evaluation.labels import label_table
from mlc_core.evaluation.wording import describe_point, flattery, written_figures
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Part, Run
from mlc_core.plots import curves as curve_plots
from mlc_core.plots.dataset import label_counts_figure, labels_per_document_figure
from mlc_core.plots.labels import f1_against_support
from mlc_core.plots.style import METRIC_NAMES
from mlc_core.units import duration

CONTENTS_NOTICE = "The report quotes some of your documents, as typical errors."
SHOWN_CONFUSIONS, SHOWN_ERRORS = 10, 20

_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 68rem; margin: 2rem auto; padding: 0 1.5rem; overflow-wrap: break-word }
h1 { margin-bottom: 0 } h2 { margin-top: 2.5rem; border-bottom: 1px solid #ddd }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
th, td { padding: .25rem 1.4rem .25rem 0; text-align: left; vertical-align: top;
         border-bottom: 1px solid #eee; max-width: 32rem }
.numbers :is(th, td):not(:first-child) { text-align: right }
.mistakes { table-layout: fixed; width: 100% }
.mistakes th:first-child { width: 4rem } .mistakes th:nth-child(2) { width: 34% }
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(26rem, 1fr)); gap: 1rem }
.aside { color: #666 } tr, .plots > div { break-inside: avoid }
"""


def report_html(run: Run, point: OperatingPoint | None = None, name: str = "Run") -> str:
    """Users' text reaches the page only through `_tag` and `_table`, or a plot's own escaping."""
    point = run.checked(point or run.point)
    title = f"{name} on {run.dataset.name}"
    sections = {
        "Figures": _figures(run, point),
        "Data": _data(run),
        "Curves": _curves(run, point),
        "Labels": _labels(run, point),
        "Typical errors": _errors(run, point),
        "Settings": _settings(run, point),
    }
    body = "\n".join(_tag("h2", head) + "\n".join(parts) for head, parts in sections.items())
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
{_tag("title", title)}<style>{_STYLE}</style>
<script>{get_plotlyjs()}</script></head>
<body>{_tag("h1", title)}
{_aside(f"A report from Multilabel Workbench. Trained in {duration(run.seconds)}.")}
{body}
</body></html>"""


def _figures(run: Run, point: OperatingPoint) -> list[str]:
    parts: list[Part] = ["validation", "test"] if len(run.split.test) else ["validation"]
    figures = {part: run.figures(part, point) for part in parts}
    columns = [written_figures(at) for at in figures.values()]
    rows = [[title, *(column[title] for column in columns)] for title in columns[0]]
    absent = (at["labels_without_positives"] for at in figures.values())
    rows.append(["Labels with no row (0 in the macro figures)", *map(str, absent)])
    heads = (f"{part.capitalize()}, {counted(len(run.rows(part)), 'row')}" for part in parts)
    return [
        _tag("p", f"The operating point: {describe_point(point)}"),
        _aside(glossary.OPERATING_POINT),
        _table(["", *heads], rows, kind="numbers"),
        _aside(" ".join([glossary.MEASURES["f1"], *glossary.AVERAGES.values()])),
        _aside(
            "Choices were made on the validation rows. The curves, labels and errors are theirs. "
            + (flattery(point) or "")
        ),
    ]


def _data(run: Run) -> list[str]:
    dataset = run.dataset
    sizes = {
        "to learn from": len(run.split.learning),
        "to test on": len(run.split.test),
        "not tagged yet": int((~dataset.tagged).sum()),
    }
    parts = ", ".join(f"{count:,} {part}" for part, count in sizes.items() if count)
    facts = {
        "Documents": f"{len(dataset):,}: {parts}",
        "Different labels": f"{len(run.label_names):,}",
    }
    return [
        _table([], (facts | describe_reading(dataset.reading)).items()),
        *map(_aside, dataset.notes),
        _plots(label_counts_figure(dataset), labels_per_document_figure(dataset)),
    ]


def _curves(run: Run, point: OperatingPoint) -> list[str]:
    curve, margins = curves.p_curve(run, point), curves.p_margins(run, point, "micro")
    by_rule = curves.rule_curves(run, point)
    # Top-k's p is a count, and has no place on the others' axis.
    del by_rule["top_k"]
    figures = [
        curve_plots.against_p(curve, "micro", point.rule, point.p, margins),
        curve_plots.precision_recall(curve, "micro", point.rule, point.p, margins),
        curve_plots.rules_against_p(by_rule, "micro", point.rule, point.p),
    ]
    if curves.tunable_penalties(run, point):
        path = curves.penalty_curve(run, point)
        figures.append(curve_plots.against_penalty(path, "micro", point.penalty))
    figures.append(curve_plots.over_folds(curves.fold_curve(run, point), "micro"))
    return [_aside("Rings mark the operating point; bands show bootstrap noise."), _plots(*figures)]


def _labels(run: Run, point: OperatingPoint) -> list[str]:
    table = label_table(run, point)
    shares = METRIC_NAMES | {"average_precision": "Average precision"}
    rows = [
        [
            run.label_names[label],
            *(f"{table[count][label]:,}" for count in ("support", "missed", "extra")),
            *(_share(table[key][label]) if table["support"][label] else "–" for key in shares),
        ]
        for label in np.argsort(-table["support"], kind="stable")
    ]
    return [
        _plots(f1_against_support(table, run.label_names)),
        _aside(glossary.SUPPORT),
        _table(["Label", "Support", "Missed", "Extra", *shares.values()], rows, kind="numbers"),
    ]


def _errors(run: Run, point: OperatingPoint) -> list[str]:
    worst = selection.select(run, point, selection.Filter(error="any", order="worst"))
    if not len(worst):
        return [_tag("p", "Every validation document got exactly its labels.")]
    parts, names = [], run.label_names
    if pairs := confusion(run, point).pairs(SHOWN_CONFUSIONS):
        rows = [(names[missed], names[given], count) for missed, given, count in pairs]
        parts += [
            _tag("h3", "The commonest confusions"),
            _table(["Missed label", "Given instead", "Documents"], rows),
        ]
    shown, kinds = worst[:SHOWN_ERRORS], ("right", "missed", "extra")
    outcomes = documents.outcomes_by_name(run, shown, documents.predict_rows(run, point, shown)[0])
    mistakes = [
        (row + 1, text, *("; ".join(outcome[kind]) for kind in kinds))
        for row, text, outcome in zip(
            shown, documents.previews(run.dataset, shown), outcomes, strict=True
        )
    ]
    return [
        *parts,
        _tag("h3", "The most confident mistakes"),
        _aside(f"Of {counted(len(worst), 'document')} with a mistake. Some may be wrongly tagged."),
        _table(["No.", "Document", *map(str.capitalize, kinds)], mistakes, "mistakes"),
    ]


def _settings(run: Run, point: OperatingPoint) -> list[str]:
    by_hand = point.combiner == "weights"
    members = (f"{name} × {point.weights[name]:g}" if by_hand else name for name in point.members)
    tuned = {
        "members in use": ", ".join(members),
        "combiner in use": glossary.CHOICE_NAMES[point.combiner],
    }
    tuned |= {f"threshold for {name}": f"{value:g}" for name, value in point.thresholds.items()}
    return [
        _table(["As tuned", ""], tuned.items()),
        _table(["As trained", ""], described(run.resolved).items()),
        *(_tag("p", glossary.explained(note)) for note in run.notes),
        f"<details><summary>As a settings file</summary>{_tag('pre', run.settings.to_toml())}"
        "</details>",
    ]


def _share(value: float) -> str:
    return f"{value:.1%}"


def _tag(name: str, text: object) -> str:
    return f"<{name}>{escape(str(text))}</{name}>"


def _aside(text: str) -> str:
    return f'<div class="aside">{_tag("p", text)}</div>'


def _table(head: Sequence[str], rows: Iterable[Iterable[object]], kind: str = "") -> str:
    lines = ["".join(_tag("th", cell) for cell in head)] if head else []
    lines += ["".join(_tag("td", cell) for cell in row) for row in rows]
    cells = "\n".join(f"<tr>{line}</tr>" for line in lines)
    return f'<table class="{kind}">{cells}</table>'


def _plots(*figures: go.Figure) -> str:
    config = {"displayModeBar": False, "responsive": True}
    drawn = (f.to_html(config, include_plotlyjs=False, full_html=False) for f in figures)
    return f'<div class="plots">{"".join(drawn)}</div>'
