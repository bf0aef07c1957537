import pytest

from clinspan.formats.options import TermOptions
from clinspan.terms.sources import read_term_rows


@pytest.fixture
def read(tmp_path):
    """Save a list and read it, as (term, label, code) triples."""

    def save_and_read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return [row[:3] for row in read_term_rows(tmp_path / name, TermOptions(**options))]

    return save_and_read
