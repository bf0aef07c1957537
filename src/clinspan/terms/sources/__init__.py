"""Readers of term lists: tables, one term a line, OBO, UMLS and OMOP."""

from clinspan.terms.sources.reading import read_term_rows, source_files
from clinspan.terms.sources.row import TermRow

__all__ = ["TermRow", "read_term_rows", "source_files"]
