"""Compare predicted spans with gold ones, strictly and by overlap."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

from clinspan.document import Document, Entity
from clinspan.evaluation.counts import Counts

Range = tuple[int, int]
Place = tuple[int, int, str]  # Start, end and label: what a strict match compares.


def _by_label(entities: Iterable[Entity]) -> defaultdict[str, set[Range]]:
    ranges = defaultdict(set)
    for entity in entities:
        ranges[entity.label].add((entity.start, entity.end))
    return ranges


def _overlapping_pairs(gold: set[Range], predicted: set[Range]) -> int:
    """The most pairs that share a character, with each span in one pair at most.

    In order of their ends, each span takes the waiting one that it overlaps and that ended first.
    """
    waiting: tuple[list[Range], list[Range]] = ([], [])  # Per side: (end, start) of the spans not yet paired.
    pairs = 0
    for end, start, side in sorted(
        (end, start, side) for side, spans in enumerate((gold, predicted)) for start, end in spans
    ):
        others = waiting[1 - side]
        earliest = bisect_right(others, start, key=lambda other: other[0])
        if earliest < len(others):
            del others[earliest]
            pairs += 1
        else:
            waiting[side].append((end, start))
    return pairs


def count_spans(gold: Document, predicted: Document) -> tuple[dict[str, Counts], dict[str, Counts]]:
    """A note's strict and overlap counts by label. Both need the same label; a span given twice counts once."""
    wanted, given = _by_label(gold.entities), _by_label(predicted.entities)
    strict, overlap = {}, {}
    for label in wanted.keys() | given.keys():
        sizes = len(given[label]), len(wanted[label])
        strict[label] = Counts(len(wanted[label] & given[label]), *sizes)
        overlap[label] = Counts(_overlapping_pairs(wanted[label], given[label]), *sizes)
    return strict, overlap


def by_place(note: Document) -> dict[Place, Entity]:
    return {(entity.start, entity.end, entity.label): entity for entity in note.entities}
