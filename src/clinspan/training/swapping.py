"""Vary a corpus by replacing mentions with others of their label, so that the network must learn from context too."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from clinspan.document import Document, Entity


def swap_mentions(documents: Sequence[Document], share: float, random: np.random.Generator) -> list[Document]:
    distinct: dict[str, dict[str, None]] = defaultdict(dict)
    for document in documents:
        for entity in document.entities:
            distinct[entity.label][entity.text] = None
    choices = {label: list(texts) for label, texts in distinct.items()}
    return [_swapped(document, choices, share, random) for document in documents]


def _swapped(document: Document, choices: dict[str, list[str]], share: float, random: np.random.Generator) -> Document:
    pieces, entities, read, written = [], [], 0, 0
    ordered = sorted(document.entities, key=lambda entity: (entity.start, -entity.end))
    for entity, (draw, pick) in zip(ordered, random.random((len(ordered), 2)).tolist(), strict=True):
        if entity.start < read:
            continue
        texts = choices[entity.label]
        text = texts[int(pick * len(texts))] if draw < share else entity.text
        start = written + entity.start - read
        pieces += [document.text[read : entity.start], text]
        entities.append(Entity(start, start + len(text), text, entity.label))
        read, written = entity.end, start + len(text)
    return Document(document.id, "".join(pieces) + document.text[read:], entities, document.meta)
