"""`clinspan train`."""

from pathlib import Path
from typing import Annotated

import typer

from clinspan.cli.console import progress, say
from clinspan.cli.material import MaterialFlags
from clinspan.cli.reading import ReadFlags
from clinspan.cli.scores import print_report
from clinspan.cli.term_flags import TermFlags


def train(
    corpus: Annotated[list[str], typer.Argument(metavar="CORPUS...", help="Labelled notes: files, folders or -.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The model folder to write.")],
    material: MaterialFlags,
    reading: ReadFlags,
    lists: TermFlags,
    recipe: Annotated[str, typer.Option(metavar="NAME|FILE", help="What kind of model to make.")] = "fast",
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same model.")] = 1,
    threads: Annotated[int, typer.Option(metavar="N", help="Cores to use.")] = 1,
) -> None:
    """Train a model on labelled notes."""
    from clinspan.formats.reading import read_corpus
    from clinspan.recipes.loading import load_recipe
    from clinspan.training.job import require_trainer, train_and_save

    require_trainer()
    options, chosen = reading.options(), load_recipe(recipe)
    documents = read_corpus(corpus, options)
    built_in, more = material.read(options, lists)
    say(f"Training on {len(documents):,} notes with {sum(len(note.entities) for note in documents):,} entities.")
    with progress("Training") as update:
        report = train_and_save(documents, output, chosen, built_in, more, seed=seed, threads=threads, progress=update)
    say(f"Saved the model in {output}." + (" Its scores on the dev set:" if report else ""))
    if report:
        print_report(report)
