"""Give each mark its section, and the effect that the section has on it."""

from clinspan.arrays import Bytes, Ints
from clinspan.compiled import bare_kernel
from clinspan.context.lines import label_colon
from clinspan.context.marks import Marks, record
from clinspan.context.phrase_table import ALLERGIES, FAMILY_HISTORY, MEDICATIONS, NO_SECTION, PAST_HISTORY
from clinspan.context.roles import (
    AHEAD,
    BEHIND,
    COLON,
    ENDS_SHIFT,
    ENTITY,
    FAMILY,
    FULL_STOP,
    HEADER,
    HISTORICAL,
    LINE,
    NOTE,
    OVERRIDES_SECTION,
    PARAGRAPH,
    SUBHEADING,
)
from clinspan.text.tokens import CAPITALS, LOWER_CASE, NUMBER, PUNCTUATION

_LONGEST_HEADER = 5  # Tokens.


@bare_kernel
def _is_unknown_header(marks: Marks, line: int, shapes: Bytes, section: int) -> bool:
    """Whether a line starts with a header that no rule names. Sections with subheadings are not ended by one."""
    firsts, _, roles, _ = marks
    first, end = firsts[line], label_colon(marks, line)
    if not NO_SECTION < section <= MEDICATIONS or shapes[first] in (LOWER_CASE, NUMBER, PUNCTUATION):
        return False
    if not end:
        end = line + 1
        while not roles[end] & FULL_STOP:
            end += 1
        alone = roles[line] & PARAGRAPH and roles[end] & LINE and firsts[end] - first <= _LONGEST_HEADER
        if not alone or shapes[first] != CAPITALS:
            return False
    within = 0
    for mark in range(line + 1, end):
        within |= roles[mark]
    if within & (HEADER | AHEAD | BEHIND) or (within & ENTITY and not within & SUBHEADING):
        return False
    # A past history has subheadings such as "Cardiac:". Staying too long in the first two would cost the most.
    return bool(section <= ALLERGIES or shapes[first] == CAPITALS)


@bare_kernel
def apply_sections(marks: Marks, shapes: Bytes, causes: Ints) -> None:
    """Spread `marks.sections` from the headers to all marks, and record the headers' effects in `causes`."""
    firsts, ends, roles, sections = marks
    section = header = effects = overridden = 0
    body = 0  # The section's first token after its header.
    for mark in range(len(roles) - 1):
        role = roles[mark]
        has_text = firsts[mark] > body
        if role & HEADER:
            section, header, body = sections[mark], mark, ends[mark]
            effects = FAMILY if section == FAMILY_HISTORY else HISTORICAL if section == PAST_HISTORY else 0
        elif role & COLON and mark == header + 1:
            body = ends[mark]
        elif role & NOTE or (role & LINE and has_text and _is_unknown_header(marks, mark, shapes, section)):
            section = effects = 0
        elif role & PARAGRAPH and has_text and section == FAMILY_HISTORY:
            effects = 0  # A later paragraph may be the patient's story again. If not, it names its relative.
        if role & FULL_STOP:
            overridden = 0
        elif role & OVERRIDES_SECTION and firsts[mark] > body + 1:  # Not "Family history: the patient denies..."
            overridden |= role >> ENDS_SHIFT
        sections[mark] = section
        if role & ENTITY and effects & ~overridden:
            record(causes, mark, effects, header)
