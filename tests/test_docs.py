"""The manual's examples run, and its links lead somewhere."""

import re
import shutil
from pathlib import Path

import pytest

from clinspan.recipes.loading import load_recipe

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def first_example(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)[1]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_examples(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    exec(first_example(page, "python"), {})
    assert capsys.readouterr().out == "chest pain symptom absent\nzorvatinib drug present\n"


def test_the_recipe_example(tmp_path):
    (tmp_path / "mine.toml").write_text(first_example("docs/recipes.md", "toml"), encoding="utf-8")
    assert load_recipe(tmp_path / "mine.toml").encoder.dilations == (1, 2, 4, 8)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
