"""A tagged note, highlighted for a terminal."""

import re
import zlib

from rich.text import Text

from clinspan.document import Document, Entity

_COLOURS = {
    "disease": "red",
    "symptom": "yellow",
    "drug": "green",
    "procedure": "magenta",
    "test": "cyan",
    "body": "blue",
}
_STYLES = {"absent": "strike dim", "possible": "italic underline", "hypothetical": "italic dim"}
# What a terminal would obey, reorder or choke on, rather than show.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    return _UNSAFE.sub("\ufffd", re.sub("\r\n?|[\v\f\x85]", "\n", text))


def qualifiers(entity: Entity) -> list[str]:
    """What sets an entity apart from one that the patient has now."""
    said = [entity.assertion, entity.experiencer, "historical" if entity.historical else None]
    allergy = ["allergy"] if entity.section == "allergies" and entity.assertion == "present" else []
    return [word for word in said if word and word not in ("present", "patient")] + allergy


def highlight(document: Document) -> Text:
    """Each entity is followed by its label and qualifiers in words, so that nothing depends on colour."""
    shown, reached = Text(), 0
    if document.id != "":
        shown.append(f"{inert(str(document.id))}\n", "bold underline")
    for entity in document.entities:
        colour = (
            _COLOURS.get(entity.label) or list(_COLOURS.values())[zlib.crc32(entity.label.encode()) % len(_COLOURS)]
        )
        shown.append(inert(document.text[reached : entity.start]))
        shown.append("[", colour)
        shown.append(inert(entity.text), f"{colour} {_STYLES.get(entity.assertion or '', 'bold')}")
        shown.append(f" | {inert(', '.join([entity.label, *qualifiers(entity)]))}]", colour)
        reached = entity.end
    shown.append(inert(document.text[reached:].rstrip()) + "\n")
    return shown
