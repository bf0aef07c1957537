"""Terms to force or block, each tried by the tagger's own matching against all the notes."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from clinspan.document import Document, Entity
from clinspan.evaluation.mistakes import Mistake
from clinspan.evaluation.report import NotePairs
from clinspan.evaluation.spans import Place, by_place
from clinspan.terms.sources import TermRow
from clinspan.terms.termlist import compile_terms, spellings_of
from clinspan.text.tokens import tokenise

_LONGEST_TERM = 100
_NOTES_AT_A_TIME = 500


class Suggestion(NamedTuple):
    term: str
    label: str
    fixes: int
    breaks: int


class _Note:
    """What a term's match would do to one note: the errors that it fixes, and the new ones that it makes."""

    def __init__(self, gold: Document, predicted: Document) -> None:
        self._gold, self._found = by_place(gold), by_place(predicted)
        self._places = sorted(self._gold.keys() | self._found.keys())
        self._furthest = list(accumulate((end for _, end, _ in self._places), max))

    def if_forced(self, match: Place) -> tuple[int, int]:
        if match in self._found:
            return 0, 0
        displaced = sum(place in self._gold and place in self._found for place in self._touching(match))
        return int(match in self._gold), int(match not in self._gold) + displaced

    def if_blocked(self, match: Place) -> tuple[int, int]:
        """A gold entity counts as broken even if it was missed, since no forced term could bring it back."""
        inside = [place for place in self._touching(match) if match[0] <= place[0] and place[1] <= match[1]]
        breaks = sum(place in self._gold for place in inside)
        return len(inside) - breaks, breaks

    def _touching(self, match: Place) -> list[Place]:
        near = self._places[bisect_left(self._furthest, match[0] + 1) : bisect_left(self._places, (match[1],))]
        return [place for place in near if place[1] > match[0]]


def terms_to_force(pairs: NotePairs, mistakes: Sequence[Mistake]) -> list[Suggestion]:
    return _worthwhile(pairs, (mistake.gold for mistake in mistakes if mistake.gold), _Note.if_forced)


def terms_to_block(pairs: NotePairs, mistakes: Sequence[Mistake]) -> list[Suggestion]:
    return _worthwhile(pairs, (mistake.found for mistake in mistakes if mistake.found), _Note.if_blocked)


def _worthwhile(
    pairs: NotePairs, entities: Iterable[Entity], effect: Callable[[_Note, Place], tuple[int, int]]
) -> list[Suggestion]:
    """Those that fix more than they break, the best first."""
    rows = _candidates(entities)
    fixes, breaks = [0] * len(rows), [0] * len(rows)
    for note, number, start, end in _matches(pairs, rows):
        fixed, broken = effect(note, (start, end, rows[number].label))
        fixes[number] += fixed
        breaks[number] += broken
    tried = [Suggestion(row.term, row.label, *counts) for row, *counts in zip(rows, fixes, breaks, strict=True)]
    return sorted((term for term in tried if term.fixes > term.breaks), key=lambda term: term.breaks - term.fixes)


def _candidates(entities: Iterable[Entity]) -> list[TermRow]:
    """One for each spelling, in its commonest form and label."""
    forms = Counter((" ".join(e.text.split()), e.label) for e in entities if len(e.text) <= _LONGEST_TERM)
    ranked = [TermRow(term, label, "", "", 0) for (term, label), _ in forms.most_common()]
    rows: dict[int, TermRow] = {}
    for spelling, row in zip(spellings_of([row.term for row in ranked]).tolist(), ranked, strict=True):
        rows.setdefault(spelling, row)
    return list(rows.values())


def _matches(pairs: NotePairs, rows: Sequence[TermRow]) -> Iterator[tuple[_Note, int, int, int]]:
    """The note, the row's number, and the start and end of each match."""
    terms = compile_terms(rows, "suggestions")
    for first in range(0, len(pairs), _NOTES_AT_A_TIME):
        batch = pairs[first : first + _NOTES_AT_A_TIME]
        notes, tokens = [_Note(*pair) for pair in batch], tokenise([gold.text for gold, _ in batch])
        found = terms.match(tokens, plurals=False)
        yield from zip(
            [notes[number] for number in tokens.note_bounds.searchsorted(found.firsts, "right") - 1],
            terms.entry_rows[found.entries].tolist(),
            tokens.starts[found.firsts].tolist(),
            tokens.ends[found.ends - 1].tolist(),
            strict=True,
        )
