"""Time `clinspan terms build` on an invented file shaped like the UMLS, and report its peak memory.

    python benchmarks/umls_scale.py [--rows 5000000]

Every row is English, current, distinct and of a labelled type, so all of them are compiled. A real release loses
many rows to those filters. Peak memory needs Linux or macOS.
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROWS_PER_CONCEPT = 4
SEMANTIC_TYPES = ["T047", "T184", "T121", "T200", "T061", "T059"]


def write_release(folder: Path, rows: int) -> None:
    chance = random.Random(0)
    syllables = [consonant + vowel for consonant in "bcdfghlmnprstvz" for vowel in "aeiou"]
    words = ["".join(chance.choices(syllables, k=chance.randint(2, 5))) for _ in range(300_000)]
    with (
        (folder / "MRCONSO.RRF").open("w", encoding="utf-8") as strings,
        (folder / "MRSTY.RRF").open("w", encoding="utf-8") as types,
    ):
        for row in range(rows):
            concept = f"C{row // ROWS_PER_CONCEPT:07}"
            if row % ROWS_PER_CONCEPT == 0:
                types.write(f"{concept}|{chance.choice(SEMANTIC_TYPES)}|B2.2.1|Invented type|AT{row:08}|256|\n")
            term = " ".join(chance.choices(words, k=2 + row % 7))
            strings.write(f"{concept}|ENG|P|L{row:07}|PF|S{row:07}|Y|A{row:08}||M1|D1|MSH|MH|D1|{term}|0|N|256|\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=5_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as scratch:
        source, compiled = Path(scratch, "MRCONSO.RRF"), Path(scratch, "umls.terms")
        write_release(source.parent, rows)
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "clinspan", "terms", "build", source, "-o", compiled], check=True)
        seconds = time.perf_counter() - started
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        cpu_seconds = usage.ru_utime + usage.ru_stime
        source_bytes, compiled_bytes = source.stat().st_size, compiled.stat().st_size
    print(f"{rows:,} rows, {source_bytes / 1e6:,.0f} MB, compiled to {compiled_bytes / 1e6:,.0f} MB")
    print(f"{seconds:.0f} s, of which {cpu_seconds:.0f} s on the CPU; peak memory {peak_bytes / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
