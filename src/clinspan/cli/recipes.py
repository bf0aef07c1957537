"""`clinspan recipes`."""

import sys
from typing import Annotated

import typer

from clinspan.cli.table import print_table


def recipes(
    name: Annotated[str | None, typer.Argument(help="A recipe to print whole, as TOML to start from.")] = None,
) -> None:
    """List the recipes that `train --recipe` takes, or print one."""
    from clinspan.recipes.loading import load_recipe, recipe_names, recipe_text

    if name:
        sys.stdout.buffer.write(recipe_text(name).encode())
    else:
        print_table(["recipe", "system"], [[n, load_recipe(n).description] for n in recipe_names()], numbers=False)
