"""Lists of one term a line."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from clinspan.errors import InputError
from clinspan.formats.source import read_lines
from clinspan.formats.tables.columns import HEADER_SEARCH_ROWS, Column
from clinspan.terms.sources.row import TermRow
from clinspan.terms.sources.tabular import TERM_NAMES


def has_table_header(path: Path, encoding: str) -> bool:
    """Excel saves a tab-separated table as .txt."""
    key = Column("--term-column", None, TERM_NAMES)
    with closing(read_lines(path, encoding)) as lines:
        rows = [re.split(r"[\t,;|]", line.replace('"', "").strip()) for line in islice(lines, HEADER_SEARCH_ROWS)]
    return any(len(cells) > 1 and key.positions(cells) for cells in rows)


def read_plain_terms(path: Path, encoding: str) -> Iterator[TermRow]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        term = line.strip()
        if "\t" in term:
            raise InputError(
                f"{path}, line {number} holds a tab, and one term a line was expected. If this is a table, name its "
                "columns in a first row (term, label, code), or give them by number: --term-column 1."
            )
        if term and not (number == 1 and term.casefold() in TERM_NAMES[0]):
            yield TermRow(term, "", "", "", number)
