"""Measure start-up, memory, a list of a million terms and very long notes, with the starters. Linux only.

CLINSPAN_DATA=DIR python benchmarks/scale.py
"""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from corpora import notes

from clinspan.formats.options import TermOptions
from clinspan.terms.loading import load_terms

# A child's peak in `getrusage` can be its parent's, so the child reads its own.
COMMAND = """
import atexit, re
from clinspan.cli.app import main
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
main()
"""


def clinspan(*arguments: object) -> tuple[float, float]:
    """The command's seconds and peak megabytes."""
    began = time.perf_counter()
    result = subprocess.run([sys.executable, "-c", COMMAND, *map(str, arguments)], capture_output=True, check=True)
    return time.perf_counter() - began, int(result.stdout) * 1024 / 1e6


def tag(name: str, text: str, scratch: Path, *flags: object, rounds: int = 1) -> None:
    (scratch / "note.txt").write_text(text, encoding="utf-8")
    runs = [clinspan("tag", scratch / "note.txt", "-o", scratch / "out.jsonl", *flags) for _ in range(rounds)]
    seconds, megabytes = map(median, zip(*runs, strict=True))
    print(f"{name:44}{seconds:6.2f} s{megabytes:7.0f} MB", flush=True)


def measure(scratch: Path) -> None:
    english = "\n\n".join(note.text for note in notes("maccrobat", "train"))
    chinese = "\n".join(note.text for note in notes("cmedqaner", "train"))
    tag("one English note", english[:2000], scratch, rounds=7)
    tag("one Chinese note", chinese[:700], scratch, rounds=7)

    words, chance = sorted({word for word in english.lower().split() if word.isalpha()}), random.Random(1)
    rows = (f"{' '.join(chance.sample(words, chance.randint(2, 4)))}\tdisease\tC{n}\n" for n in range(1_000_000))
    (scratch / "million.tsv").write_text("term\tlabel\tcode\n" + "".join(rows), encoding="utf-8")
    compiled = scratch / "million.terms"
    seconds, megabytes = clinspan("terms", "build", scratch / "million.tsv", "-o", compiled)
    print(f"{'a million terms: compile':44}{seconds:6.2f} s{megabytes:7.0f} MB")
    began = time.perf_counter()
    load_terms(compiled, TermOptions())
    print(f"{'a million terms: load':44}{time.perf_counter() - began:6.2f} s")
    tag("one English note with them", english[:2000], scratch, "--terms", compiled, rounds=3)

    unbroken = "".join(character for character in chinese if character.isalpha())
    for name, text in (("English", english), ("Chinese with no punctuation", unbroken)):
        for megabytes in (2.5, 5, 10):
            content = (text.encode() * 40)[: int(megabytes * 1e6)].decode(errors="ignore")
            tag(f"{megabytes} MB of {name}", content, scratch)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder))
