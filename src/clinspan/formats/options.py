"""How to read notes, corpora and term lists."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """`label_map` renames labels; an empty new name drops the label."""

    format: str | None = None
    encoding: str = "utf-8"
    label_map: Mapping[str, str] = field(default_factory=dict)
    # For tables of notes.
    text_column: str | None = None
    id_column: str | None = None
    keep_columns: tuple[str, ...] = ()
    line_column: str | None = None  # Numbers the rows of a note that was split.
    sheet: str | None = None


@dataclass(frozen=True, kw_only=True)
class TermOptions:
    encoding: str = "utf-8"
    label_map: Mapping[str, str] = field(default_factory=dict)
    label: str | None = None  # For a list that has no labels of its own.
