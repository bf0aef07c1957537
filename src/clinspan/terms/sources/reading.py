"""Choose the reader for a term list, and settle each entry's label."""

from collections.abc import Iterator
from pathlib import Path

from clinspan.errors import InputError
from clinspan.formats.options import TermOptions
from clinspan.formats.tables.table import KINDS
from clinspan.terms.sources.row import TermRow
from clinspan.terms.sources.tabular import read_term_table


def read_term_rows(path: Path, options: TermOptions = TermOptions()) -> Iterator[TermRow]:  # noqa: B008
    """Stream a list's entries, synonyms included, with `options.label_map` applied."""
    for row in read_term_table(path, KINDS.get(path.suffix.lower(), "tsv"), options):
        label = row.label or options.label or options.default_label
        if not label:
            raise InputError(f"{path}, line {row.line}: the term has no label. Give one with --label.")
        if row.term and (label := options.label_map.get(label, label)):
            yield row if label == row.label else row._replace(label=label)
