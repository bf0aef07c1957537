"""Show that `clinspan convert` reads and writes JSONL, CSV and Parquet in flat memory. Linux only.

    python benchmarks/streaming.py [--notes 20000 200000]

The notes are invented. Each has about 500 characters, three entities and strings that no other note has.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

ROUTES = [("jsonl", "jsonl"), ("csv", "jsonl"), ("parquet", "jsonl"), ("jsonl", "csv"), ("jsonl", "parquet")]
ENTITIES = [{"start": start, "end": start + 9, "label": "symptom"} for start in (0, 100, 200)]


def write_notes(folder: Path, count: int) -> None:
    import pyarrow.csv
    import pyarrow.parquet

    chance = random.Random(0)
    ids, texts = [f"n{number}" for number in range(count)], [chance.randbytes(228).hex(" ", -5) for _ in range(count)]
    with (folder / "notes.jsonl").open("w", encoding="utf-8") as lines:
        for name, text in zip(ids, texts, strict=True):
            lines.write(json.dumps({"id": name, "text": text, "entities": ENTITIES}) + "\n")
    table = pyarrow.table({"id": ids, "text": texts})
    pyarrow.csv.write_csv(table, folder / "notes.csv")
    pyarrow.parquet.write_table(table, folder / "notes.parquet", row_group_size=count)  # One group is the worst case.


def convert(source: Path, target: Path) -> tuple[float, float]:
    """The command's seconds and peak megabytes."""
    began, line = time.perf_counter(), [sys.executable, "-m", "clinspan", "convert", str(source), "-o", str(target)]
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, line, os.environ), 0)
    if status:
        sys.exit(f"Converting {source.name} to {target.name} failed.")
    return time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--notes", type=int, nargs="+", default=[20_000, 200_000])
    for count in parser.parse_args().notes:
        with tempfile.TemporaryDirectory() as scratch:
            with ProcessPoolExecutor(1) as pool:  # A child's peak is at least its parent's, so this one stays small.
                pool.submit(write_notes, Path(scratch), count).result()
            for source, target in ROUTES:
                seconds, megabytes = convert(Path(scratch, f"notes.{source}"), Path(scratch, f"out.{target}"))
                print(f"{count:>9,} notes, {source:>7} to {target:7}{seconds:7.1f} s{megabytes:6.0f} MB", flush=True)


if __name__ == "__main__":
    main()
