"""`clinspan reproduce`."""

import os
from enum import StrEnum
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

import typer

from clinspan.cli.console import progress, say
from clinspan.cli.material import MaterialFlags
from clinspan.cli.reading import ReadFlags
from clinspan.cli.term_flags import TermFlags
from clinspan.errors import InputError
from clinspan.formats.labels import warn_of_idle_renames

_MOST_WORKERS_BY_DEFAULT = 4  # Each takes a gigabyte or two.


class Paper(StrEnum):
    DICT = "dict"
    I2B2 = "i2b2"


def reproduce(
    paper: Annotated[Paper, typer.Argument(help="The paper whose systems to run.")],
    train: Annotated[list[Path], typer.Option(metavar="CORPUS", help="Labelled notes to learn from. Repeatable.")],
    test: Annotated[list[Path], typer.Option(metavar="CORPUS", help="Labelled notes to score on. Repeatable.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="For tables, plots and raw results.")],
    material: MaterialFlags,
    reading: ReadFlags,
    lists: TermFlags,
    seeds: Annotated[int, typer.Option(metavar="N", min=1, max=100, help="Runs of each system.")] = 1,
    only: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Run only systems like 'dict-1-*'. Repeatable.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=61, help="Cores to use: by default up to 4.")
    ] = None,
) -> None:
    """Train and score every system of a paper, and write its tables. Run it again to go on after a stop."""
    from clinspan.experiments.plans import PLANS
    from clinspan.experiments.runner import run_trials
    from clinspan.experiments.tables import TABLES, write_tables
    from clinspan.experiments.trial import Data, Result
    from clinspan.formats.reading import read_corpus

    plan, options = PLANS[paper], reading.options()
    systems = [system for system in plan.systems if material.unlabelled or not system.self_training]
    for pattern in only or ():
        if not any(fnmatchcase(system.name, pattern) for system in systems):
            raise InputError(f"--only {pattern} fits no system. They are: {', '.join(s.name for s in systems)}.")
    chosen = [system for system in systems if any(fnmatchcase(system.name, pattern) for pattern in only or ["*"])]
    data = Data(read_corpus(train, options), read_corpus(test, options), *material.read(options, lists))
    warn_of_idle_renames(options.label_map)
    with progress("Reproducing") as update:

        def report(result: Result | None, done: int, total: int) -> None:
            update(done, total)
            outcome = f"{result.system}, seed {result.seed}: F1 {result.f1:.1f}" if result else "done before"
            say(f"{done} of {total}: {outcome}")

        cores = workers or min(os.cpu_count() or 1, _MOST_WORKERS_BY_DEFAULT)
        results = run_trials(plan, chosen, data, output, seeds, cores, report)
    write_tables(plan, data, results, output)
    say(f"Wrote {output / TABLES}.")
