import pytest

from clinspan.server.service import Service

TOKEN = "a-token-for-these-tests"


@pytest.fixture(scope="module")
def locked(start):
    return start(token=TOKEN, names=["ner.example"])


@pytest.mark.parametrize("path", ["/", "/docs", "/health", "/openapi.json"])
def test_the_host_is_checked_where_no_token_is(locked, path):
    assert locked.get(path, headers={"Host": "ner.example"}).status_code == 200
    refused = locked.get(path, headers={"Host": "other.example"})
    assert (refused.status_code, "--allow-host" in refused.text) == (400, True)


@pytest.mark.parametrize(
    "route", ["POST /tag", "POST /tag/batch", "GET /model", "POST /page/result", "POST /page/list"]
)
def test_the_token(locked, route):
    def status(**headers):
        return locked.request(*route.split(), headers=headers).status_code

    assert [status(), status(Authorization=f"Bearer {TOKEN}x"), status(Authorization=TOKEN)] == [401] * 3
    assert status(Authorization=f"Bearer {TOKEN}") == (200 if route.startswith("GET") else 422)


def test_another_sites_page_may_not_post(client):
    assert client.post("/tag", json={"text": ""}, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403


def test_answers_are_not_kept_by_caches(client):
    assert client.post("/tag", json={"text": "gout"}).headers["Cache-Control"] == "no-store"


def test_a_crash_is_logged_without_its_message(client, monkeypatch, caplog):
    monkeypatch.setattr(Service, "tag", lambda _, notes, __: int(notes[0].text))
    answer = client.post("/tag", json={"text": "Quillfeather"})
    assert answer.status_code == 500
    assert "ValueError" in caplog.text and "test_guard.py" in caplog.text
    assert "Quillfeather" not in caplog.text + answer.text
