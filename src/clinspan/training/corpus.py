"""Labelled notes as tokens and spans."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clinspan.arrays import Bools, Bytes, Ints
from clinspan.decoding.spans import Spans, claim, longest_first, places
from clinspan.document import Document
from clinspan.text.sentences import find_breaks
from clinspan.text.tokens import Tokens, tokenise


@dataclass(frozen=True)
class Corpus:
    tokens: Tokens
    breaks: Bytes
    gold: Spans  # In order, and free of overlaps.
    overlapping: int  # Spans left out, because one tag per token cannot hold them.
    cut: list[tuple[str | int, int, int]]  # The id and offsets of each span that was widened to whole tokens.

    @cached_property
    def notes(self) -> Ints:
        """Each token's note."""
        return np.repeat(np.arange(len(self.tokens.note_bounds) - 1, dtype=np.int32), np.diff(self.tokens.note_bounds))

    @cached_property
    def in_gold(self) -> Bools:
        return self._covered(self.gold.firsts)

    @cached_property
    def continues_gold(self) -> Bools:
        return self._covered(self.gold.firsts + 1)

    def _covered(self, firsts: Ints) -> Bools:
        size = len(self.breaks) + 1
        return np.cumsum(np.bincount(firsts, minlength=size) - np.bincount(self.gold.ends, minlength=size))[:-1] > 0

    def gold_rows(self, firsts: Ints, ends: Ints) -> Ints:
        """The gold span with the same tokens as each range, or -1."""
        gold, wanted = np.append(places(self.gold.firsts, self.gold.ends), 2**62), places(firsts, ends)
        rows = gold.searchsorted(wanted)
        return np.where(gold[rows] == wanted, rows, -1).astype(np.int32)


def align(documents: Sequence[Document], labels: Sequence[str]) -> Corpus:
    tokens = tokenise([document.text for document in documents])
    numbers = {label: number for number, label in enumerate(labels)}
    rows: list[tuple[int, int, int]] = []
    cut = []
    for note, document in enumerate(documents):
        low, high = tokens.note_bounds[note : note + 2].tolist()
        starts, ends = tokens.starts[low:high], tokens.ends[low:high]
        firsts = ends.searchsorted([entity.start for entity in document.entities], "right").tolist()
        lasts = (starts.searchsorted([entity.end for entity in document.entities]) - 1).tolist()
        for entity, first, last in zip(document.entities, firsts, lasts, strict=True):
            if first <= last:
                rows.append((low + first, low + last + 1, numbers[entity.label]))
                if starts[first] < entity.start or ends[last] > entity.end:
                    cut.append((document.id, entity.start, entity.end))
    spans = longest_first(Spans(*np.array(sorted(set(rows)), np.int32).reshape(-1, 3).T))
    kept = spans.take(claim(spans, len(tokens.keys)))
    overlapping = len(spans.firsts) - len(kept.firsts)
    return Corpus(tokens, find_breaks(tokens), kept.take(np.argsort(kept.firsts)), overlapping, cut)
