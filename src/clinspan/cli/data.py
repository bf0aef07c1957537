"""`clinspan data`."""

from pathlib import Path
from typing import Annotated

import typer

from clinspan.cli.console import progress, say

data = typer.Typer(no_args_is_help=True, help="List and download open benchmarks and term sources.")


@data.command("list")
def list_datasets() -> None:
    """Show what can be downloaded, with its terms of use."""
    from clinspan.datasets.catalogue import DATASETS

    for name, dataset in DATASETS.items():
        typer.echo(f"{name:<18}{dataset.summary}" + (f" ({dataset.terms_of_use})" if dataset.terms_of_use else ""))


@data.command()
def get(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="Names from `clinspan data list`, or all.")],
    folder: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", envvar="CLINSPAN_DATA", help="The data folder.")
    ] = Path("clinspan-data"),
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="Download from a web server that holds a copy of a data folder.")
    ] = None,
) -> None:
    """Download datasets, check their hashes, and lay them out as benchmarks and term lists. Uses the network."""
    from clinspan.datasets.benchmarks import write_benchmark
    from clinspan.datasets.catalogue import DATASETS, resolve
    from clinspan.datasets.download import download
    from clinspan.datasets.term_lists import write_term_list

    for name in resolve(names):
        dataset = DATASETS[name]
        if files := dataset.files():
            say(f"{name}: by {dataset.credit}. Terms of use: {dataset.terms_of_use}.")
            with progress(f"Downloading {name}") as report:
                for done, file in enumerate(files):
                    report(done, len(files))
                    download(file, folder, mirror)
            say("  Checked " + ", ".join(str(folder / prefix) for prefix in dataset.prefixes))
        for path in write_benchmark(name, dataset, folder):
            say(f"  Wrote {path}")
        if dataset.term_list:
            say(f"{name}: wrote {write_term_list(dataset.term_list, folder)}")
