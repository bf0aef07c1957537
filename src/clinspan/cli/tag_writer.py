"""Write what needs whole tagged notes: highlights, a page, or a format that workers cannot encode in pieces."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from clinspan.cli.console import say
from clinspan.cli.output import names_a_page
from clinspan.document import Document
from clinspan.errors import InputError

Write = Callable[[Sequence[Document]], None]


@contextmanager
def open_tag_writer(
    output: Path | None,
    to: str | None,
    no_text: bool,
    count_failed: Callable[[], int],
    *,
    overwrite: bool,
    labels: Sequence[str],
) -> Iterator[Write]:
    """`count_failed` is asked at the end, so that a page can say how many notes it lacks."""
    if not output and (to == "highlights" or (not to and not no_text and sys.stdout.isatty())):
        yield _show
    elif to.lower() == "html" if to else output and names_a_page(output):
        if no_text:
            raise InputError("A page shows the notes' text. Drop --no-text, or write JSONL or a table.")
        with _page(output, count_failed) as write:
            yield write
    else:
        from clinspan.formats.writing import open_writer

        with open_writer(output, to, include_text=not no_text, overwrite=overwrite, labels=labels) as writer:
            yield writer.write


@contextmanager
def _page(output: Path | None, count_failed: Callable[[], int]) -> Iterator[Write]:
    from clinspan.formats.destination import open_destination
    from clinspan.render.notes_page import NotesPage

    page = NotesPage()
    with open_destination(output) as file:
        yield page.add
        file.write(page.render(output.name if output else "notes", count_failed()))
    if omissions := page.omissions():
        say(omissions)


def _show(documents: Sequence[Document]) -> None:
    from rich.console import Console

    from clinspan.render.terminal import highlight

    console = Console(soft_wrap=True)
    for document in documents:
        console.print(highlight(document))
