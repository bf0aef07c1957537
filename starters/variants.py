"""Copies of a note with other terms in it, and in other letter case."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence

from clinspan.document import Document, Entity
from clinspan.terms.sources import TermRow

_CASES: list[Callable[[str], str]] = [str, str, str.upper, str.lower]


def with_variants(
    documents: Sequence[Document], rows: Sequence[TermRow], copies: int, replaced: float, chance: random.Random
) -> list[Document]:
    """`replaced` is the share of mentions that become listed terms.

    The copies join their note. As notes of their own, they would make its every mention look well known.
    """
    terms = defaultdict(list)
    for row in rows:
        terms[row.label].append(row.term)
    return [_extended(document, terms, copies, replaced, chance) for document in documents]


def _extended(
    document: Document, terms: dict[str, list[str]], copies: int, replaced: float, chance: random.Random
) -> Document:
    text, entities = document.text, list(document.entities)
    for _ in range(copies):
        text, read, case = text + "\n\n", 0, chance.choice(_CASES)
        for entity in document.entities:
            if entity.start >= read:
                text += case(document.text[read : entity.start])
                mention = case(chance.choice(terms[entity.label]) if chance.random() < replaced else entity.text)
                entities.append(Entity(len(text), len(text) + len(mention), mention, entity.label))
                text, read = text + mention, entity.end
        text += case(document.text[read:])
    return Document(document.id, text, entities)
