"""`clinspan train`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from clinspan.cli.console import progress, say
from clinspan.cli.material import MaterialFlags
from clinspan.cli.reading import ReadFlags
from clinspan.cli.scores import print_report
from clinspan.cli.term_flags import TermFlags
from clinspan.formats.labels import warn_of_idle_renames


def train(
    corpus: Annotated[list[str], typer.Argument(metavar="CORPUS...", help="Labelled notes: files, folders or -.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The model folder to write.")],
    material: MaterialFlags,
    reading: ReadFlags,
    lists: TermFlags,
    recipe: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="What kind of model to make: by default, fast.")
    ] = None,
    init: Annotated[
        str | None, typer.Option(metavar="en|zh|DIR", help="A model to start from. Its labels may differ.")
    ] = None,
    teacher: Annotated[
        list[str] | None, typer.Option(metavar="MODEL", help="A model that labels --unlabelled. Repeatable.")
    ] = None,
    partial: Annotated[
        list[Path] | None,
        typer.Option(metavar="CORPUS", help="More notes, marked for only some labels or in another way. Repeatable."),
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(metavar="NAME|DIR", help="The Hugging Face encoder of the accurate recipe.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same model.")] = 1,
    threads: Annotated[int, typer.Option(metavar="N", help="Cores to use.")] = 1,
) -> None:
    """Train a model on labelled notes."""
    from clinspan.formats.reading import read_corpus
    from clinspan.tagger.folder import load_model
    from clinspan.tagger.language import LanguageCheck
    from clinspan.training.job import choose_recipe, require_trainer, train_and_save

    require_trainer()
    start = None if init is None else load_model(init)
    options, chosen = reading.options(), choose_recipe(recipe, start, encoder)
    documents = read_corpus(corpus, options)
    for name in {init, *(teacher or ())}:
        LanguageCheck(name).see(documents)
    built_in, more = material.read(options, lists)
    partial_corpora = [read_corpus([path], options) for path in partial or ()]
    more = replace(more, start=start, teachers=list(map(load_model, teacher or ())), partial=partial_corpora)
    warn_of_idle_renames(options.label_map)
    say(f"Training on {len(documents):,} notes with {sum(len(note.entities) for note in documents):,} entities.")
    with progress("Training") as update:
        report = train_and_save(documents, output, chosen, built_in, more, seed=seed, threads=threads, progress=update)
    say(f"Saved the model in {output}." + (" Its scores on the dev set:" if report else ""))
    if report:
        print_report(report)
