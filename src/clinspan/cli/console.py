"""What the command says on standard error: messages and progress."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def say(message: str) -> None:
    """Print as plain text. Ids and file names come from users, so control characters are shown, not obeyed."""
    shown = "".join(c if c.isprintable() or c == "\n" else c.encode("unicode_escape").decode() for c in message)
    sys.stderr.write(shown + "\n")


class MessageHandler(logging.Handler):
    """Says what the library logs."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def progress(description: str, unit: str = "") -> Iterator[Callable[[float, float | None], None]]:
    """Yield a function that takes the work done and its total, if known.

    A terminal gets a bar. A log gets a line every half minute.
    """
    if not sys.stderr.isatty():
        yield _log_lines(description, unit)
        return
    from rich import progress as bars
    from rich.console import Console

    amount = bars.TextColumn(f"{{task.completed:,.0f}} {unit}") if unit else bars.TaskProgressColumn()
    columns = (bars.TextColumn(description), bars.BarColumn(), amount, bars.TimeElapsedColumn())
    with bars.Progress(
        *columns, bars.TimeRemainingColumn(), console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _log_lines(description: str, unit: str) -> Callable[[float, float | None], None]:
    last_line = time.monotonic()

    def report(done: float, total: float | None) -> None:
        nonlocal last_line
        if time.monotonic() - last_line >= 30:
            last_line = time.monotonic()
            say(f"{description}: {done / total:.0%}" if total else f"{description}: {done:,.0f} {unit}")

    return report
