"""Time `clinspan serve` on 2,000-character notes, then load it with many clients. Linux only.

    CLINSPAN_DATA=DIR python benchmarks/serving.py [--clients 32] [--seconds 60]

It serves the starters, with context. Every answer is compared with that of `clinspan tag`. One request in four brings
lists, and is compared with `tag --force --block`. Clients and server share the machine.
"""

import argparse
import http.client
import json
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles
from typing import Any, NamedTuple

from corpora import notes

CLINSPAN = [sys.executable, "-m", "clinspan"]
NOTE_CHARACTERS = 2_000
NOTES = 80
CORPORA = {"English": "bc5cdr", "Chinese": "cmedqaner"}
FORCED, BLOCKED = {"patients": "person", "治疗": "action"}, ["pain", "感冒"]


class Case(NamedTuple):
    body: bytes
    expected: Any


def cut_notes(language: str) -> list[dict[str, Any]]:
    text = "\n".join(note.text for note in notes(CORPORA[language], "train"))
    starts = range(0, len(text) - NOTE_CHARACTERS, NOTE_CHARACTERS)[:NOTES]
    return [{"id": f"{language} {start}", "text": text[start : start + NOTE_CHARACTERS]} for start in starts]


def cases(cut: list[dict[str, Any]], with_lists: bool, scratch: Path) -> list[Case]:
    files = {
        "notes.jsonl": map(json.dumps, cut),
        "force.csv": ["term,label", *map(",".join, FORCED.items())],
        "block.txt": BLOCKED,
    }
    for name, lines in files.items():
        (scratch / name).write_text("\n".join(lines), encoding="utf-8")
    flags = ["--force", "force.csv", "--block", "block.txt"] if with_lists else []
    tagged = subprocess.run([*CLINSPAN, "tag", "notes.jsonl", *flags], cwd=scratch, capture_output=True, check=True)
    force = [{"term": term, "label": label} for term, label in FORCED.items()]
    lists = {"force": force, "block": BLOCKED} if with_lists else {}
    answers = map(json.loads, tagged.stdout.splitlines())
    return [Case(json.dumps(note | lists).encode(), answer) for note, answer in zip(cut, answers, strict=True)]


def post(connection: http.client.HTTPConnection, case: Case) -> tuple[str, float]:
    """The outcome, and the milliseconds until the whole answer had come."""
    began = time.perf_counter()
    try:
        connection.request("POST", "/tag", case.body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        answer = response.read()
    except (OSError, http.client.HTTPException) as error:
        connection.close()
        return type(error).__name__, 1000 * (time.perf_counter() - began)
    taken = 1000 * (time.perf_counter() - began)
    if response.status != 200:
        return f"status {response.status}", taken
    return "same as the command" if json.loads(answer) == case.expected else "different", taken


def report(name: str, results: list[tuple[str, float]]) -> bool:
    outcomes, times = Counter(outcome for outcome, _ in results), [taken for _, taken in results]
    print(f"{name:22} median {median(times):6.1f} ms, p99 {quantiles(times, n=100)[-1]:6.1f} ms  {dict(outcomes)}")
    return set(outcomes) == {"same as the command"}


def resident_megabytes(process: int) -> int:
    return int(Path(f"/proc/{process}/status").read_text(encoding="utf-8").split("VmRSS:")[1].split()[0]) // 1024


def load(port: int, process: int, mix: list[Case], clients: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds

    def visit(client: int) -> list[tuple[str, float]]:
        connection, results = http.client.HTTPConnection("127.0.0.1", port), []
        while time.monotonic() < deadline:
            results.append(post(connection, mix[(client + len(results) * 97) % len(mix)]))
        return results

    with ThreadPoolExecutor(clients) as pool:
        visits, memory = pool.map(visit, range(clients)), [resident_megabytes(process)]
        for _ in range(10):
            time.sleep(seconds / 10)
            memory.append(resident_megabytes(process))
        results = [result for visit in visits for result in visit]
    is_right = report(f"{clients} clients, {seconds:g} s", results)
    print(f"{len(results) / seconds:,.0f} requests a second. The server's MB, at each tenth of the run: {memory}")
    return is_right


def main(clients: int, seconds: float, scratch: Path) -> bool:
    cut = [note for language in CORPORA for note in cut_notes(language)]
    groups: dict[str, list[Case]] = {}
    for with_lists in (False, True):
        for case in cases(cut, with_lists, scratch):
            language = case.expected["id"].split()[0]
            groups.setdefault(language + (", with lists" if with_lists else ""), []).append(case)
    mix = [case for name, group in groups.items() for case in group * (1 if "lists" in name else 3)]
    with subprocess.Popen([*CLINSPAN, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            port = next(int(found[1]) for line in server.stderr if (found := re.search(r"127\.0\.0\.1:(\d+)", line)))
            connection = http.client.HTTPConnection("127.0.0.1", port)
            alone = [report(name, [post(connection, case) for case in group]) for name, group in groups.items()]
            return all([*alone, load(port, server.pid, mix, clients, seconds)])
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(arguments.clients, arguments.seconds, Path(folder)) else 1)
