"""Time how long Chromium takes to open the pages of `tag` and `evaluate`. Needs playwright, and chromium on PATH.

    CLINSPAN_DATA=DIR python benchmarks/report.py [--notes 10000]

The notes are a benchmark's, repeated. Each time runs from opening the file in a new tab to the frame after it has
loaded, and is the median of three.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from corpora import LANGUAGES, notes
from playwright.sync_api import Browser, sync_playwright

import clinspan

ROUNDS = 3
LABEL_MAPS = {"bc5cdr": ["--map", "Disease=disease", "--map", "Chemical=drug"], "cmedqaner": []}
NEXT_FRAME = "() => new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))"


def write_pages(benchmark: str, count: int, folder: Path) -> list[Path]:
    gold, pages = folder / "gold.jsonl", [folder / "tag.html", folder / "evaluate.html"]
    repeated = enumerate(islice(cycle(notes(benchmark, "train")), count))
    clinspan.write((clinspan.Document(number, note.text, note.entities) for number, note in repeated), gold)
    shared = [gold, "-m", LANGUAGES[benchmark], *LABEL_MAPS[benchmark]]
    for line in (["tag", *shared, "-o", pages[0]], ["evaluate", *shared, "--no-list-effect", "--html", pages[1]]):
        subprocess.run([sys.executable, "-m", "clinspan", *line], check=True, stdout=subprocess.DEVNULL)
    return pages


def seconds_to_open(browser: Browser, page: Path) -> float:
    with browser.new_context() as context:
        tab = context.new_page()
        began = time.perf_counter()
        tab.goto(page.as_uri())
        tab.evaluate(NEXT_FRAME)
        return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--notes", type=int, default=10_000)
    count = parser.parse_args().notes
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for benchmark in LABEL_MAPS:
            for page in write_pages(benchmark, count, Path(scratch)):
                seconds = median(seconds_to_open(browser, page) for _ in range(ROUNDS))
                megabytes = page.stat().st_size / 1e6
                print(f"{benchmark:10}{page.stem:9}{count:,} notes{megabytes:6.1f} MB{seconds:7.2f} s", flush=True)


if __name__ == "__main__":
    main()
