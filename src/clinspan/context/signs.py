"""Tell the minus signs of shorthand, as in "-CP, -SOB, +cough", from bullets."""

from clinspan.arrays import Bytes
from clinspan.compiled import bare_kernel
from clinspan.context.marks import Marks
from clinspan.context.phrase_table import ALLERGIES, NO_SECTION, PLAN, SOCIAL_HISTORY
from clinspan.context.roles import ABSENT, AND, COMMA, ENTITY, FULL_STOP, HEADER, LINE, NOTE, PRESENT, SIGN
from clinspan.text.tokens import GLUED, NEW_LINE


@bare_kernel
def _leads_entity(marks: Marks, mark: int, gaps: Bytes) -> bool:
    firsts, ends, roles, _ = marks
    if not (roles[mark] & SIGN and roles[mark + 1] & ENTITY):
        return False
    return bool(firsts[mark + 1] == ends[mark] and gaps[ends[mark]] == GLUED)


@bare_kernel
def _next_sign(marks: Marks, sign: int, gaps: Bytes) -> int:
    """The mark of the sign that follows this one's entity on the same line, or 0."""
    firsts, ends, roles, _ = marks
    mark = sign + 2
    while not roles[mark] & LINE and firsts[mark] < ends[sign + 1]:  # A phrase inside the entity.
        mark += 1
    if roles[mark] & LINE or firsts[mark] != ends[sign + 1]:
        return 0
    if roles[mark] & (COMMA | AND | FULL_STOP):
        mark += 1
        if firsts[mark] != ends[mark - 1]:
            return 0
    elif gaps[firsts[mark]] == GLUED:  # A hyphen.
        return 0
    return mark if _leads_entity(marks, mark, gaps) else 0


@bare_kernel
def settle_signs(marks: Marks, gaps: Bytes) -> None:
    """Settle the dashes in each run of signed entities. One that stands alone keeps its SIGN, for `read_ahead`."""
    firsts, ends, roles, sections = marks
    section, last = NO_SECTION, 0
    for first in range(len(roles) - 1):
        if roles[first] & (HEADER | NOTE):
            section = sections[first] if roles[first] & HEADER else NO_SECTION
        if not roles[first] & SIGN or first <= last or gaps[firsts[first]] == GLUED:
            continue
        if not _leads_entity(marks, first, gaps):
            continue
        last, count, has_plus, crosses_stop = first, 1, roles[first] & PRESENT != 0, False
        following = _next_sign(marks, first, gaps)
        while following:
            has_plus |= roles[following] & PRESENT != 0
            crosses_stop |= roles[following - 1] & FULL_STOP != 0
            last, count = following, count + 1
            following = _next_sign(marks, last, gaps)
        runs_on = firsts[last + 2] > ends[last + 1]
        if count == 1 or (count == 2 and has_plus and runs_on and gaps[firsts[first]] >= NEW_LINE):
            continue  # "-Cellulitis, +MRSA swab" is one item of a list.
        # An export that drops line breaks turns a bulleted list into a run of dashes.
        bullets = not has_plus and (crosses_stop or (ALLERGIES <= section <= PLAN and section != SOCIAL_HISTORY))
        for mark in range(first, last + 1):
            if roles[mark] & SIGN and roles[mark] & ABSENT:
                roles[mark] = 0 if bullets else roles[mark] & ~SIGN
