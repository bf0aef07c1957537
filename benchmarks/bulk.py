"""Measure a bulk run: what a second worker adds, and rate and memory as the archive grows. Linux, two idle cores.

    CLINSPAN_DATA=DIR python benchmarks/bulk.py [--notes 100000 1000000] [--ratio-notes 200000] [TAG OPTIONS]

Each note is a sentence of MACCROBAT's training split, after a word that no other note has. The English starter tags
them, with context, from one JSONL file into a folder of JSONL parts. A million notes need about 2 GB in TMPDIR.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
from corpora import notes


class Note(msgspec.Struct):
    id: int


class Run(NamedTuple):
    seconds: float
    characters: int
    megabytes: float  # The peaks of all its processes, added up.


@cache
def sentences() -> list[str]:
    text = "\n".join(note.text for note in notes("maccrobat", "train"))
    return [sentence for sentence in re.split(r"(?<=\.)\s+", text) if 30 <= len(sentence) <= 160]


def write_notes(path: Path, count: int) -> int:
    """Say how many characters they have."""
    chance, characters = random.Random(0), 0
    with path.open("wb") as file:
        for number in range(count):
            text = f"Ref{number:x}: {chance.choice(sentences())}"
            characters += len(text)
            file.write(msgspec.json.encode({"id": number, "text": text}) + b"\n")
    return characters


def note_peaks(pid: int, kilobytes: dict[int, int]) -> None:
    with suppress(OSError):  # It has just ended.
        if peak := re.search(rb"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_bytes()):
            kilobytes[pid] = int(peak[1])
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_bytes().split():
                note_peaks(int(child), kilobytes)


def tag(count: int, workers: int, cores: int, flags: list[str]) -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        source, folder, kilobytes = Path(scratch, "notes.jsonl"), Path(scratch, "out"), {}
        characters = write_notes(source, count)
        line = [sys.executable, "-m", "clinspan", "tag", source, "-m", "en", "-o", f"{folder}/", f"--workers={workers}"]
        allowed, began = sorted(os.sched_getaffinity(0))[:cores], time.perf_counter()
        run = subprocess.Popen(
            line + flags, stderr=subprocess.PIPE, preexec_fn=lambda: os.sched_setaffinity(0, allowed)
        )
        while run.poll() is None:
            note_peaks(run.pid, kilobytes)
            time.sleep(0.05)
        seconds, (_, messages) = time.perf_counter() - began, run.communicate()
        if run.returncode:
            sys.exit(messages.decode())
        if len(kilobytes) <= workers:
            sys.exit("This system's /proc does not list a process's children, so their memory cannot be measured.")
        decode = msgspec.json.Decoder(Note).decode_lines
        if [note.id for part in sorted(folder.glob("part-*")) for note in decode(part.read_bytes())] != [*range(count)]:
            sys.exit("The parts do not hold every note once, in order.")
    return Run(seconds, characters, sum(kilobytes.values()) * 1024 / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--notes", type=int, nargs=2, default=[100_000, 1_000_000])
    parser.add_argument("--ratio-notes", type=int, default=200_000)
    options, flags = parser.parse_known_args()
    tag(1, 1, 1, flags)  # The first run may compile.
    start_up = tag(1, 1, 1, flags).seconds
    print(f"Start-up takes {start_up:.1f} s. The seconds include it, and the rates do not.\n")
    print("| notes | workers | cores | seconds | notes a second | characters a second | memory, MB |")
    print("|---|---|---|---|---|---|---|")

    def row(count: int, workers: int, cores: int) -> tuple[float, float]:
        run = tag(count, workers, cores, flags)
        rate = count / (run.seconds - start_up)
        figures = f"{run.seconds:.1f} | {rate:,.0f} | {rate * run.characters / count:,.0f} | {run.megabytes:.0f}"
        print(f"| {count:,} | {workers} | {cores} | {figures} |", flush=True)
        return rate, run.megabytes

    # With a core to spare, one worker has it for reading and writing.
    one, one_with_spare, two = (row(options.ratio_notes, *shape)[0] for shape in ((1, 1), (1, 2), (2, 2)))
    few, many = (row(count, 2, 2)[1] for count in options.notes)
    print(f"\nTwo workers: {two / one:.2f} times one on one core, {two / one_with_spare:.2f} times one on two cores.")
    print(f"Memory at {options.notes[1]:,} notes: {many / few - 1:+.1%} against {options.notes[0]:,}.")


if __name__ == "__main__":
    main()
