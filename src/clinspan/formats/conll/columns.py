"""Find the token and the tag on a CoNLL line."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

DOCUMENT_START = "-DOCSTART-"
HEADER_NAMES = {"tag", "tags", "label", "labels", "ner", "ner_tag", "ner_tags"}
NESTED_TAG = re.compile(r"\|(?=[BIMESLU]-)")  # As in B-DNA|B-protein.
_UNNAMED_LABEL = "entity"
_TAG = re.compile(r"(?P<role>[BIMESLU])(?:[-_](?P<label>.+))?|(?P<label_first>.+)[-_](?P<role_last>[BIMES])")
_ROLES = {"M": "I", "L": "E", "U": "S"}
_PHRASES = {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "NC", "VC", "PC"}
_POSITION = re.compile(r"\d+(?:[-.:]\d+)?")
_SENTENCE_GAP = re.compile(r"\n\s*\n\S")
_MAX_COLUMNS = 40


class Tag(NamedTuple):
    role: str  # B, I, E, S or O.
    label: str


class Columns(NamedTuple):
    """Positions from 0, on a line of the usual `width`."""

    token: int = 0
    tag: int = 1
    width: int = 2
    has_bare_labels: bool = False  # `Drug` for every token of a drug, with no B- or I-.
    has_rivals: bool = False  # Another column holds entities too.

    def row(self, line: str) -> tuple[str, Tag] | None:
        """A line's token and tag, if it has both."""
        fields = split_fields(line)
        # On a line of another width, tabs part real columns, while a space may be inside the token.
        positions = (self.tag, self.tag + len(fields) - self.width)
        for at in positions if "\t" in line else reversed(positions):
            if 0 <= at < len(fields) > self.token != at and (tag := self._tag(fields[at])):
                is_split = "\t" not in line and self.width == 2 and at > 1
                return " ".join(fields[:at]) if is_split else fields[self.token], tag
        return None

    def _tag(self, field: str) -> Tag | None:
        return parse_tag(field) or (Tag("I", field) if self.has_bare_labels and field.strip() else None)


@lru_cache(maxsize=4096)
def parse_tag(field: str) -> Tag | None:
    if field == "O":
        return Tag("O", "")
    if match := _TAG.fullmatch(NESTED_TAG.split(field)[0]):
        role = match["role"] or match["role_last"]
        return Tag(_ROLES.get(role, role), match["label"] or match["label_first"] or _UNNAMED_LABEL)
    return None


def split_fields(line: str) -> list[str]:
    """In a file of one character a line, the character may be white space, or have been stripped as such."""
    line = line.rstrip(" \t")
    if "\t" in line:
        return [field.strip(" ") or " " for field in re.split("\t+", line)]
    fields = re.split(" +", line.lstrip(" "))
    return [" ", *fields] if len(fields) == 1 and parse_tag(fields[0]) else fields


def find_columns(lines: Sequence[str], chosen_tag: int | None = None) -> Columns | None:
    """Tell the columns from a file's first lines. None if no column mostly holds tags."""
    rows = [split_fields(line) for line in lines if line.strip() and not line.startswith((DOCUMENT_START, "#"))]
    rows = rows or [split_fields(line) for line in lines if line.startswith("#")]
    widths = Counter(len(row) for row in rows if 2 <= len(row) <= _MAX_COLUMNS)
    if not widths:
        return None
    width = max(sorted(widths), key=widths.__getitem__)
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
    tagged = [at for at, column in enumerate(columns) if 2 * _count_tags(column) > max(len(column), len(rows) / 2)]
    # A token can look like a tag, so the first column is the last resort.
    layers = [at for at in tagged if not _marks_syntax(columns[at])] if width > 2 else tagged
    layers = [at for at in layers if at] or layers or tagged
    filled = [at for at in layers if _has_roles(columns[at])]
    bare = [at for at in layers if any(field != "O" and field.lower() not in HEADER_NAMES for field in columns[at])]
    tag = next(iter(filled or bare or layers[-1:]), None) if chosen_tag is None else chosen_tag
    if tag is None or tag >= width:
        return None
    others = [at for at in range(width) if at != tag]
    token = next((at for at in others if not (at and at in tagged) and _holds_tokens(columns[at])), others[0])
    return Columns(token, tag, width, tag in bare and tag not in filled, chosen_tag is None and len(filled) > 1)


def _count_tags(column: Sequence[str]) -> int:
    return sum(parse_tag(field) is not None for field in column)


def _has_roles(column: Sequence[str]) -> bool:
    return any(field != "O" and parse_tag(field) for field in column)


def _marks_syntax(column: Sequence[str]) -> bool:
    """Phrase chunks and word boundaries are written like entities, but leave few tokens out or none."""
    labels = [tag.label for tag in map(parse_tag, column) if tag and tag.label]
    return 2 * sum(label in _PHRASES for label in labels) > len(labels) or len(labels) == len(column) >= 50


def _holds_tokens(column: Sequence[str]) -> bool:
    """Not token numbers or offsets, and not the id of a sentence or a note."""
    positions = sum(_POSITION.fullmatch(field) is not None for field in column)
    repeats = sum(before == after for before, after in pairwise(column))
    return positions < max(1, len(column) - 1) and 2 * repeats < len(column)


def _is_prose(field: str) -> bool:
    return " " in field.strip() or len(field.encode(errors="replace")) > 60


def looks_like(head: str) -> bool:
    if head.lstrip().startswith(DOCUMENT_START):
        return True
    lines = re.split(r"\r\n?|\n", head)[:2000]
    columns = find_columns(lines)
    if columns is None:
        return False
    rows = [row for row in map(split_fields, lines) if len(row) == columns.width]
    if 2 * sum(any(map(_is_prose, row[: max(columns.tag, columns.token + 1)])) for row in rows) > len(rows):
        return False  # A table of notes, with a column of blood groups, say.
    # "Hepatitis B" and "vitamin B-12" are not enough.
    tags = [row[columns.tag] for row in rows]
    if any(re.match(r"[BIS][-_]\D|.+-B$", tag) for tag in tags):
        return True
    has_other_header = not parse_tag(tags[0]) and tags[0].lower() not in HEADER_NAMES
    return tags.count("O") > 2 and (not has_other_header or _SENTENCE_GAP.search(head) is not None)
