"""Find the entities that each trigger governs, after ConText (Harkema et al., 2009), with lists and clauses added.

Results go into `causes`, of shape (marks, effects): the mark of the trigger that gives that effect, or 0.
"""

import numpy as np

from clinspan.arrays import Bytes, Ints
from clinspan.compiled import kernel
from clinspan.context.lines import label_colon
from clinspan.context.marks import Marks
from clinspan.context.roles import (
    ABSENT,
    AHEAD,
    ALLERGY,
    AND,
    ASIDE,
    ASSERTING,
    BARE_ITEM,
    BEHIND,
    BEHIND_SHIFT,
    CLOSE_BRACKET,
    COLON,
    COMMA,
    EFFECT_COUNT,
    EFFECTS,
    ENDS_SHIFT,
    ENTITY,
    FULL_STOP,
    HEADER,
    HISTORICAL,
    HYPOTHETICAL,
    IGNORED,
    LIMIT,
    LINE,
    LIST_AHEAD,
    LIST_BEHIND,
    LIST_END,
    NEW_CLAUSE,
    NEXT_ONLY,
    NOTE,
    OPEN_BRACKET,
    OR,
    OR_FOLLOWS,
    PARAGRAPH,
    POSSIBLE,
    PRESENT,
    PREVIOUS_ONLY,
    SEPARATOR,
    SOMEONE_ELSE,
    VERB,
)
from clinspan.text.tokens import CHINESE, GLUED, NUMBER, PUNCTUATION, SPACED

# The most tokens from one link of a scope (trigger, entity, separator) to the next.
_REACH_AHEAD, _REACH_BEHIND = 12, 8
# Effects that belong to a noun phrase. A condition or a relative governs whole clauses.
_PHRASAL = ABSENT | POSSIBLE | HISTORICAL | ALLERGY


@kernel
def record(causes: Ints, entity: int, effects: int, trigger: int) -> None:
    for effect in range(EFFECT_COUNT):
        if effects >> effect & 1:
            causes[entity, effect] = trigger


@kernel
def _ended_by_separator(role: int, chinese: bool, lists: int, enumerated: bool) -> int:
    """The effects that do not pass a separator. `lists` are those whose trigger takes a list."""
    if role & COMMA and chinese:  # A list takes 、 so a comma ends it, unless the writer lists with commas.
        passing = lists if role & BARE_ITEM and not enumerated else 0
        return EFFECTS & ~(passing | SOMEONE_ELSE)
    if role & NEW_CLAUSE:
        return _PHRASAL | (HYPOTHETICAL & ~lists)
    return EFFECTS & ~(lists | SOMEONE_ELSE) if role & COMMA and not role & OR_FOLLOWS else 0


@kernel
def _govern_sentence(
    marks: Marks, start: int, shapes: Bytes, gaps: Bytes, scopes: int, triggers: Ints, causes: Ints
) -> tuple[int, int]:
    """Apply the triggers from the mark after `start` to the next full stop. Return its mark and the scopes still open.

    `scopes` and the masks below hold a bit for each effect, and `triggers` holds the mark that opened each.
    """
    firsts, ends, roles, _ = marks
    lists = scopes  # The trigger takes a list.
    first_item = 0  # No separator has been passed since the trigger.
    fresh = 0  # Only words of the rules stand since the trigger: "does not appear to have".
    next_only = paused = bracketed = 0
    link, enumerated = ends[start], False
    mark = start + 1
    while not roles[mark] & FULL_STOP:
        role, first = roles[mark], firsts[mark]
        distance = first - ends[mark - 1]
        chinese = shapes[first] == CHINESE or shapes[firsts[mark - 1]] == CHINESE
        if distance > (3 if chinese else 1):
            fresh = 0
        if role and not (role & ENTITY and distance <= 0 and (fresh & next_only or gaps[first] == GLUED)):
            scopes &= ~next_only
        if first - link > _REACH_AHEAD:
            scopes &= SOMEONE_ELSE | HYPOTHETICAL & lists

        ending = role >> ENDS_SHIFT
        if role & ENTITY:
            spaced = chinese and gaps[first] == SPACED and distance == 0 and roles[mark - 1] & ENTITY
            if spaced and firsts[mark + 1] > ends[mark]:  # A space stands for a comma: 无发热 咳嗽3天.
                scopes &= ~_PHRASAL
            for effect in range(EFFECT_COUNT):
                if (scopes & ~paused) >> effect & 1:
                    causes[mark, effect] = triggers[effect]
            link, fresh = ends[mark], 0
        elif role & SEPARATOR:
            chinese |= ends[mark] < firsts[mark + 1] + (roles[mark + 1] & NOTE == 0) and shapes[ends[mark]] == CHINESE
            if not (fresh and distance == 0 and shapes[first] != PUNCTUATION):
                ending |= _ended_by_separator(role, chinese, lists, enumerated or roles[mark - 1] & LIST_END != 0)
            enumerated |= role & OR != 0 and shapes[first] == PUNCTUATION
            paused = paused if role & AND else 0
            link, fresh, first_item = ends[mark], 0, 0
        if role & (VERB | PRESENT):
            ending |= _PHRASAL & ~fresh
        if role & LIMIT:
            ending |= (ABSENT | POSSIBLE) & first_item
        if role & ASIDE:
            paused |= scopes & _PHRASAL & ~(fresh if distance == 0 else 0)
        if role & COLON:
            ending |= 0 if distance == 0 and roles[mark - 1] & (AHEAD | IGNORED) else _PHRASAL
            lists |= scopes
        if role & OPEN_BRACKET:
            bracketed = ~scopes
        if role & CLOSE_BRACKET:
            ending, bracketed = ending | bracketed, 0
        scopes &= ~ending

        opening = role & AHEAD & ~PRESENT
        if opening == ABSENT | HISTORICAL and scopes & fresh & ABSENT and not roles[mark - 1] & HISTORICAL:
            scopes, opening = scopes & ~ABSENT, 0  # "No resolution of the effusion."
        if opening:
            if opening & SOMEONE_ELSE:
                scopes &= ~SOMEONE_ELSE
            if opening & ASSERTING:
                scopes &= ~(paused & ASSERTING)
            if role & NEXT_ONLY:  # It must not cut short a scope that is open.
                opening &= ~scopes | paused
            for effect in range(EFFECT_COUNT):
                if opening >> effect & 1:
                    triggers[effect] = mark
            scopes, fresh, first_item, paused = (
                scopes | opening,
                fresh | opening,
                first_item | opening,
                paused & ~opening,
            )
            lists = lists | opening if role & LIST_AHEAD else lists & ~opening
            next_only = next_only | opening if role & NEXT_ONLY else next_only & ~opening
            link = ends[mark]
            enumerated |= distance > 0  # In 口唇无发绀 the trigger has a subject, and the next item will have its own.
        mark += 1
    return mark, scopes


@kernel
def govern_ahead(marks: Marks, shapes: Bytes, gaps: Bytes, causes: Ints) -> None:
    """Apply the triggers that precede their entities. A line such as "Denies:" also governs the items below it."""
    firsts, ends, roles, _ = marks
    triggers, heading_triggers = np.zeros(EFFECT_COUNT, np.int32), np.zeros(EFFECT_COUNT, np.int32)
    heading = scopes = mark = 0
    bulleted = False
    while mark < len(roles) - 1:
        role = roles[mark]
        if role & LINE:
            has_bullet = shapes[firsts[mark]] in (PUNCTUATION, NUMBER)
            if role & NOTE or roles[mark + 1] & HEADER:
                heading = 0
            elif roles[mark - 1] & COLON and ends[mark - 1] == firsts[mark]:
                heading, bulleted = scopes, has_bullet
                triggers, heading_triggers = heading_triggers, triggers
            elif role & PARAGRAPH or has_bullet != bulleted:
                heading = 0
            if heading and not bulleted and (label_colon(marks, mark) or roles[mark - 1] & FULL_STOP):
                heading = 0
        inherited = heading if role & LINE else 0
        if inherited:
            for effect in range(EFFECT_COUNT):
                triggers[effect] = heading_triggers[effect]
        mark, scopes = _govern_sentence(marks, mark, shapes, gaps, inherited, triggers, causes)


@kernel
def _subject(marks: Marks, trigger: int, shapes: Bytes) -> tuple[int, int]:
    """The range of marks that a trigger after its entities is about. It stops at any earlier trigger."""
    firsts, ends, roles, _ = marks
    takes_list = roles[trigger] & LIST_BEHIND != 0
    start = end = trigger
    link, nearest = firsts[trigger], 0
    separators = 0  # The kinds passed.
    passed_verb = False
    mark = trigger - 1
    boundary = FULL_STOP | AHEAD | BEHIND | (roles[trigger] & BEHIND) << (ENDS_SHIFT - BEHIND_SHIFT)
    while link - ends[mark] <= _REACH_BEHIND and not roles[mark] & boundary:
        role = roles[mark]
        touches_trigger = ends[mark] == firsts[trigger]
        if role & ENTITY:
            link, nearest = firsts[mark], nearest or mark
        elif role & (COLON | OPEN_BRACKET) and (nearest or separators):
            break
        elif role & (VERB | ASIDE) and separators:  # "Had a cough and the fever resolved" is two clauses.
            return (mark if takes_list and role & VERB else start), end
        elif role & ASIDE and nearest:
            if not (roles[mark - 1] & ENTITY and ends[mark - 1] >= firsts[mark]):
                return nearest, end  # "After antibiotics the rash resolved."
            end = mark  # "Pain after surgery resolved."
        elif role & VERB:
            if nearest:
                break
            passed_verb = True
        elif role & SEPARATOR and not (role & COMMA and touches_trigger):
            start = mark
            in_list = separators & (AND | OR) != 0 and shapes[firsts[mark - 1]] != CHINESE
            lacks_subject = touches_trigger or (passed_verb and not nearest and ends[mark] == firsts[mark + 1])
            in_list |= takes_list and role & BARE_ITEM != 0
            if (role & COMMA and not in_list) or role & separators & AND or lacks_subject:
                break
            link, separators = firsts[mark], separators | role
        mark -= 1
    if separators and (roles[mark] & BEHIND or (roles[mark] & ASSERTING and not takes_list)):
        return start, end  # The first item has its own trigger: "No cough and the fever resolved."
    return mark + 1, end


@kernel
def govern_behind(marks: Marks, shapes: Bytes, causes: Ints) -> None:
    """Apply the triggers that follow their entities."""
    firsts, ends, roles, _ = marks
    for trigger in range(1, len(roles) - 1):
        effects = roles[trigger] >> BEHIND_SHIFT & EFFECTS & ~PRESENT
        if not effects:
            continue
        if roles[trigger] & PREVIOUS_ONLY:
            start, end = trigger - (ends[trigger - 1] >= firsts[trigger]), trigger
        else:
            start, end = _subject(marks, trigger, shapes)
        for mark in range(start, end):
            if roles[mark] & ENTITY:
                record(causes, mark, effects, trigger)
