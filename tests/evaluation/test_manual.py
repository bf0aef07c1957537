import re
from pathlib import Path


def test_the_example_prints_what_its_comments_say(capsys):
    manual = (Path(__file__).parents[2] / "docs" / "evaluation.md").read_text(encoding="utf-8")
    example = re.search("```python\n(.*?)```", manual, re.S)[1]
    exec(example, {})
    assert capsys.readouterr().out.splitlines() == re.findall("  # (.*)", example)
