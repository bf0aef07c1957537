"""All the scores of one set of predictions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clinspan.arrays import Hashes
from clinspan.document import Document, Entity
from clinspan.evaluation.assertions import score_assertions
from clinspan.evaluation.counts import Counts
from clinspan.evaluation.spans import count_spans
from clinspan.terms.termlist import spellings_of


@dataclass(frozen=True)
class Scores:
    labels: dict[str, Counts]

    @property
    def micro(self) -> Counts:
        return sum(self.labels.values(), Counts())

    def as_dict(self) -> dict[str, Any]:
        return self.micro.as_dict() | {"labels": {label: counts.as_dict() for label, counts in self.labels.items()}}


@dataclass(frozen=True)
class Report:
    """Scores are shares from 0 to 1. `seen` and `unseen` give recall, and are None without the training mentions."""

    notes: int
    strict: Scores
    overlap: Scores
    seen: Counts | None
    unseen: Counts | None
    assertions: dict[str, Counts]  # Empty when the gold has none.

    def as_dict(self) -> dict[str, Any]:
        result: dict[str, Any] = {
            "notes": self.notes,
            "strict": self.strict.as_dict(),
            "overlap": self.overlap.as_dict(),
        }
        for name, counts in (("seen", self.seen), ("unseen", self.unseen)):
            result[name] = counts and {"recall": counts.recall, "hits": counts.hits, "gold": counts.gold}
        if self.assertions:
            result["assertions"] = {name: counts.as_dict() for name, counts in self.assertions.items()}
        return result


def compare(gold: Sequence[Document], predicted: Sequence[Document], mentions: Hashes | None = None) -> Report:
    """The notes come in the same order. `mentions` holds the spellings of the training mentions."""
    strict, overlap = count_spans(gold, predicted)
    pairs = list(_with_predictions(gold, predicted))
    seen = unseen = None
    if mentions is not None:
        is_seen = np.isin(spellings_of([entity.text for entity, _ in pairs]), mentions)
        is_found = np.array([prediction is not None for _, prediction in pairs], np.bool_)
        seen, unseen = (Counts(hits=int((is_found & kind).sum()), gold=int(kind.sum())) for kind in (is_seen, ~is_seen))
    assertions = score_assertions([(entity, found) for entity, found in pairs if found and found.assertion])
    return Report(len(gold), Scores(strict), Scores(overlap), seen, unseen, assertions)


def _with_predictions(
    gold: Sequence[Document], predicted: Sequence[Document]
) -> Iterator[tuple[Entity, Entity | None]]:
    for notes in zip(gold, predicted, strict=True):
        wanted, given = ({(e.start, e.end, e.label): e for e in note.entities} for note in notes)
        yield from ((entity, given.get(place)) for place, entity in wanted.items())
