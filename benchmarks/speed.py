"""Time `clinspan tag`, JSONL to JSONL, beside spaCy's NER, on one core. Linux only. Run accuracy.py first.

CLINSPAN_DATA=DIR python benchmarks/speed.py
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import spacy
from corpora import LANGUAGES, model_folder, notes, split_file
from spacy.cli.init_config import init_config
from spacy.training import Example

from clinspan.document import Document

ROUNDS = 7
SPLITS = ("train", "dev", "test")
# Timed inside the process, after a first note has loaded everything: start-up varies by more than the work takes.
TIMED_COMMAND = """
import gc, sys, time
gc.set_threshold(200_000)  # As the command does.
from clinspan.cli.app import run
one_note, all_notes, *flags = sys.argv[1:]
def seconds(notes):
    began = time.perf_counter()
    assert run(["tag", notes, *flags]) == 0
    return time.perf_counter() - began
seconds(one_note)
print(seconds(all_notes) - min(seconds(one_note), seconds(one_note)))
"""


def spacy_seconds(language: str, train: Sequence[Document], texts: Sequence[str]) -> float:
    """Its `efficiency` NER with the same labels, trained briefly: its speed does not depend on how well."""
    config = init_config(lang=language, pipeline=["ner"], optimize="efficiency")
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    examples = []
    for note in train:
        gold = nlp.make_doc(note.text)
        spans = (gold.char_span(entity.start, entity.end, entity.label) for entity in note.entities)
        gold.ents = spacy.util.filter_spans(span for span in spans if span and span.text == span.text.strip())
        examples.append(Example(nlp.make_doc(note.text), gold))
    optimiser = nlp.initialize(lambda: examples)
    for batch in spacy.util.minibatch(examples[:120], 4):
        nlp.update(batch, sgd=optimiser)
    began = time.perf_counter()
    for _ in nlp.pipe(texts, batch_size=32):  # Faster than the config's 1,000.
        pass
    return time.perf_counter() - began


def clinspan_seconds(benchmark: str, scratch: Path, *flags: str) -> float:
    files = [scratch / "one.jsonl", scratch / "all.jsonl", "-m", model_folder(benchmark), "-o", scratch / "out.jsonl"]
    return float(
        subprocess.run([sys.executable, "-c", TIMED_COMMAND, *files, *flags], capture_output=True, check=True).stdout
    )


def measure(benchmark: str, scratch: Path) -> None:
    lines = [line for split in SPLITS for line in split_file(benchmark, split).read_bytes().splitlines(keepends=True)]
    (scratch / "all.jsonl").write_bytes(b"".join(lines))
    (scratch / "one.jsonl").write_bytes(lines[0])
    texts = [note.text for split in SPLITS for note in notes(benchmark, split)]
    rounds = [
        (clinspan_seconds(benchmark, scratch), clinspan_seconds(benchmark, scratch, "--no-context"))
        for _ in range(ROUNDS)
    ]
    default, bare = map(median, zip(*rounds, strict=True))
    peer, characters = spacy_seconds(LANGUAGES[benchmark], notes(benchmark, "train"), texts), sum(map(len, texts))
    print(f"{benchmark}: {characters:,} characters; context adds {default / bare - 1:.0%}")
    for name, seconds in (("spaCy", peer), ("clinspan", default), ("clinspan --no-context", bare)):
        print(f"  {name:24}{characters / seconds:12,.0f} characters a second {peer / seconds:6.1f} x spaCy", flush=True)


if __name__ == "__main__":
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or ("bc5cdr", "cmedqaner"):
            measure(name, Path(folder))
