"""Read the marks from right to left, to learn what only later words can tell."""

from clinspan.arrays import Bytes
from clinspan.compiled import bare_kernel
from clinspan.context.marks import Marks
from clinspan.context.roles import (
    ABSENT,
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
    ENDS_SHIFT,
    ENTITY,
    FULL_STOP,
    HISTORICAL,
    LIST_END,
    NEW_CLAUSE,
    NEW_FINDING,
    OPEN_BRACKET,
    OPENER,
    OR,
    OR_FOLLOWS,
    POSSIBLE,
    PRESENT,
    PREVIOUS_ONLY,
    RELATIVE,
    SEPARATOR,
    SIGN,
    VERB,
)
from clinspan.text.tokens import GLUED, PUNCTUATION, SPACED, TITLE_CASE

_NEAR = 3  # Tokens.
_ENDS_LIST = FULL_STOP | ASSERTING | ABSENT << ENDS_SHIFT
_PREDICATE = VERB | (ASSERTING | PRESENT) << BEHIND_SHIFT


@bare_kernel
def _points_back(marks: Marks, mark: int, shapes: Bytes, gaps: Bytes) -> bool:
    """Whether a trigger that can face either way is about what precedes it. Later marks are already settled."""
    firsts, ends, roles, _ = marks
    after = mark + 1 + (roles[mark + 1] == OPENER)  # "Excluded a tumour."
    following, distance = roles[after], firsts[after] - ends[mark]
    # What the next entity is followed by: "no [cough]: yes", "(-) [cough] (+)".
    beyond = roles[after + 1] if following & ENTITY and firsts[after + 1] == ends[after] else 0
    if roles[mark] & ANSWER:
        if distance == 0 and following & (FULL_STOP | COMMA | CLOSE_BRACKET):
            return True
        if distance == 0 and beyond & (COLON | ANSWER) and not beyond & AHEAD:
            return bool(roles[mark - 1] & (COLON | ENTITY) or shapes[firsts[mark]] == PUNCTUATION)
        next_label = following & COLON and 0 < distance <= _NEAR and shapes[ends[mark]] == TITLE_CASE
        return bool(next_label and roles[mark - 1] & COLON)
    if roles[mark - 1] & FULL_STOP and ends[mark - 1] == firsts[mark]:
        return False
    if roles[mark] & PREVIOUS_ONLY:
        if not roles[mark - 1] & ENTITY or ends[mark - 1] < firsts[mark]:
            return bool(gaps[firsts[mark]] == GLUED and not roles[mark - 1] & (SEPARATOR | COLON | OPEN_BRACKET))
        if gaps[firsts[mark]] == GLUED:
            return True
        if roles[mark - 2] & PREVIOUS_ONLY and roles[mark - 3] & FULL_STOP and ends[mark - 3] == firsts[mark - 2]:
            return False  # The sentence starts with a mark, so all its marks lead.
    return bool(not following & (ENTITY | POSSIBLE | HISTORICAL) or distance > _NEAR or beyond & (BEHIND | COLON))


@bare_kernel
def _read_sign(marks: Marks, mark: int, gaps: Bytes) -> int:
    """The role of a dash or a plus. It is a sign in "+cough -fever", a colon in "fever - no", or a bullet or hyphen."""
    firsts, ends, roles, _ = marks
    if gaps[firsts[mark]] != SPACED or ends[mark] == len(gaps):
        return 0
    if gaps[ends[mark]] == SPACED and roles[mark] & ABSENT:
        return int(roles[mark]) if roles[mark - 1] & COMMA and ends[mark - 1] == firsts[mark] else COLON
    after_sign = roles[mark - 1] & ENTITY and roles[mark - 2] & SIGN and ends[mark - 2] == firsts[mark - 1]
    listed = ends[mark - 1] == firsts[mark] and (roles[mark - 1] & COMMA or after_sign)
    return int(roles[mark]) if roles[mark] & PRESENT or (listed and gaps[ends[mark]] == GLUED) else 0


@bare_kernel
def _is_suffix(marks: Marks, mark: int, shapes: Bytes, gaps: Bytes) -> bool:
    """Whether a trigger ends a compound, as in "CD20-negative". In "Abd-negative" the dash is a colon."""
    firsts, ends, roles, _ = marks
    first = firsts[mark]
    if not (roles[mark - 1] & SIGN and ends[mark - 1] == first and ends[mark] == first + 1):
        return False
    return bool(gaps[first] == GLUED and gaps[first - 1] == GLUED and shapes[first - 2] != TITLE_CASE)


@bare_kernel
def _follows_aside(marks: Marks, relative: int) -> bool:
    """Whether a relative is only mentioned in passing: "brought in by her mother"."""
    firsts, ends, roles, _ = marks
    mark = relative - 1
    while not roles[mark] & (FULL_STOP | COMMA | ENTITY | VERB) and firsts[relative] - ends[mark] <= _NEAR + 1:
        if roles[mark] & ASIDE:
            return True
        mark -= 1
    return False


@bare_kernel
def read_ahead(marks: Marks, shapes: Bytes, gaps: Bytes) -> None:
    """Give each trigger one direction, and tell each separator about the item that it opens."""
    firsts, ends, roles, _ = marks
    or_follows = has_predicate = has_list_end = False
    bare = True  # The item is entities and nothing else.
    for mark in range(len(roles) - 2, 0, -1):
        role = roles[mark]
        if role & AHEAD and role & BEHIND and not role & OR:  # "Versus" faces both ways.
            if not role & ANSWER and role & ABSENT and _is_suffix(marks, mark, shapes, gaps):
                on_entity = roles[mark - 2] & ENTITY and ends[mark - 2] == firsts[mark - 1]
                role &= ~AHEAD if on_entity else ~(AHEAD | BEHIND)
            else:
                role &= ~AHEAD if _points_back(marks, mark, shapes, gaps) else ~BEHIND
        elif role & ANSWER and not _points_back(marks, mark, shapes, gaps):
            role &= ~BEHIND
        if role & SIGN:
            role = _read_sign(marks, mark, gaps)
        if role & RELATIVE and _follows_aside(marks, mark):
            role &= ~AHEAD

        touches_next = firsts[mark + 1] <= ends[mark]
        bare &= touches_next
        if role & (COMMA | AND):
            opening = roles[mark + 1] if touches_next else 0
            if or_follows:  # "No fever, mild cough or wheeze" is one list after all.
                role |= OR_FOLLOWS
            elif has_predicate or opening & (ASSERTING | PRESENT):
                role |= NEW_CLAUSE
            elif opening & OPENER:
                role |= NEW_FINDING
            role |= BARE_ITEM if bare and (has_list_end or not or_follows) else 0
        if role & (COMMA | FULL_STOP):
            bare, has_list_end = True, False
        elif role and not role & (ENTITY | SEPARATOR | LIST_END):
            bare = False
        has_list_end |= role & LIST_END != 0
        if role & (SEPARATOR | _ENDS_LIST):
            has_predicate = False
        has_predicate |= role & _PREDICATE != 0 and not role & FULL_STOP
        or_follows = role & OR != 0 or (or_follows and not role & (_ENDS_LIST | VERB | ASIDE | COLON))
        roles[mark] = role
