"""The starters' labelled notes, under the six starter labels."""

import re
from collections.abc import Sequence
from pathlib import Path

from clinspan.document import Document, Entity
from clinspan.formats.reading import read_corpus
from clinspan.terms.sources import TermRow

HERE = Path(__file__).resolve().parent
LABELS = {
    "en": {
        "Disease_disorder": "disease",
        "Sign_symptom": "symptom",
        "Medication": "drug",
        "Therapeutic_procedure": "procedure",
        "Diagnostic_procedure": "test",
        "Biological_structure": "body",
    },
    "zh": {"treatment": "procedure"} | {label: label for label in ("disease", "symptom", "drug", "test", "body")},
}
_MENTION = re.compile(r"\{([^{}|]+)\|([a-z]+)\}")


def marked_up(file: Path) -> list[Document]:
    """Notes separated by a line of five equals signs, with mentions written {chest pain|symptom}."""
    documents = []
    for number, note in enumerate(file.read_text(encoding="utf-8").split("\n=====\n")):
        entities, markup = [], 0
        for found in _MENTION.finditer(note):
            start = found.start() - markup
            entities.append(Entity(start, start + len(found[1]), found[1], found[2]))
            markup += len(found[0]) - len(found[1])
        documents.append(Document(f"{file.stem}-{number}", _MENTION.sub(r"\1", note), entities))
    return documents


def written(language: str, kind: str) -> list[Document]:
    """The model-written `notes` in hospital style, or case `reports`."""
    return [note for file in sorted((HERE / language / kind).glob("*.txt")) for note in marked_up(file)]


def open_corpus(language: str, data: Path, splits: Sequence[str], rows: Sequence[TermRow] = ()) -> list[Document]:
    """MACCROBAT or cMedQANER. Given the starter's list, the labels are made to agree with its conventions."""
    place = "corpora/maccrobat/{}" if language == "en" else "benchmarks/cmedqaner.{}.jsonl"
    documents, names = read_corpus([data / place.format(split) for split in splits]), LABELS[language]
    listed = {row.term.lower(): row.label for row in rows}
    for note in documents:
        kept = [Entity(e.start, e.end, e.text, names[e.label]) for e in note.entities if e.label in names]
        note.entities = _join_listed(note.text, sorted(kept, key=lambda entity: entity.start), listed)
        if language == "zh":  # cMedQANER files fever under diseases and antibiotics under treatments.
            for entity in note.entities:
                entity.label = listed.get(entity.text.lower(), entity.label)
    return documents


def _join_listed(text: str, entities: list[Entity], listed: dict[str, str]) -> list[Entity]:
    """Make one span of a body part and a finding that are one listed term, such as "chest" and "pain"."""
    joined: list[Entity] = []
    for entity in entities:
        if joined and joined[-1].label == "body" and entity.label in ("symptom", "disease"):
            start = joined[-1].start
            if entity.end > joined[-1].end and (label := listed.get(text[start : entity.end].lower())):
                joined[-1] = Entity(start, entity.end, text[start : entity.end], label)
                continue
        joined.append(entity)
    return joined
