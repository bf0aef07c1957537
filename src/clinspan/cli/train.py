"""`clinspan train`."""

from pathlib import Path
from typing import Annotated

import typer

from clinspan.cli.console import progress, say
from clinspan.cli.reading import ReadFlags
from clinspan.cli.scores import print_report
from clinspan.cli.tagging import LayerFiles
from clinspan.cli.term_flags import TermFlags


def train(
    corpus: Annotated[list[str], typer.Argument(metavar="CORPUS...", help="Labelled notes: files, folders or -.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The model folder to write.")],
    reading: ReadFlags,
    lists: TermFlags,
    dev: Annotated[Path | None, typer.Option(metavar="CORPUS", help="Labelled notes to score the model on.")] = None,
    recipe: Annotated[str, typer.Option(metavar="NAME|FILE", help="What kind of model to make.")] = "fast",
    terms: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A term list to build into the model. Repeatable.")
    ] = None,
    unlabelled: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="More notes, for recipes that learn from text. Repeatable."),
    ] = None,
    vectors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Word vectors in word2vec's format, for recipes that take them.")
    ] = None,
    layer: LayerFiles = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same model.")] = 1,
    threads: Annotated[int, typer.Option(metavar="N", help="Cores to use.")] = 1,
) -> None:
    """Train a model on labelled notes."""
    from clinspan.features.layers import Layers
    from clinspan.formats.reading import read_corpus
    from clinspan.formats.side_inputs import read_layers, read_unlabelled
    from clinspan.recipes.loading import load_recipe
    from clinspan.terms.loading import load_terms
    from clinspan.training.job import require_trainer, train_and_save
    from clinspan.training.material import Material

    require_trainer()
    options, chosen = reading.options(), load_recipe(recipe)
    documents = read_corpus(corpus, options)
    material = Material(
        dev=read_corpus([dev], options) if dev else (),
        unlabelled=read_unlabelled(unlabelled or (), options),
        vectors=vectors,
        layers=Layers(read_layers(layer or (), options)),
    )
    built_in = [load_terms(path, lists.options(options)) for path in terms or ()]
    say(f"Training on {len(documents):,} notes with {sum(len(note.entities) for note in documents):,} entities.")
    with progress("Training") as update:
        report = train_and_save(
            documents, output, chosen, built_in, material, seed=seed, threads=threads, progress=update
        )
    say(f"Saved the model in {output}." + (" Its scores on the dev set:" if report else ""))
    if report:
        print_report(report)
