"""The examples in README.md and docs/ run, each page's in order and in a folder of its own.

That means every `python` block, and every `mlc` line of an `sh` block that uses the files below
or the sample. A block after `<!-- not run -->` is left out, as is any that needs a server.
"""

import re
import shlex
from pathlib import Path

import pytest

from mlc_core import preset, read_dataset, sample_dataset, save_model, train
from mlc_core.cli import main
from mlc_core.data.export import write_table

REPO = Path(__file__).parents[1]
FENCE = re.compile(r"(<!-- not run -->\s*)?^```(python|sh)\n(.*?)^```", re.DOTALL | re.MULTILINE)
NEEDS_A_SERVER = re.compile(r"--scheduler|\bdistributed\b|\bbenchmarks[./]")
RUNNABLE_WORDS = {"train.csv", "test.csv", "new.csv", "--sample", "--help", "--version"}


def examples(markdown):
    """Python source as text, and commands as lists of words."""
    for left_out, language, block in FENCE.findall(markdown):
        if left_out or NEEDS_A_SERVER.search(block):
            continue
        if language == "python":
            yield block
            continue
        for line in block.replace("\\\n", " ").splitlines():
            if command := re.match(r"(?:uv run )?mlc (.*?)(?: [|>] .*)?$", line):
                words = shlex.split(command[1], comments=True)
                if RUNNABLE_WORDS & set(words):
                    yield words


PAGES = {
    path.name: found
    for path in (REPO / "README.md", *sorted(REPO.glob("docs/*.md")))
    if (found := list(examples(path.read_text(encoding="utf-8"))))
}


@pytest.fixture
def small_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts, labels = sample_dataset(300).columns.values()
    for name, rows in {"train.csv": slice(240), "test.csv": slice(240, 290)}.items():
        Path(name).write_bytes(write_table({"text": texts[rows], "labels": labels[rows]}))
    Path("new.csv").write_bytes(write_table({"text": texts[290:]}))
    Path("settings.toml").write_text("seed = 1\n")
    save_model(train(read_dataset("train.csv"), preset("blend")).model(), "model.mlc")


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, small_files):
    names = {}
    for example in PAGES[page]:
        if isinstance(example, str):
            exec(compile(example, page, "exec"), names)
            continue
        try:
            status = main(example)
        except SystemExit as stop:
            status = stop.code
        assert not status, f"mlc {shlex.join(example)}"


def test_which_examples_are_picked():
    page = (
        "```sh\nuv run mlc\nmlc app --port 80\nmlc train FILE\n"
        "uv run mlc train train.csv \\\n  --json | head  # A comment.\n```\n"
        "```python\nx = 1\n```\n<!-- not run -->\n```python\n...\n```\n"
    )
    assert list(examples(page)) == [["train", "train.csv", "--json"], "x = 1\n"]
    assert "python.md" in PAGES
