"""`clinspan evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from clinspan.cli.console import progress
from clinspan.cli.reading import ReadFlags
from clinspan.cli.scores import print_report
from clinspan.cli.tagging import TaggerFlags
from clinspan.cli.term_flags import TermFlags
from clinspan.errors import InputError


def evaluate(
    gold: Annotated[list[str], typer.Argument(metavar="GOLD...", help="Labelled notes: files, folders or -.")],
    tagging: TaggerFlags,
    reading: ReadFlags,
    lists: TermFlags,
    predictions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score these entities instead of a model's.")
    ] = None,
    trained_on: Annotated[
        Path | None, typer.Option(metavar="CORPUS", help="With --predictions: tells seen mentions from unseen.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with scores from 0 to 1.")] = False,
) -> None:
    """Score a model, or any system's predictions, against labelled notes."""
    from clinspan.evaluation.predictions import read_predictions
    from clinspan.evaluation.runs import score_predictions, score_tagger
    from clinspan.formats.reading import read_corpus

    options = reading.options()
    if predictions:
        if tagging != TaggerFlags():
            raise InputError("--predictions scores entities as they are. Leave out -m and the options of a model.")
        notes = read_corpus(gold, options)
        training = read_corpus([trained_on], options) if trained_on else None
        report = score_predictions(notes, read_predictions(predictions, notes, options), training)
    elif not tagging.model:
        raise InputError("There is nothing to score. Give -m en, -m zh, -m DIR or --predictions FILE.")
    elif trained_on:
        raise InputError("A model knows its training mentions. Leave out --trained-on, which is for --predictions.")
    else:
        tagger = tagging.settings(options, lists).build()
        with progress("Tagging", "notes") as update:
            report = score_tagger(read_corpus(gold, options), tagger, update)
    if as_json:
        typer.echo(json.dumps(report.as_dict(), indent=2))
    else:
        print_report(report)
