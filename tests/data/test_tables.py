"""The same six documents, saved in many ways."""

import bz2
import gzip
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

from mlc_core.data.export import write_table
from mlc_core.data.reading import Question
from tests.data.files import CLEAN, TAGS, TEXTS, assert_features, read, table, tags_of, texts_of

NAMES = ["billing", "damage", "late"]
FRAME = pd.DataFrame({"text": TEXTS, "tags": TAGS}, index=[40, 12, 7, 99, 3, 5])
RECORDS = FRAME.to_dict("records")


def ticks(on, off):
    def row(n, text, tags):
        return f'{n},"{text}",' + ",".join(on if name in tags else off for name in NAMES)

    return table("no,comment," + ",".join(NAMES), row)


def long_form(header, row):
    lines = [row(n, t, tag) for n, t in enumerate(TEXTS) for tag in TAGS[n] or [""]]
    return "\n".join([header, *lines])


def zipped(**members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return stream.getvalue()


def workbook(**sheets):
    with pd.ExcelWriter(stream := io.BytesIO(), engine="xlsxwriter") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
    return stream.getvalue()


def two(tags):
    return ",".join([*tags, "", ""][:2])


SAME = {
    "clean.csv": CLEAN,
    **{
        f"{code}.csv": CLEAN.encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")
    },
    "mac-roman.csv": CLEAN.replace("\n", "\r").encode("mac-roman"),
    "mac.csv": CLEAN.replace("\n", "\r"),
    "title.csv": "Tickets, by week\nExported by:,Ann\n\n" + CLEAN + ",,\n\n",
    "told.csv": "sep=,\n" + CLEAN,
    "twice.csv": CLEAN.replace("\n4,", "\nid,text,labels\n4,"),
    "spaces.csv": table("id , text , labels", lambda n, t, g: f'{n} , "{t}" , {" ; ".join(g)} '),
    "bars.txt": table("text|labels", lambda n, t, g: f"{t}|{','.join(g)}"),
    "bare.tsv": table(None, lambda n, t, g: f"{t}\t{','.join(g)}"),
    "bare-labels-first.tsv": table(None, lambda n, t, g: f"{'|'.join(g)}\t{t}"),
    "bare-id.csv": table(None, lambda n, t, g: f'A-{n}7,"{t}",{";".join(g)}'),
    "bare-ragged.csv": table(None, lambda n, t, g: ",".join([f'"{t}"', *g])),
    "overflow.csv": table("text,tags", lambda n, t, g: ",".join([f'"{t}"', *g])),
    "spill.csv": table("text,Tags,", lambda n, t, g: f'"{t}",{two(g)}'),
    "r.csv": table("text,tags", lambda n, t, g: f'"{n}","{t}","{";".join(g)}"'),
    "german.csv": table("Nr.;Anliegen;Sachgebiete", lambda n, t, g: f"{n};{t};{', '.join(g)}"),
    "finnish.csv": table("rivi,viesti,aiheet", lambda n, t, g: f'{n},"{t}",{"|".join(g)}'),
    "chinese.csv": table("编号,内容,标签", lambda n, t, g: f'{n},"{t}",{"、".join(g)}'),
    "ordinals.csv": table("body,First topic,Second topic", lambda n, t, g: f'"{t}",{two(g)}'),
    "same-header.csv": table("body,Tag,Tag", lambda n, t, g: f'"{t}",{two(g)}'),
    "unknown-pair.csv": table("viesti,aihe 1,aihe 2", lambda n, t, g: f'"{t}",{two(g)}'),
    "mixed-joins.csv": CLEAN.replace("damage;late", '"damage, late"'),
    "line-breaks.csv": table("text,tags", lambda n, t, g: f'"{t}","{chr(10).join(g)}"'),
    "metadata.csv": table(
        "Ticket No,Created,Agent,Urgent,Message,Categories,Tag count",
        lambda n, t, g: (
            f"{n * 37 % 11 + 900},0{n}/03/2024,{['Ann Lee', 'Bo Chan'][n % 2]},"
            f'{["yes", "no"][n % 2]},"{t}",{";".join(g)},{len(g)}'
        ),
    ),
    "one-hot-too.csv": table(
        "text,labels,billing,damage,late",
        lambda n, t, g: f'"{t}",{";".join(g)},' + ",".join(str(int(x in g)) for x in NAMES),
    ),
    **{
        f"ticks-{on}{off}.csv": ticks(on, off)
        for on, off in [
            ("1", "0"),
            ("+1", "-1"),
            ("TRUE", "FALSE"),
            ("Yes", "no"),
            ("X", ""),
            ("1.0", ""),
        ]
    },
    "long.csv": long_form("doc,text,tag", lambda n, t, g: f'{n + 500},"{t}",{g}'),
    "long-no-id.csv": long_form("text,category", lambda n, t, g: f'"{t}",{g}'),
    "merged-cells.csv": long_form(
        "doc,text,tag", lambda n, t, g: f'{n},"{t}",{g}' if g in ("", *TAGS[n][:1]) else f",,{g}"
    ),
    "index.csv": FRAME.to_csv(),
    "numpy.csv": table("text,tags", lambda n, t, g: f'"{t}",{np.array(g)}'),
    "tuples.csv": table("text,tags", lambda n, t, g: f'"{t}","{tuple(g)}"'),
    "postgres.csv": table("text,tags", lambda n, t, g: f'"{t}","{{{",".join(g)}}}"'),
    "frame.parquet": FRAME.to_parquet(),
    **{
        f"{o}.json": FRAME.to_json(orient=o)
        for o in ("records", "columns", "index", "split", "table")
    },
    "lists.json": json.dumps({"text": TEXTS, "labels": TAGS}),
    "pairs.json": json.dumps(list(zip(TEXTS, TAGS, strict=True))),
    "wrapped.json": json.dumps({"version": 2, "items": RECORDS}, indent=1),
    "array.jsonl": json.dumps(RECORDS),
    "spacy.jsonl": "\n".join(
        json.dumps({"text": t, "cats": {name: float(name in g) for name in NAMES}})
        for t, g in zip(TEXTS, TAGS, strict=True)
    ),
    "studio.json": json.dumps(
        [
            {
                "id": 9 * n,
                "data": {"text": t},
                "annotations": [{"id": 4, "result": [{"value": {"choices": TAGS[n]}}]}],
            }
            for n, t in enumerate(TEXTS)
        ]
    ),
    "sheet.xlsx": write_table({"Text": TEXTS, "Tags": [", ".join(g) for g in TAGS]}, "xlsx"),
    "cover.xlsx": workbook(About=pd.DataFrame({"Notes": ["See the next sheet"]}), Data=FRAME),
    "a.csv.gz": gzip.compress(CLEAN.encode()),
    "a.bz2": bz2.compress(CLEAN.encode("cp1252")),
    "a.zip": zipped(README_txt="About", data_csv=CLEAN),
    "book.zip": zipped(data_xlsx=workbook(Data=FRAME)),
    "frame.parquet.gz": gzip.compress(FRAME.to_parquet()),
}


@pytest.mark.parametrize("name", SAME)
def test_reads_like_the_clean_file(name):
    dataset = read(SAME[name], name)
    assert texts_of(dataset) == TEXTS
    assert tags_of(dataset) == TAGS
    assert dataset.documents.features is None
    assert dataset.tagged.all()


@pytest.mark.parametrize(
    "code, text",
    [
        ("cp1252", "It cost £5 – that’s too much"),
        ("cp1252", "Die Tür ist beschädigt"),
        ("cp1252", "Charged twice at the café"),
        ("utf-8", "Charged twice at the café"),
        ("cp1251", "Посылка пришла с опозданием на две недели"),
        ("cp932", "荷物がまだ届いていません。確認してください。"),
        ("gb18030", "我的包裹还没有到，请帮我查一下物流信息。"),
    ],
)
@pytest.mark.parametrize("above", [1, 9000])
def test_the_encoding_shows_wherever_its_first_sign_is(code, text, above):
    rows = "".join(f"a plain message number {n},a\n" for n in range(above))
    assert texts_of(read(f"text,labels\n{rows}{text},b\n".encode(code)))[-1] == text


def test_quotes_in_a_tsv_without_quoting_are_text():
    texts = [
        '"Great" said no one ever',
        '"It starts with a quote',
        "plain words here",
        'it ends with one"',
    ]
    dataset = read("text\tlabels\n" + "".join(f"{text}\ta\n" for text in texts), "file.tsv")
    assert texts_of(dataset) == texts


def test_a_huge_cell_with_quotes_and_line_breaks():
    huge = 'He said "no", twice.\n' * 300_000 + "End"
    content = pd.DataFrame({"text": [huge, *TEXTS], "labels": "a"}).to_csv(index=False)
    assert texts_of(read(content)) == [huge, *TEXTS]


def test_several_text_columns_are_joined():
    dataset = read("title,body,tags\nLate box,It came a week late,late\nBill,,billing\n")
    assert texts_of(dataset) == ["Late box It came a week late", "Bill"]


def test_spellings_merge_and_say_so():
    dataset = read("text,labels\nfirst one,Billing\nsecond one,billing \nthird one,billing\n")
    assert dataset.label_names == ("billing",)
    assert "“Billing” into “billing”" in dataset.notes[0]


@pytest.mark.parametrize(
    "cells, options, expected",
    [
        (["3 12", "12", "007"], {}, [["12", "3"], ["12"], ["007"]]),
        (["red car", "car"], {}, [["red car"], ["car"]]),
        (["red car", "car"], {"label_separator": "space"}, [["car", "red"], ["car"]]),
        (['"Food, drink;Travel"', "Travel"], {}, [["Food, drink", "Travel"], ["Travel"]]),
        (['"1,2"', "2", '"2,10"'], {}, [["1", "2"], ["2"], ["10", "2"]]),
        (["3.0", "4.0"], {}, [["3"], ["4"]]),
        (['"[0, 1, 1]"', '"[1, 0, 0]"'], {}, [["2", "3"], ["1"]]),
        (["NA", "null", "None"], {}, [["NA"], ["null"], ["None"]]),
    ],
)
def test_label_cells(cells, options, expected):
    rows = "".join(f"message number {n} here,{cell}\n" for n, cell in enumerate(cells))
    assert tags_of(read("text,labels\n" + rows, **options)) == expected


def test_many_classes_in_one_unnamed_column():
    rows = [f"{n},a few words about thing {n},kind {n % 150}" for n in range(600)]
    dataset = read("\n".join(["rivi,viesti,laji", *rows]))
    assert (len(dataset), len(dataset.label_names), dataset.documents.features) == (600, 150, None)


def test_short_product_names_are_still_documents():
    dataset = read(
        "product,departments\nKettle,home;kitchen\nTent,outdoor\nPan,kitchen\nRug,home\n"
    )
    assert texts_of(dataset) == ["Kettle", "Tent", "Pan", "Rug"]


def test_text_numbers_and_categories_together():
    dataset = read(
        "user_id;review;price;colour;tags\n"
        "7;It boils fast and looks good;1.234,50;red;a\n"
        "7;It leaks all over the place;n/a;Blue;b\n"
        "9;It does what it should;-0,5;blue;a|b\n"
    )
    assert dataset.documents.feature_names == ("price", "colour=Blue", "colour=red")
    assert_features(dataset, [[1234.5, 0, 1], [np.nan, 1, 0], [-0.5, 1, 0]])
    assert len(texts_of(dataset)) == 3


@pytest.mark.parametrize(
    "header, features, labels",
    [
        ("id,height,weight,smoker,flu,cold", ("height", "weight", "smoker"), ("flu", "cold")),
        (
            "id,height,weight,smoker,Class1,Class2",
            ("height", "weight", "smoker"),
            ("Class1", "Class2"),
        ),
    ],
)
def test_numeric_tables_with_a_column_for_each_label(header, features, labels):
    rows = [
        f"{n},{n * 1.5},{70 - n % 4},{['yes', 'no'][n % 2]},{n % 2},{int(n % 3 == 0)}"
        for n in range(9)
    ]
    dataset = read("\n".join([header, *rows]))
    assert (dataset.documents.feature_names, dataset.label_names) == (features, labels)


def test_a_row_of_totals_is_not_a_document():
    dataset = read(ticks("1", "0") + "Total,,2,2,3\n")
    assert tags_of(dataset) == TAGS
    assert any("totals" in note for note in dataset.notes)


def test_a_comma_that_could_be_either_is_asked_about():
    content = 'size,labels\n"1,250",a\n"3,500",b\n'
    with pytest.raises(Question, match=r"line 2.*“1,250”.*--decimal-mark"):
        read(content)
    assert_features(read(content, decimal_mark="point"), [[1250], [3500]])
    assert_features(read(content, decimal_mark="comma"), [[1.25], [3.5]])


def test_two_equally_likely_label_columns_are_asked_about():
    content = table("text,team,mood", lambda n, t, g: f'"{t}",{"ab"[n % 2]},{"pq"[n // 4]}')
    with pytest.raises(Question, match=r"“team” and “mood”.*--label-columns") as caught:
        read(content)
    assert caught.value.reading.columns == ("text", "team", "mood")
    dataset = read(content, label_columns=["Mood"])
    assert dataset.label_names == ("p", "q")
    assert dataset.reading.corrections() == {"label_columns": ("mood",)}


def test_the_sheet_can_be_chosen():
    book = workbook(All=FRAME, Few=FRAME[:2])
    assert len(read(book, "a.xlsx")) == 6
    assert len(read(book, "a.xlsx", sheet="Few")) == 2


def half_tagged(tail):
    rows = [f"message number {n} here,{'' if n == 3 else 'ab'[n % 2]}" for n in range(30)]
    return "\n".join(["text,labels", *rows, *(f"later message {n} here," for n in range(tail))])


@pytest.mark.parametrize(
    "tail, meaning, untagged", [(20, None, 20), (2, None, 0), (20, "none", 0), (2, "untagged", 3)]
)
def test_blank_labels(tail, meaning, untagged):
    dataset = read(half_tagged(tail), blank_labels=meaning)
    assert (len(dataset), (~dataset.tagged).sum()) == (30 + tail, untagged)
    assert any("--blank-labels" in note for note in dataset.notes)


def test_an_empty_row_among_zeros_and_ones_is_not_tagged():
    dataset = read(ticks("1", "0").replace("0,0,1", ",,", 1))
    assert dataset.tagged.tolist() == [True, False, True, True, True, True]


def test_dates_and_groups():
    content = table("text,day,shop,labels", lambda n, t, g: f'"{t}",0{n}/0{7 - n}/2024,s{n % 2},a')
    with pytest.raises(Question, match="--date-order"):
        read(content, date_column="day")
    by_day = read(content, date_column="day", date_order="day-first", group_column="shop")
    assert (np.diff(by_day.dates) < 0).all()
    assert by_day.groups.tolist() == [0, 1, 0, 1, 0, 1]
    assert (np.diff(read(content, date_column="day", date_order="month-first").dates) > 0).all()


DOCUMENTS = table("id,text", lambda n, t, g: f'{n},"{t}"')


@pytest.mark.parametrize(
    "labels",
    [
        table(None, lambda n, t, g: ",".join(g)),
        table("labels", lambda n, t, g: ";".join(g)),
        table("billing,damage,late", lambda n, t, g: ",".join(str(int(x in g)) for x in NAMES)),
        "id,tags\n6,damage;late\n5,billing\n4,\n3,billing;late\n2,late\n1,damage\n",
        "id,tag\n6,damage\n6,late\n5,billing\n3,billing\n3,late\n2,late\n1,damage\n",
    ],
)
def test_labels_in_a_file_of_their_own(labels):
    dataset = read(DOCUMENTS, labels=labels)
    assert (texts_of(dataset), tags_of(dataset), dataset.tagged.all()) == (TEXTS, TAGS, True)


def test_plain_lines_with_a_file_of_labels():
    dataset = read("\n".join(TEXTS), "texts.txt", labels="\n".join(map(",".join, TAGS)))
    assert (texts_of(dataset), tags_of(dataset)) == (TEXTS, TAGS)


@pytest.mark.parametrize(
    "first, names",
    [
        (0, "billing\ndamage\nlate\n"),
        (1, "billing\ndamage\nlate"),
        (5, "id,name\n7,late\n5,billing\n6,damage\n"),
        (0, '["billing", "damage", "late"]'),
        (1, '{"billing": 1, "damage": 2, "late": 3}'),
    ],
)
def test_numbers_with_a_file_of_names(first, names):
    def row(n, text, tags):
        return f"{text}\t{','.join(str(NAMES.index(tag) + first) for tag in tags)}\tk{n}x{n}"

    dataset = read(table(None, row), "train.tsv", labels=names)
    assert (texts_of(dataset), tags_of(dataset), dataset.documents.features) == (TEXTS, TAGS, None)
