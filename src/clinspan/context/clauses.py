"""Read the marks from right to left, to learn what only later words can tell."""

from clinspan.arrays import Bytes
from clinspan.compiled import kernel
from clinspan.context.marks import Marks
from clinspan.context.roles import (
    AHEAD,
    AND,
    ANSWER,
    ASIDE,
    ASSERTING,
    BARE_ITEM,
    BEHIND,
    BEHIND_SHIFT,
    CLOSE_BRACKET,
    COLON,
    COMMA,
    ENDS,
    ENTITY,
    FULL_STOP,
    LIST_END,
    NEW_CLAUSE,
    OPENER,
    OR,
    OR_FOLLOWS,
    PRESENT,
    RELATIVE,
    SEPARATOR,
    SIGN,
    VERB,
)
from clinspan.text.tokens import GLUED, PUNCTUATION, SPACED, TITLE_CASE

_NEAR = 3  # Tokens.
_PREDICATE = VERB | (ASSERTING | PRESENT) << BEHIND_SHIFT


@kernel
def _points_back(marks: Marks, mark: int, shapes: Bytes, gaps: Bytes) -> bool:
    """Whether a trigger that can face either way is about what precedes it. Later marks are already settled."""
    firsts, ends, roles, _ = marks
    following, distance = roles[mark + 1], firsts[mark + 1] - ends[mark]
    # What the next entity is followed by: "no [cough]: yes", "(-) [cough] (+)".
    beyond = roles[mark + 2] if following & ENTITY and firsts[mark + 2] == ends[mark + 1] else 0
    if roles[mark] & ANSWER:
        if distance == 0 and following & (FULL_STOP | COMMA | CLOSE_BRACKET):
            return True
        if distance == 0 and beyond & (COLON | ANSWER) and not beyond & AHEAD:
            return bool(roles[mark - 1] & (COLON | ENTITY) or shapes[firsts[mark]] == PUNCTUATION)
        next_label = following & COLON and 0 < distance <= _NEAR and shapes[ends[mark]] == TITLE_CASE
        return bool(next_label and roles[mark - 1] & COLON)
    if roles[mark - 1] & FULL_STOP and ends[mark - 1] == firsts[mark]:
        return False
    if roles[mark - 1] & ENTITY and gaps[firsts[mark]] == GLUED and shapes[firsts[mark]] == PUNCTUATION:
        return True
    return bool(not following & (ENTITY | AHEAD) or distance > _NEAR or beyond & (BEHIND | COLON))


@kernel
def _is_sign(marks: Marks, mark: int, gaps: Bytes) -> bool:
    """Whether a dash is a minus, as in "+cough -fever", and not a bullet or a hyphen."""
    firsts, ends, roles, _ = marks
    if gaps[firsts[mark]] != SPACED or ends[mark] == len(gaps) or gaps[ends[mark]] != GLUED:
        return False
    after_sign = roles[mark - 1] & ENTITY and roles[mark - 2] & SIGN
    return bool(ends[mark - 1] == firsts[mark] and (roles[mark - 1] & (COMMA | COLON) or after_sign))


@kernel
def read_ahead(marks: Marks, shapes: Bytes, gaps: Bytes) -> None:
    """Give each trigger one direction, and tell each separator about the item that it opens."""
    firsts, ends, roles, _ = marks
    or_follows = has_predicate = has_list_end = False
    bare = True  # The item is entities and nothing else.
    for mark in range(len(roles) - 2, 0, -1):
        role = roles[mark]
        if role & AHEAD and role & BEHIND:
            role &= ~AHEAD if _points_back(marks, mark, shapes, gaps) else ~BEHIND
        elif role & ANSWER and not _points_back(marks, mark, shapes, gaps):
            role &= ~BEHIND
        if role & SIGN and not _is_sign(marks, mark, gaps):
            role &= ~AHEAD
        if role & RELATIVE and roles[mark - 1] & ASIDE and firsts[mark] - ends[mark - 1] <= _NEAR:
            role &= ~AHEAD  # "Brought in by her mother."

        touches_next = firsts[mark + 1] <= ends[mark]
        bare &= touches_next
        if role & (COMMA | AND):
            opens = touches_next and roles[mark + 1] & (OPENER | ASSERTING | PRESENT)
            role |= OR_FOLLOWS if or_follows else NEW_CLAUSE if has_predicate or opens else 0
            role |= BARE_ITEM if bare and (has_list_end or not or_follows) else 0
        if role & (COMMA | FULL_STOP):
            bare, has_list_end = True, False
        elif role and not role & (ENTITY | SEPARATOR | LIST_END):
            bare = False
        has_list_end |= role & LIST_END != 0
        if role & (SEPARATOR | FULL_STOP | ENDS | ASSERTING):
            has_predicate = False
        has_predicate |= role & _PREDICATE != 0 and not role & FULL_STOP
        or_follows = role & OR != 0 or (or_follows and not role & (FULL_STOP | ENDS | ASSERTING | VERB | ASIDE | COLON))
        roles[mark] = role
