"""Open a term list, compiled or not."""

from dataclasses import replace
from pathlib import Path

from clinspan.errors import InputError
from clinspan.formats.options import TermOptions
from clinspan.terms.sources import read_term_rows
from clinspan.terms.storage import COMPILED_SUFFIX, decode_terms
from clinspan.terms.termlist import TermList, compile_terms


def load_terms(path: Path, options: TermOptions) -> TermList:
    """The list's labels are renamed by `options.label_map`. A dropped label is "", and its entries are not to be used."""
    if path.suffix.lower() != COMPILED_SUFFIX:
        return compile_terms(read_term_rows(path, options), path.name)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the term list {path}: {error.strerror}. Check its path.") from None
    terms = decode_terms(content, path)
    return replace(terms, name=path.name, labels=[options.label_map.get(label, label) for label in terms.labels])
