"""Entities as rows of NOTE_NLP, in version 5.4 of the OMOP Common Data Model."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime

from clinspan.document import Document, Entity, FailedNote
from clinspan.errors import InputError
from clinspan.formats.tables.sinks import Schema, Value
from clinspan.formats.tally import Tally

MAX_ID = 2**31 - 1
SYSTEM = "clinspan "  # How `nlp_system` starts.
CHECKSUM_KEY, CHECKSUM_DIGITS = "checksum=", 16  # How `term_modifiers` starts.
COLUMNS: Schema = {
    "note_nlp_id": int,
    "note_id": int,
    "section_concept_id": int,
    "snippet": str,
    "offset": str,
    "lexical_variant": str,
    "note_nlp_concept_id": int,
    "note_nlp_source_concept_id": int,
    "nlp_system": str,
    "nlp_date": date,
    "nlp_datetime": datetime,
    "term_exists": str,
    "term_temporal": str,
    "term_modifiers": str,
}
REQUIRED = ("note_nlp_id", "note_id", "lexical_variant", "nlp_date")
WIDTHS = {
    "snippet": 250,
    "offset": 50,
    "lexical_variant": 250,
    "nlp_system": 250,
    "term_exists": 1,
    "term_temporal": 50,
    "term_modifiers": 2000,
}

_TEXT_WIDTH = 249  # CSV may put a ' before it.
_SNIPPET_MARGIN = 60
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,18}")
_CONCEPT = re.compile(r"OMOP:([0-9]{1,10})")
_RULE_OUT = re.compile(r"rule[\s-]+out|r/o|待排|排除|除外", re.IGNORECASE)
_ESCAPES = str.maketrans({"%": "%25", ";": "%3B", "=": "%3D", "|": "%7C", "\0": "%00"})


def with_whole_number_ids(notes: Iterable[Document | FailedNote]) -> Iterator[Document | FailedNote]:
    for note in notes:
        if isinstance(note, FailedNote):
            yield note
        elif _WHOLE_NUMBER.fullmatch(str(note.id)) and -MAX_ID - 1 <= int(note.id) <= MAX_ID:
            note.id = int(note.id)
            yield note
        else:
            cause = f"OMOP's note_id is a whole number up to {MAX_ID:,}. Name a column of those with --id-column."
            yield FailedNote(note.id, cause)


def row_ids(first: int, count: int) -> range:
    if first + count - 1 > MAX_ID:
        raise InputError(
            f"note_nlp_id would pass {MAX_ID:,}, the most that OMOP's column holds. "
            "Give a lower --first-id, or write to a new table."
        )
    return range(first, first + count)


@dataclass(frozen=True)
class OmopRows:
    """`setup` is a hash of the model, lists and options."""

    version: str
    setup: str
    time: datetime
    include_text: bool

    schema = COLUMNS
    is_numbered = True

    def checksum(self, document: Document) -> str:
        """Equal for two runs only if they would give a note the same rows."""
        content = f"{self.setup} {self.include_text} {document.text}"
        return hashlib.sha256(content.encode()).hexdigest()[:CHECKSUM_DIGITS]

    def of(self, document: Document, tally: Tally) -> list[list[Value]]:
        place, system = f"note {document.id}", f"{SYSTEM}{self.version} {self.setup[:12]}"
        tally.add("Notes with no entities, which have no row in the table", place, not document.entities)
        text = document.text.replace("\0", "\ufffd")  # PostgreSQL cannot store NUL.
        opening, day = f"{CHECKSUM_KEY}{self.checksum(document)};", self.time.date()
        rows: list[list[Value]] = []
        for entity in document.entities:
            modifiers = opening + _modifiers(entity)
            if len(modifiers) > WIDTHS["term_modifiers"] or len(entity.text) > _TEXT_WIDTH:
                tally.add("Entities whose text or modifiers were cut to fit OMOP's columns", place)
            concept = _concept(entity)
            rows.append(
                [
                    document.id,
                    0 if entity.section else None,
                    _snippet(text, entity) if self.include_text else None,
                    str(entity.start),
                    text[entity.start : entity.end][:_TEXT_WIDTH],
                    concept,
                    concept,
                    system,
                    day,
                    self.time,
                    _exists(text, entity),
                    None if entity.historical is None else "past" if entity.historical else "present",
                    _cut(modifiers),
                ]
            )
        return rows


def _snippet(text: str, entity: Entity) -> str:
    margin = min(_SNIPPET_MARGIN, max(_TEXT_WIDTH - len(entity.text), 0) // 2)
    return text[max(entity.start - margin, 0) : entity.end + margin][:_TEXT_WIDTH]


def _concept(entity: Entity) -> int:
    """A UMLS or ICD code is no concept id, even if it is all digits."""
    for code in entity.codes or ():
        if (concept := _CONCEPT.fullmatch(code)) and int(concept[1]) <= MAX_ID:
            return int(concept[1])
    return 0


def _exists(text: str, entity: Entity) -> str | None:
    if entity.assertion is None:
        return None
    if entity.assertion in ("absent", "hypothetical") or entity.experiencer in ("family", "other"):
        return "N"
    doubts = entity.triggers or () if entity.assertion == "possible" else ()
    return "N" if any(_RULE_OUT.search(text, start, end) for start, end in doubts) else "Y"


def _modifiers(entity: Entity) -> str:
    pairs = {
        "label": entity.label.translate(_ESCAPES),
        "end": entity.end,
        "score": entity.score,
        "source": entity.source,
        "assertion": entity.assertion,
        "experiencer": entity.experiencer,
        "section": entity.section and entity.section.translate(_ESCAPES),
        "groups": "|".join(group.translate(_ESCAPES) for group in entity.groups) if entity.groups else None,
        "codes": "|".join(code.translate(_ESCAPES) for code in entity.codes) if entity.codes else None,
    }
    return "".join([f"{key}={value};" for key, value in pairs.items() if value is not None])


def _cut(modifiers: str) -> str:
    """After a whole value, since half a code is another code."""
    if len(modifiers) <= (width := WIDTHS["term_modifiers"]):
        return modifiers
    return modifiers[: max(modifiers.rfind(";", 0, width), modifiers.rfind("|", 0, width))] + ";"
