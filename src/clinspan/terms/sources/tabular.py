"""Term lists in CSV, TSV, XLSX and Parquet."""

import re
from collections.abc import Iterator
from pathlib import Path

from clinspan.errors import InputError
from clinspan.formats.options import TermOptions
from clinspan.formats.tables.columns import Column
from clinspan.formats.tables.table import open_table
from clinspan.terms.sources.row import TermRow

TERM_NAMES = (
    ("term", "terms", "术语", "词条"),
    (
        "name",
        "common name",
        "generic name",
        "drug name",
        "preferred name",
        "concept name",
        "名称",
        "药品名称",
        "通用名",
    ),
)
_LABEL_NAMES = (("label", "labels", "标签"), ("entity type", "实体类型"), ("type", "类型"), ("category", "类别"))
_CODE_NAMES = (("code", "codes", "编码", "代码"), ("cui", "concept id", "drugbank id"), ("id",))
_GROUP_NAMES = (("group", "分组"), ("drug class",))
_SYNONYM_NAMES = (("synonyms", "synonym", "aliases", "alias", "同义词", "别名"),)


def read_term_table(path: Path, kind: str, options: TermOptions) -> Iterator[TermRow]:
    key = Column("--term-column", options.term_column, TERM_NAMES)
    others = (
        # Beside --label drug, a formulary's "type" or "category" is not the label.
        Column("--label-column", options.label_column, _LABEL_NAMES[:2] if options.label else _LABEL_NAMES),
        Column("--code-column", options.code_column, _CODE_NAMES),
        Column("--group-column", options.group_column, _GROUP_NAMES),
        Column("--synonym-column", options.synonym_column, _SYNONYM_NAMES),
    )
    with open_table(path, kind, key, others, encoding=options.encoding, sheet=options.sheet) as table:
        term_position = table.header.require(key)
        positions = [term_position, *(table.header.find(column, taken=[term_position]) for column in others)]
        for row in table.rows:
            if fault := table.overflow(row):
                raise InputError(f"{table.place(row)}: {fault}")
            cells = row.cells
            term, label, code, group, synonyms = (
                "" if position is None or position >= len(cells) else (cells[position] or "").strip()
                for position in positions
            )
            yield TermRow(term, label, code, group, row.line)
            if synonyms:
                for synonym in _split_synonyms(synonyms):
                    if synonym != term:
                        yield TermRow(synonym, label, code, group, row.line)


def _split_synonyms(cell: str) -> list[str]:
    """Commas do not separate: "Dornase alfa, recombinant" is one name."""
    parts = re.split(r"[|\r\n]" if "|" in cell else r"[;；、\r\n]", cell)
    return list(dict.fromkeys(part.strip() for part in parts if part.strip()))
