"""Run the rules over a batch, and turn what they find into the fields of entities."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clinspan.arrays import Bytes, Hashes, Ints
from clinspan.compiled import bare_kernel
from clinspan.context.clauses import read_ahead
from clinspan.context.lines import join_lines
from clinspan.context.marks import Marks, find_entity_ends, find_marks
from clinspan.context.phrase_table import ALLERGIES, build_table
from clinspan.context.roles import (
    ABSENT,
    ALLERGY,
    EFFECT_COUNT,
    EFFECTS,
    ENTITY,
    FAMILY,
    HISTORICAL,
    HYPOTHETICAL,
    OTHER,
    POSSIBLE,
)
from clinspan.context.rule_files import read_rules
from clinspan.context.scope_ahead import govern_ahead
from clinspan.context.scope_behind import govern_behind
from clinspan.context.sections import apply_sections
from clinspan.context.signs import settle_signs
from clinspan.document import Assertion, Document, Experiencer
from clinspan.text.sentences import find_breaks
from clinspan.text.tokens import CAPITALS, GLUED, Tokens, tokenise

_BUILT_IN = [Path(__file__).parent / "rules" / f"{name}.rules" for name in ("symbols", "en", "zh")]


def _by_effects(default: str, names: dict[int, str]) -> np.ndarray:
    """For every set of effects, the name of the one among `names` that it holds."""
    return np.array([names.get(effects & sum(names), default) for effects in range(EFFECTS + 1)], object)


_ASSERTIONS = _by_effects("present", {ABSENT: "absent", POSSIBLE: "possible", HYPOTHETICAL: "hypothetical"})
_EXPERIENCERS = _by_effects("patient", {FAMILY: "family", OTHER: "other"})


class Findings(NamedTuple):
    """One item for each entity."""

    assertions: list[Assertion]
    experiencers: list[Experiencer]
    historical: list[bool]
    sections: list[str | None]
    triggers: list[list[tuple[int, int]]]  # Offsets into the entity's note, in order.


@bare_kernel
def _conclude(marks: Marks, causes: Ints, firsts: Ints, effects: Bytes, sections: Ints, reasons: Ints) -> int:
    """Fill each entity's effects and section, and a row (entity, mark) of `reasons` for each trigger that counts."""
    _, ends, roles, mark_sections = marks
    mark = count = 0
    for entity in range(len(firsts)):
        while mark < len(roles) - 1 and not (roles[mark] & ENTITY and ends[mark] > firsts[entity]):
            mark += 1
        found = 0
        for effect in range(EFFECT_COUNT):
            found |= (causes[mark, effect] > 0) << effect
        if found & HYPOTHETICAL:  # "If there is no fever", "if the rash has resolved"
            found &= ~(ABSENT | POSSIBLE | HISTORICAL)
        elif found & ABSENT:  # "No findings suspicious for cancer"
            found &= ~POSSIBLE
        if found & OTHER:
            found &= ~FAMILY
        effects[entity], sections[entity] = found, ALLERGIES if found & ALLERGY else mark_sections[mark]
        previous = 0
        while found:
            earliest = len(roles)
            for effect in range(EFFECT_COUNT):
                if found >> effect & 1 and previous < causes[mark, effect] < earliest:
                    earliest = causes[mark, effect]
            if earliest == len(roles):
                break
            reasons[count, 0], reasons[count, 1], previous = entity, earliest, earliest
            count += 1
    return count


def _past_own_negation(tokens: Tokens, firsts: Ints, ends: Ints) -> Ints:
    """A span such as "no signs of infection" holds its own trigger, which must stand outside it to fire."""
    negated = (tokens.keys[firsts] == _negations()[:, None]).any(axis=0)
    negated &= (ends - firsts > 1) & (tokens.shapes[firsts] != CAPITALS)
    negated[negated] = tokens.gaps[firsts[negated] + 1] != GLUED  # Not "no-reflow", nor "NO synthase".
    return np.maximum.accumulate(firsts + negated, dtype=np.int32)


@cache
def _negations() -> Hashes:
    return tokenise(["no without"]).keys


class Context:
    """The built-in English and Chinese rules, and those of `rule_files`, which win where they name the same phrase.

    Rules files are UTF-8, whatever the notes' encoding.
    """

    def __init__(self, rule_files: Sequence[Path] = ()) -> None:
        lists: dict[str, str] = {}
        built_in = [rule for path in _BUILT_IN for rule in read_rules(path, lists)]
        self._table, names = build_table([built_in, *(read_rules(Path(path), lists) for path in rule_files)])
        self._section_names = np.array(names, object)

    def assess(self, tokens: Tokens, breaks: Bytes, firsts: Ints, ends: Ints) -> Findings:
        """Entity i covers the batch's tokens from firsts[i] up to ends[i], at least one. `firsts` is sorted."""
        if not len(firsts):
            return Findings([], [], [], [], [])
        firsts, ends = np.ascontiguousarray(firsts, np.int32), np.ascontiguousarray(ends, np.int32)
        firsts = _past_own_negation(tokens, firsts, ends)
        room = 2 * len(breaks) + len(firsts) + 1  # A token can start a line and a phrase.
        marks = Marks(*(np.empty(room, kind) for kind in (np.int32, np.int32, np.int64, np.int32)))  # type: ignore[arg-type]
        count = find_marks(tokens, breaks, find_entity_ends(len(breaks), firsts, ends), self._table, marks)
        marks = Marks._make(column[:count] for column in marks)
        join_lines(marks, tokens.shapes, breaks)
        settle_signs(marks, tokens.gaps)
        read_ahead(marks, tokens.shapes, tokens.gaps)

        causes = np.zeros((count, EFFECT_COUNT), np.int32)
        apply_sections(marks, tokens.shapes, causes)
        govern_ahead(marks, tokens.shapes, tokens.gaps, causes)
        govern_behind(marks, tokens.shapes, causes)

        effects, sections = np.empty(len(firsts), np.uint8), np.empty(len(firsts), np.int32)
        reasons = np.empty((EFFECT_COUNT * len(firsts), 2), np.int32)
        entities, causing = reasons[: _conclude(marks, causes, firsts, effects, sections, reasons)].T
        starts, stops = tokens.starts[marks.firsts[causing]], tokens.ends[marks.ends[causing] - 1]
        triggers: list[list[tuple[int, int]]] = [[] for _ in range(len(firsts))]
        for entity, span in zip(entities.tolist(), zip(starts.tolist(), stops.tolist(), strict=True), strict=True):
            triggers[entity].append(span)
        return Findings(
            _ASSERTIONS[effects].tolist(),
            _EXPERIENCERS[effects].tolist(),
            (effects & HISTORICAL != 0).tolist(),
            self._section_names[sections].tolist(),
            triggers,
        )

    def annotate(self, documents: Sequence[Document]) -> None:
        """Set the context fields of the documents' entities, which may overlap, be unsorted or cut tokens."""
        tokens = tokenise([document.text for document in documents])
        placed = []
        for document, low, high in zip(documents, tokens.note_bounds[:-1], tokens.note_bounds[1:], strict=True):
            firsts = low + np.searchsorted(tokens.ends[low:high], [e.start for e in document.entities], "right")
            ends = low + np.searchsorted(tokens.starts[low:high], [e.end for e in document.entities])
            for entity, first, end in zip(document.entities, firsts.tolist(), ends.tolist(), strict=True):
                if first < end:
                    placed.append((first, end, entity))
                else:  # It is white space.
                    entity.assertion, entity.experiencer, entity.historical = "present", "patient", False
                    entity.section, entity.triggers = None, []
        placed.sort(key=lambda place: place[0])
        spans = np.array([place[:2] for place in placed], np.int32).reshape(-1, 2)
        findings = self.assess(tokens, find_breaks(tokens), spans[:, 0], spans[:, 1])
        for (_, _, entity), found in zip(placed, zip(*findings, strict=True), strict=True):
            entity.assertion, entity.experiencer, entity.historical, entity.section, entity.triggers = found
