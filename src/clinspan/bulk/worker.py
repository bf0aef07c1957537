"""One worker process: the loop that it runs, and the parent's handle on it.

A worker writes no file, so one that outlives its parent can harm nothing. It ends when its pipe closes.
"""

import gc
import logging
import multiprocessing
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from clinspan.bulk.chunks import Outcome, unpack
from clinspan.bulk.layouts import JsonLines, Layout
from clinspan.document import Document
from clinspan.errors import ClinspanError, ClinspanWarning
from clinspan.formats.run_manifest import Setup

if TYPE_CHECKING:
    from clinspan.tagger.settings import TaggerSettings

MakeSettings: TypeAlias = "Callable[[], TaggerSettings]"  # It is sent to each worker, so it must pickle.

_STARTS = 3


class Notice(NamedTuple):
    """What a worker would have printed."""

    text: str
    is_warning: bool


class CrashError(Exception):
    """A worker died, or met an error that clinspan does not know. The message never quotes a note."""


class Worker:
    def __init__(self, make_settings: MakeSettings, tell: Callable[[Notice], None]) -> None:
        self._make_settings, self._tell = make_settings, tell
        self._lock, self._is_stopped = threading.Lock(), False
        self.labels: list[str] = []  # Known once it is ready.
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        with self._lock:
            if self._is_stopped:
                raise ClinspanError("The run was stopped.")
            self._pipe, far_end = context.Pipe()
            self._process = context.Process(target=_serve, args=(far_end, self._make_settings), daemon=True)
            with far_end, _interrupts_ignored():
                self._process.start()
            self._setup: Setup | None = None

    def ready(self) -> Setup:
        """Wait until the worker has loaded its model, and say what it loaded."""
        failed_starts = 0
        while self._setup is None:
            try:
                self._setup, self.labels = self._exchange(None)
            except CrashError as crash:
                failed_starts += 1
                if failed_starts == _STARTS:
                    raise ClinspanError(
                        f"A worker could not start, in {_STARTS} tries: {crash}. If memory is short, use fewer workers."
                    ) from None
        return self._setup

    def run(self, packed: bytes, layout: Layout) -> Outcome:
        """After a `CrashError`, call `ready` again."""
        outcome: Outcome = self._exchange((packed, layout))
        return outcome

    def _exchange(self, request: object) -> Any:
        try:
            if request is not None:
                self._pipe.send(request)
            while isinstance(reply := self._pipe.recv(), Notice):
                self._tell(reply)
        except (EOFError, OSError):
            self._process.join()
            self._pipe.close()
            ending = _ending(self._process.exitcode or 0)
            self._start()
            raise CrashError(ending) from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
            self._process.kill()

    def close(self) -> None:
        """After `stop`, once no thread uses the worker."""
        self._process.join()
        self._pipe.close()


def _ending(code: int) -> str:
    return f"it ended with exit code {code}" if code >= 0 else f"it got signal {-code} ({signal.strsignal(-code)})"


@contextmanager
def _interrupts_ignored() -> Iterator[None]:
    """A child inherits this, so Ctrl-C while it starts prints no traceback."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


class _Forwarder(logging.Handler):
    def __init__(self, pipe: Connection) -> None:
        super().__init__()
        self._pipe = pipe

    def emit(self, record: logging.LogRecord) -> None:
        self._pipe.send(Notice(record.getMessage(), is_warning=False))


def _serve(pipe: Connection, make_settings: MakeSettings) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides when to stop.
    gc.set_threshold(200_000)
    warnings.simplefilter("always", ClinspanWarning)
    warnings.showwarning = lambda message, *_, **__: pipe.send(Notice(str(message), is_warning=True))
    logging.getLogger("clinspan").addHandler(_Forwarder(pipe))
    logging.getLogger("clinspan").setLevel(logging.INFO)
    from clinspan.bulk.job import Job

    with suppress(EOFError, OSError):  # The parent is gone.
        try:
            job = Job(make_settings())
            # A worker that can tag nothing dies here, where no note is blamed for it.
            job.run([Document(0, "No chest pain.")], JsonLines(include_text=False))
            pipe.send((job.setup, job.labels))
        except (ClinspanError, MemoryError, OSError) as error:
            pipe.send(error)
            return
        while True:
            packed, layout = pipe.recv()
            reply: Outcome | Exception
            try:
                reply = job.run(unpack(packed), layout)
            except ClinspanError as error:
                reply = error
            except Exception as error:  # Its message might quote the note.
                reply = CrashError(f"it raised {type(error).__name__}")
            pipe.send(reply)
