"""As much of a long note as a page can show."""

from clinspan.document import Document

_CHARACTERS = 100_000
_ENTITIES = 5_000


def opening_of(document: Document) -> tuple[Document, str]:
    """The note, or its start and a sentence on what is left out. No entity is cut."""
    entities = sorted(document.entities, key=lambda entity: entity.start)
    end = min(_CHARACTERS, entities[_ENTITIES].start if len(entities) > _ENTITIES else _CHARACTERS)
    if end >= len(document.text):
        return document, ""
    for entity in reversed(entities):
        if entity.start < end < entity.end:
            end = entity.start
    kept = [entity for entity in entities if entity.end <= end]
    omission = (
        f"The rest of this note is left out. Characters: {len(document.text) - end:,}. "
        f"Entities: {len(entities) - len(kept):,}."
    )
    return Document(document.id, document.text[:end], kept, document.meta), omission
