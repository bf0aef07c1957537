"""Notes that appear twice in a split, or that leak from one split into another."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from clinspan.arrays import Hashes, Ints
from clinspan.datasets.checks.report import Finding, Place, finding
from clinspan.datasets.checks.split import Split
from clinspan.document import Document
from clinspan.formats.tables.columns import plain_name

_PASSAGE_TOKENS = 12
_COPIED_SHARE = 0.7
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_PATIENT_KEYS = {"patient", "patientid", "personid", "subjectid", "mrn", "患者编号", "病人编号"}


def check_repeats(splits: Sequence[Split]) -> Iterator[Finding]:
    pairs = list(combinations(splits, 2))
    yield from finding(
        "duplicate",
        "Notes that repeat another in their split",
        "Keep one copy, with the better annotations.",
        [place for split in splits for place in _duplicates(split)],
    )
    yield from finding(
        "repeated-id",
        "Different notes with the same id",
        "Give each note its own id, so that predictions can be paired with it.",
        [place for split in splits for place in _repeated_ids(split)],
    )
    yield from finding(
        "leak",
        "Notes that leak between splits",
        "Scores on them are too high. Keep each note, and its copies, in one split.",
        [place for earlier, later in pairs for place in _leaks(earlier, later)],
    )
    yield from finding(
        "patient-leak",
        "Notes whose patient is in another split too",
        "One patient's notes resemble each other, which raises scores. Split by patient.",
        [place for earlier, later in pairs for place in _shared_patients(earlier, later)],
    )


def _wordings(split: Split) -> list[bytes]:
    """Equal for notes that differ only in case, width and white space."""
    return [split.tokens.keys[split.token_rows(note)].tobytes() for note in range(len(split.documents))]


def _duplicates(split: Split) -> Iterator[Place]:
    originals: dict[bytes, Document] = {}
    for document, wording in zip(split.documents, _wordings(split), strict=True):
        if wording and (original := originals.setdefault(wording, document)) is not document:
            remark = "" if _mentions(original) == _mentions(document) else ", with other entities"
            yield Place(split.source, document.id, detail=f"the same text as note {original.id}{remark}")


def _mentions(document: Document) -> list[tuple[str, str]]:
    return sorted(("".join(entity.text.casefold().split()), entity.label) for entity in document.entities)


def _repeated_ids(split: Split) -> Iterator[Place]:
    texts: dict[str, str] = {}
    for document in split.documents:
        if texts.setdefault(str(document.id), document.text) != document.text:
            yield Place(split.source, document.id)


def _leaks(earlier: Split, later: Split) -> Iterator[Place]:
    originals = dict(zip(_wordings(earlier), earlier.documents, strict=True))
    near_copies = _near_copies(earlier, later)
    for note, (document, wording) in enumerate(zip(later.documents, _wordings(later), strict=True)):
        if wording and wording in originals:
            detail = f"the same text as note {originals[wording].id} of {earlier.source}"
            yield Place(later.source, document.id, detail=detail)
        elif note in near_copies:
            original, share = near_copies[note]
            detail = f"{share:.0%} of it is in note {earlier.documents[original].id} of {earlier.source}"
            yield Place(later.source, document.id, detail=detail)


def _near_copies(earlier: Split, later: Split) -> dict[int, tuple[int, float]]:
    """Later notes that are mostly passages of one earlier note, as when a note is carried forward and edited."""
    known, known_notes = _passages(earlier)
    passages, notes = _passages(later)
    if not len(known):
        return {}
    order = np.argsort(known, kind="stable")
    rows = order[np.minimum(known[order].searchsorted(passages), len(known) - 1)]
    is_known = known[rows] == passages
    note_count = len(later.documents)
    shares = np.bincount(notes, is_known, note_count) / np.maximum(np.bincount(notes, minlength=note_count), 1)
    copies = {}
    for note in np.flatnonzero(shares >= _COPIED_SHARE).tolist():
        own = slice(*notes.searchsorted([note, note + 1]))
        original = int(np.bincount(known_notes[rows[own][is_known[own]]]).argmax())
        # A template's passages are in many notes, so the share is taken again against the one.
        share = float(np.isin(passages[own], known[slice(*known_notes.searchsorted([original, original + 1]))]).mean())
        if share >= _COPIED_SHARE:
            copies[note] = original, share
    return copies


def _passages(split: Split) -> tuple[Hashes, Ints]:
    """The hash of every run of tokens that lies within one note, and that note."""
    keys = split.tokens.keys
    notes = np.repeat(np.arange(len(split.documents), dtype=np.int32), np.diff(split.tokens.note_bounds))
    count = max(len(keys) - _PASSAGE_TOKENS + 1, 0)
    hashes = np.zeros(count, np.uint64)
    for offset in range(_PASSAGE_TOKENS):
        hashes = hashes * _MIXER + keys[offset : offset + count]
    is_whole = notes[:count] == notes[len(notes) - count :]
    return hashes[is_whole], notes[:count][is_whole]


def _shared_patients(earlier: Split, later: Split) -> Iterator[Place]:
    seen = {_patient(document): document for document in earlier.documents}
    for document in later.documents:
        if (patient := _patient(document)) and patient in seen:
            detail = f"the same patient as note {seen[patient].id} of {earlier.source}"
            yield Place(later.source, document.id, detail=detail)


def _patient(document: Document) -> str:
    values = (value for key, value in document.meta.items() if plain_name(key) in _PATIENT_KEYS and value is not None)
    return str(next(values, ""))
