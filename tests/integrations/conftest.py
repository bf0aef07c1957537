import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def check_example(monkeypatch, capsys):
    """Run the first Python example under a heading of the manual, and compare what it prints with the text below it."""

    def call(page, heading):
        section = (ROOT / "docs" / page).read_text(encoding="utf-8").partition(f"# {heading}\n")[2]
        code, printed = re.search(r"```python\n(.*?)```\s+```text\n(.*?)```", section, re.S).groups()
        monkeypatch.chdir(ROOT)
        exec(code, {})
        assert capsys.readouterr().out == printed

    return call


@pytest.fixture
def own_options(save):
    """One of each thing that must travel with a model. The files are in the folder "own"."""
    return {
        "terms": str(save("own/hints.csv", "term,label\nzorvatinib,drug\n")),
        "force": str(save("own/force.csv", "term,label,code,group\ngout,problem,M10,joints\nUTI,problem,,\n")),
        "block": str(save("own/block.txt", "heparin\n")),
        "rules": str(save("own/ward.rules", "absent before: zilch\n")),
        "label_map": {"drug": "medicine"},
    }
