"""Outside data under each benchmark's labels: other corpora, and the starters' model-written notes and lists."""

import sys
from functools import cache
from pathlib import Path

from corpora import DATA, LANGUAGES, notes

from clinspan.document import Document
from clinspan.formats.options import ReadOptions, TermOptions
from clinspan.formats.reading import read_corpus
from clinspan.terms.loading import load_terms
from clinspan.terms.termlist import TermList

STARTERS = Path(__file__).resolve().parent.parent / "starters"
sys.path.append(str(STARTERS))

from sources import relabelled, written  # noqa: E402

# MedMentions' UMLS semantic types.
_PROBLEMS = ("T019", "T020", "T037", "T046", "T047", "T048", "T184", "T190", "T191")
_CHEMICALS = ("T109", "T121", "T125", "T127", "T131", "T195", "T196", "T197")
_BODY, _TESTS, _TREATMENTS = ("T023", "T029", "T030"), ("T059", "T060"), ("T061", "T109", "T121", "T195")
_DISEASE = dict.fromkeys((*_PROBLEMS, "Disease", "disease"), "Disease")
# Other labels are dropped.
LABELS = {
    "bc5cdr": _DISEASE | dict.fromkeys((*_CHEMICALS, "drug"), "Chemical") | {"symptom": "Disease"},
    "ncbi-disease": _DISEASE,
    "maccrobat": dict.fromkeys((*_PROBLEMS, "Disease", "disease", "symptom"), "problem")
    | dict.fromkeys((*_TREATMENTS, "Chemical", "drug", "procedure"), "treatment")
    | dict.fromkeys((*_TESTS, "test"), "test")
    | dict.fromkeys((*_BODY, "body"), "body"),
    "cmedqaner": {"procedure": "treatment"} | {name: name for name in ("disease", "symptom", "drug", "test", "body")},
}


@cache
def _whole(source: str) -> list[Document]:
    if source in LANGUAGES:
        return notes(source, "train")
    if source == "medmentions":
        return read_corpus(sorted((DATA / "corpora" / source).glob("*.conll")), ReadOptions())
    return written(*source.split("/"))


def outside(source: str, benchmark: str) -> list[Document]:
    """`source` is a benchmark, for its training split; medmentions; or a folder of starters/, such as en/notes."""
    held_out = [note for split in ("dev", "test") for note in notes(benchmark, split)]
    assert not {str(note.id) for note in held_out} & {str(note.id) for note in _whole(source)}
    assert not {note.text for note in held_out} & {note.text for note in _whole(source)}
    return relabelled(_whole(source), LABELS[benchmark])


def starter_list(benchmark: str) -> TermList:
    return load_terms(STARTERS / LANGUAGES[benchmark] / "terms.tsv", TermOptions())
