"""The `clinspan` command: its subcommands, and how errors and warnings reach the user."""

import io
import logging
import os
import signal
import sys
import warnings
from importlib.metadata import version
from typing import Annotated

import typer

from clinspan.cli.check import check
from clinspan.cli.console import MessageHandler, say
from clinspan.cli.context import context
from clinspan.cli.convert import convert
from clinspan.cli.data import data
from clinspan.cli.evaluate import evaluate
from clinspan.cli.option_groups import expand_groups
from clinspan.cli.recipes import recipes
from clinspan.cli.reproduce import reproduce
from clinspan.cli.tag import tag
from clinspan.cli.terms import terms
from clinspan.cli.train import train
from clinspan.errors import ClinspanError, ClinspanWarning

# A traceback with local variables would print note text.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"clinspan {version('clinspan')}")
        raise typer.Exit


@app.callback()
def _overview(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Find diseases, symptoms, drugs, procedures, tests and body parts in English and Chinese notes."""


# Subcommands, in the order of the help page.
app.command()(expand_groups(tag))
app.command()(expand_groups(train))
app.command()(expand_groups(evaluate))
app.command()(expand_groups(convert))
app.command()(expand_groups(context))
app.command()(expand_groups(check))
app.command()(recipes)
app.command()(expand_groups(reproduce))
app.add_typer(terms, name="terms")
app.add_typer(data, name="data")


def run(arguments: list[str] | None = None) -> int:
    """Run the command and return its exit code."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", ClinspanWarning)
        warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
        try:
            app(arguments, prog_name="clinspan")
        except SystemExit as ending:
            if ending.code == 130:  # Typer's code for Ctrl-C.
                say("Interrupted.")
            return ending.code if ending.code in (0, 2) else 1
        except ClinspanError as error:
            say(f"Error: {error}")
            return error.exit_code
        except MemoryError:
            say("Error: Out of memory. Split the longest notes, or use fewer workers or smaller lists.")
            return 1
        except OSError as error:
            say(f"Error: {error.strerror or error}" + (f": {error.filename}" if error.filename else ""))
            return 1
    return 0


def main() -> None:
    # One core unless asked for more, and drafts are cleared away when a scheduler stops the job.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Its encoding may lack Chinese, as in a pipe on Windows.
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.getLogger("clinspan").addHandler(MessageHandler())
    logging.getLogger("clinspan").setLevel(logging.INFO)
    sys.exit(run())
