import pytest

from clinspan.errors import InputError
from clinspan.formats.database.connection import parse_address, public_name


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("notes.db", "notes.db"),
        ("sqlite:///data/notes.db", "data/notes.db"),
        ("postgres://me:s%40cret@host:6432/ehr", "postgresql://me@host:6432/ehr"),
        ("postgresql+psycopg2://me@host/ehr?password=secret&sslmode=require", "postgresql://me@host/ehr"),
    ],
)
def test_a_name_has_no_password(address, name):
    assert public_name(parse_address(address)) == name


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("mysql://me:secret@host/ehr", "not mysql"),
        ("postgresql://me:s@secret@host/ehr", "stray @"),
        ("postgresql://me:secret/ehr", "cannot be read"),
        ("sqlite://notes.db", "three slashes"),
    ],
)
def test_a_bad_address_is_explained_and_not_repeated(address, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        parse_address(address)
    assert "secret" not in str(refusal.value)
