import socket
import threading
from concurrent.futures import ThreadPoolExecutor

from clinspan.server.service import Service


def status_with_no_body(client, length):
    """Promise a body, send none of it, and read the answer's status."""
    with socket.create_connection((client.base_url.host, client.base_url.port), timeout=120) as connection:
        connection.sendall(f"POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n".encode())
        with connection.makefile("rb") as answer:
            return int(answer.readline().split()[1])


def test_the_limit_on_a_body(start):
    client, body = start(limits={"body_bytes": 100}), b'{"text": "gout"}'.ljust(100)
    assert client.post("/tag", content=body).status_code == 200
    for too_long in (body + b" ", iter([body, b" "]), body * 100_000):
        answer = client.post("/tag", content=too_long)
        assert (answer.status_code, "limit of 100 bytes" in answer.text) == (413, True)
    assert status_with_no_body(client, 101) == 413


def test_overload_is_refused_while_the_work_goes_on(start, monkeypatch):
    client, entered, may_finish, tag = start(limits={"requests": 1}), threading.Event(), threading.Event(), Service.tag

    def held(*arguments):
        entered.set()
        may_finish.wait(120)
        return tag(*arguments)

    monkeypatch.setattr(Service, "tag", held)
    with ThreadPoolExecutor() as background:
        first = background.submit(client.post, "/tag", json={"text": "gout"})
        try:
            assert entered.wait(120)
            refused = client.post("/tag/batch", json={"notes": []})
            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
            assert status_with_no_body(client, 10) == 503
            assert client.get("/health").status_code == 200
        finally:
            may_finish.set()
        assert first.result().status_code == 200
    assert [client.post("/tag", json=body).status_code for body in ({}, {}, {"text": ""})] == [422, 422, 200]


def test_a_stalled_upload_gives_up_its_place(start):
    client = start(limits={"requests": 1, "upload_seconds": 0.05})
    assert [status_with_no_body(client, 10), status_with_no_body(client, 10)] == [408, 408]
