import pytest

from clinspan.errors import InputError
from clinspan.server.access import Access

TOKEN = "a-token-for-these-tests"


@pytest.mark.parametrize("address", ["127.0.0.1", "127.0.0.2", "::1", "[::1]", "localhost"])
def test_loopback_needs_no_token(address):
    assert Access(address=address).accepts("")


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "0", "192.0.2.1", "ner.example", "localhost.example"])
def test_any_other_address_needs_one(address):
    with pytest.raises(InputError, match="needs a token"):
        Access(address=address)
    access = Access(address=address, token=TOKEN)
    assert [access.accepts(token) for token in (TOKEN, "", TOKEN[:-1], "é" * 20)] == [True, False, False, False]


@pytest.mark.parametrize("token", ["", "short", "a token with spaces in it", "口令" * 10])
def test_a_weak_or_unsendable_token(token):
    with pytest.raises(InputError, match="16 to 1,000 ASCII"):
        Access(token=token)


@pytest.mark.parametrize("name", ["", "*", "https://ner.example", "ner.example:8000"])
def test_what_is_not_a_host_name(name):
    with pytest.raises(InputError, match="not a name or an address"):
        Access(names=[name])


def test_the_names_that_it_answers_to():
    access = Access(address="0.0.0.0", token=TOKEN, names=["NER.example"])
    own = ["localhost", "LOCALHOST:80", "127.0.0.1:8000", "[::1]", "[::1]:8000", "ner.example:443", "192.0.2.1:8000"]
    others = ["", "other.example", "localhost.other.example", "other.example@localhost", "192.0.2.2"]
    assert [host for host in own + others if access.answers_to(host, "192.0.2.1")] == own
