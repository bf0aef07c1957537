"""Every download here comes from a server on this machine."""

import functools
import hashlib
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from clinspan.datasets import catalogue
from clinspan.datasets.catalogue import DATASETS, PublishedFile, published_files

CORPUS = b"1|t|Gout.\n1|a|No fever.\n1\t0\t4\tGout\tModifier\tD1\n1\t9\t14\tfever\tOther\tD2\n"
SPLITS = [f"corpora/ncbi-disease/NCBI{split}set_corpus.txt" for split in ("train", "develop", "test")]


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("CLINSPAN_DATA", raising=False)
    servers = []

    def start(folder):
        requests = []

        class Handler(SimpleHTTPRequestHandler):
            def log_message(self, *_):
                requests.append(self.path)

        server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return f"http://127.0.0.1:{server.server_port}", requests

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def publisher(serve, tmp_path, monkeypatch):
    """An invented ncbi-disease, with the catalogue pointing at it. Returns its folder and the requests so far."""
    folder = tmp_path / "published"
    address, requests = serve(folder)
    (folder / SPLITS[0]).parent.mkdir(parents=True)
    for path in SPLITS:
        (folder / path).write_bytes(CORPUS)
    files = [PublishedFile(path, f"{address}/{path}", hashlib.sha256(CORPUS).hexdigest()) for path in SPLITS]
    monkeypatch.setattr(catalogue, "published_files", lambda: files)
    return folder, requests


def test_get_shows_the_terms_and_lays_out_a_benchmark(command, publisher, tmp_path, monkeypatch):
    monkeypatch.setenv("CLINSPAN_DATA", str(tmp_path / "data"))
    result = command("data", "get", "ncbi-disease")
    assert result.code == 0
    assert "Terms of use: US public domain" in result.err
    assert (tmp_path / "data/benchmarks/ncbi-disease.dev.jsonl").read_bytes() == (
        b'{"id": "1", "text": "Gout. No fever.", "entities": [{"start": 0, "end": 4, "label": "Disease"}]}\n'
    )


def test_a_second_run_fetches_only_what_is_damaged(command, publisher, tmp_path):
    _, requests = publisher
    command("data", "get", "ncbi-disease", "-o", tmp_path / "data")
    (tmp_path / "data" / SPLITS[1]).write_bytes(b"damaged")
    requests.clear()
    assert command("data", "get", "ncbi-disease", "-o", tmp_path / "data").code == 0
    assert requests == [f"/{SPLITS[1]}"]
    assert (tmp_path / "data" / SPLITS[1]).read_bytes() == CORPUS


@pytest.mark.parametrize(("content", "cause"), [(b"<html>Sign in</html>", "SHA-256"), (None, "404")])
def test_a_wrong_or_missing_file_is_not_kept(command, publisher, tmp_path, content, cause):
    published = publisher[0] / SPLITS[1]
    published.write_bytes(content) if content else published.unlink()
    result = command("data", "get", "ncbi-disease", "-o", tmp_path / "data")
    assert result.code == 1
    assert cause in result.err
    assert [path for path in (tmp_path / "data").rglob("*") if path.is_file()] == [tmp_path / "data" / SPLITS[0]]


def test_an_unknown_name_stops_before_any_download(command, publisher, tmp_path):
    result = command("data", "get", "ncbi-disease", "i2b2", "-o", tmp_path / "data")
    assert (result.code, publisher[1]) == (2, [])
    assert "no dataset i2b2" in result.err
    assert "bc5cdr" in result.err


def test_the_listing_names_every_dataset(command):
    assert [line.split()[0] for line in command("data", "list").out.splitlines()] == list(DATASETS)


def test_every_published_file_belongs_to_one_dataset():
    assert sorted(file for dataset in DATASETS.values() for file in dataset.files()) == sorted(published_files())


def test_get_all_makes_the_data_folder_again(shared_data, command, serve, tmp_path):
    mirror, _ = serve(shared_data)
    assert command("data", "get", "all", "-o", tmp_path, "--mirror", mirror).code == 0
    made = sorted((tmp_path / "benchmarks").iterdir())
    assert len(made) == 12
    assert [
        path.name for path in made if path.read_bytes() != (shared_data / "benchmarks" / path.name).read_bytes()
    ] == []
    for name, most_different in [("terms/zh.tsv", 0), ("terms/en.tsv", 2)]:
        ours, theirs = (set((folder / name).read_text("utf-8").splitlines()) for folder in (tmp_path, shared_data))
        assert len(ours ^ theirs) <= most_different
