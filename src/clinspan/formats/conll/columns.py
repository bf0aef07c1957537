"""Find the token and the tag on a CoNLL line."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

DOCUMENT_START = "-DOCSTART-"
_UNNAMED_LABEL = "entity"
_TAG = re.compile(r"(?P<role>[BIMESLU])(?:[-_](?P<label>.+))?|(?P<label_first>.+)[-_](?P<role_last>[BIMES])")
_ROLES = {"M": "I", "L": "E", "U": "S"}


class Tag(NamedTuple):
    role: str  # B, I, E, S or O.
    label: str


class Columns(NamedTuple):
    token: int
    tag: int  # Counted from the right, since a token may hold the separator.


@lru_cache(maxsize=4096)
def parse_tag(field: str) -> Tag | None:
    if field == "O":
        return Tag("O", "")
    if match := _TAG.fullmatch(field):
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


def find_columns(lines: Sequence[str]) -> Columns | None:
    """The tags are in the last column that mostly holds tags."""
    rows = [split_fields(line) for line in lines if line.strip() and not line.startswith((DOCUMENT_START, "# "))]
    rows = rows or [split_fields(line) for line in lines if line.startswith("# ")]
    width = min(max(map(len, rows), default=0), 12)
    for column in range(-1, -width - 1, -1):
        if 2 * sum(len(row) > max(1, -column - 1) and bool(parse_tag(row[column])) for row in rows) > len(rows):
            if column == -width:
                return Columns(1, column) if width == 2 else None
            return Columns(int(width + column > 1 and _are_numbered(rows)), column)
    return None


def _are_numbered(rows: list[list[str]]) -> bool:
    return len(rows) > 1 and [row[0] for row in rows[:2]] in (["0", "1"], ["1", "2"]) and rows[-1][0].isdigit()


def _is_prose(field: str) -> bool:
    return " " in field.strip() or len(field.encode(errors="replace")) > 60


def looks_like(head: str) -> bool:
    if head.lstrip().startswith(DOCUMENT_START):
        return True
    lines = re.split(r"\r\n?|\n", head)[:2000]
    columns = find_columns(lines)
    if columns is None:
        return False
    rows = [row for row in map(split_fields, lines) if len(row) >= max(2, -columns.tag)]
    if 2 * sum(any(map(_is_prose, row[: columns.tag])) for row in rows) > len(rows):
        return False  # A table of notes, with a column of blood groups, say.
    # "Hepatitis B" and "vitamin B-12" are not enough.
    tags = [row[columns.tag] for row in rows]
    return tags.count("O") > 2 or any(re.match(r"[BIS][-_]\D|.+-B$", tag) for tag in tags)
