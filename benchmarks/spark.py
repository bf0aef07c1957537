"""Measure one core's rate through Spark, Parquet to Parquet, and size a job of a billion notes. Linux only.

    CLINSPAN_DATA=DIR python benchmarks/spark.py [--seconds 25] [--note-characters 2000]

The JVM and the Python worker share the core. Notes are corpus sentences drawn at random, so no two are the same.
The starters tag them, with context. The same job is repeated, and the earlier half of the runs is warm-up.
"""

import argparse
import math
import os
import random
import re
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median

import pyarrow
import pyarrow.parquet
from corpora import LANGUAGES, notes
from pyspark.sql import SparkSession
from pyspark.sql.functions import arrow_udf

import clinspan
from clinspan.integrations.spark import add_entities

BILLION = 10**9


def made_up_notes(benchmark: str, length: int) -> Iterator[str]:
    sentences = [part for note in notes(benchmark, "train") for part in re.split(r"(?<=\. )|(?<=。)", note.text)]
    chance = random.Random(0)
    while True:
        text = ""
        while len(text) < length:
            text += chance.choice(sentences)
        yield text[:length]


def tag_locally(language: str, source: Iterator[str], seconds: float) -> tuple[list[str], int, float]:
    """As many notes as take this long without Spark, their number of entities, and the time that they took."""
    tagger = clinspan.load(language)
    tagger(next(source))
    texts, entities, taken = [], 0, 0.0
    while taken < seconds:
        texts += (batch := list(islice(source, 100)))
        began = time.perf_counter()
        entities += sum(len(document.entities) for document in tagger.pipe(batch))
        taken += time.perf_counter() - began
    return texts, entities, taken


def measure(spark: SparkSession, benchmark: str, length: int, seconds: float, scratch: Path) -> None:
    deadline, language = time.perf_counter() + seconds, LANGUAGES[benchmark]
    texts, entities, local_seconds = tag_locally(language, made_up_notes(benchmark, length), seconds / 15)
    source, target = scratch / f"{language}.parquet", scratch / f"{language}-entities"
    pyarrow.parquet.write_table(pyarrow.table({"id": range(len(texts)), "text": texts}), source)
    tagged = add_entities(spark.read.parquet(str(source)), language).drop("text")
    runs: list[float] = []
    while len(runs) < 2 or time.perf_counter() + runs[-1] < deadline:
        began = time.perf_counter()
        tagged.write.parquet(str(target), mode="overwrite")
        runs.append(time.perf_counter() - began)
    written = pyarrow.parquet.read_table(target)["entities"].combine_chunks()
    if (len(written), len(written.flatten())) != (len(texts), entities):
        sys.exit(f"Spark's {language} results differ from the local ones.")

    timed = runs[len(runs) // 2 :]
    rate = len(texts) * length / median(timed)
    core_hours = BILLION * length / rate / 3600
    terabytes = sum(part.stat().st_size for part in target.glob("*.parquet")) / len(texts) * BILLION / 1e12
    print(f"{language}: {len(texts):,} notes of {length:,} characters; runs of", *(f"{run:.1f}" for run in runs), "s")
    print(f"  Tagger.pipe   {len(texts) * length / local_seconds:12,.0f} characters a second")
    print(f"  through Spark {rate:12,.0f} characters a second, {rate / length:,.0f} notes a second")
    print(
        f"  a billion notes: {core_hours:,.0f} core-hours, or {math.ceil(core_hours / 24):,} cores for a day, "
        f"or {math.ceil(core_hours):,} for an hour; {terabytes:.1f} TB of entities",
        flush=True,
    )


def worker_megabytes(spark: SparkSession) -> float:
    def peak(ids: pyarrow.Array) -> pyarrow.Array:
        return pyarrow.array([resource.getrusage(resource.RUSAGE_SELF).ru_maxrss] * len(ids))

    return spark.range(1).select(arrow_udf(peak, "long")("id")).collect()[0][0] * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=25, help="for each language")
    parser.add_argument("--note-characters", type=int, default=2000)
    arguments = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # The JVM and its workers inherit it.
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.log.level": "ERROR"}
    with (
        tempfile.TemporaryDirectory() as scratch,
        SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as spark,
    ):
        for benchmark in ("bc5cdr", "cmedqaner"):
            measure(spark, benchmark, arguments.note_characters, arguments.seconds, Path(scratch))
        print(f"The Python worker's peak memory, with both models: {worker_megabytes(spark):.0f} MB")


if __name__ == "__main__":
    main()
