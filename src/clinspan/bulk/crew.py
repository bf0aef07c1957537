"""Get chunks tagged, in order and in flat memory: by worker processes, or in this one."""

import logging
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from queue import SimpleQueue
from typing import TYPE_CHECKING, Protocol

from clinspan.bulk.chunks import Chunk, Outcome, pack
from clinspan.bulk.layouts import Layout
from clinspan.document import FailedNote
from clinspan.errors import ClinspanWarning, InputError
from clinspan.formats.run_manifest import Setup

if TYPE_CHECKING:
    from clinspan.bulk.worker import MakeSettings, Notice, Worker

_CHUNKS_AHEAD = 4  # For each worker. Others go on for this long while one is slow, or the disk is.


class Crew(Protocol):
    @property
    def setup(self) -> Setup: ...

    @property
    def labels(self) -> list[str]: ...

    def tag(self, chunks: Iterable[Chunk], layout: Layout) -> Iterator[tuple[Chunk, Outcome]]:
        """An outcome's failures include those of its chunk."""


@contextmanager
def open_crew(make_settings: "MakeSettings", processes: int) -> Iterator[Crew]:
    """With no processes, notes are tagged in this one, which starts sooner but does not outlive a crash."""
    if not processes:
        yield _InProcess(make_settings)
        return
    with ExitStack() as stack:
        yield _Processes(make_settings, processes, stack)


class _InProcess:
    def __init__(self, make_settings: "MakeSettings") -> None:
        from clinspan.bulk.job import Job

        self._job = Job(make_settings())

    @property
    def setup(self) -> Setup:
        return self._job.setup

    @property
    def labels(self) -> list[str]:
        return self._job.labels

    def tag(self, chunks: Iterable[Chunk], layout: Layout) -> Iterator[tuple[Chunk, Outcome]]:
        for chunk in chunks:
            outcome = self._job.run(chunk.documents, layout)
            outcome.failures[:0] = chunk.failures
            yield chunk, outcome


class _Processes:
    """A thread waits on each worker. The standard process pool would fail every chunk when one worker dies."""

    def __init__(self, make_settings: "MakeSettings", count: int, stack: ExitStack) -> None:
        from clinspan.bulk.worker import Worker

        self._told: dict[Notice, object] = {}
        self._workers: list[Worker] = []
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        self._threads = ThreadPoolExecutor(count)
        self._setup: Setup | None = None
        stack.callback(self._close)
        for _ in range(count):
            self._workers.append(Worker(make_settings, self._tell))
            self._idle.put(self._workers[-1])

    @property
    def setup(self) -> Setup:
        self._setup = self._setup or self._workers[0].ready()
        return self._setup

    @property
    def labels(self) -> list[str]:
        self._workers[0].ready()
        return self._workers[0].labels

    def tag(self, chunks: Iterable[Chunk], layout: Layout) -> Iterator[tuple[Chunk, Outcome]]:
        setup = self.setup
        running: deque[Future[tuple[Chunk, Outcome]]] = deque()
        for chunk in chunks:
            running.append(self._threads.submit(self._run, chunk, layout, setup))
            while running and (running[0].done() or len(running) >= _CHUNKS_AHEAD * len(self._workers)):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    def _run(self, chunk: Chunk, layout: Layout, setup: Setup) -> tuple[Chunk, Outcome]:
        worker = self._idle.get()
        try:
            outcome = _despite_crashes(worker, chunk, layout, setup) if chunk.documents else Outcome()
        finally:
            self._idle.put(worker)
        outcome.failures[:0] = chunk.failures
        return chunk, outcome

    def _tell(self, notice: "Notice") -> None:
        """Once, though every worker says it."""
        mark = object()
        if self._told.setdefault(notice, mark) is not mark:
            return
        if notice.is_warning:
            warnings.warn(notice.text, ClinspanWarning, stacklevel=1)
        else:
            logging.getLogger("clinspan").info("%s", notice.text)

    def _close(self) -> None:
        for worker in self._workers:
            worker.stop()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.close()


def _despite_crashes(worker: "Worker", chunk: Chunk, layout: Layout, setup: Setup) -> Outcome:
    """One crash may be chance. After a second, the notes go one by one, and any that crashes alone is blamed."""
    from clinspan.bulk.worker import CrashError

    def run(packed: bytes) -> Outcome:
        if worker.ready() != setup:
            raise InputError("The model or a list changed while the run was going. Restore it, and run again.")
        return worker.run(packed, layout)

    try:
        return run(chunk.packed)
    except CrashError as crash:
        warnings.warn(f"A worker failed: {crash}. Its notes are tagged again.", ClinspanWarning, stacklevel=1)
    with suppress(CrashError):
        return run(chunk.packed)
    outcome = Outcome()
    for document in chunk.documents:
        try:
            outcome.extend(run(pack([document])))
        except CrashError as crash:
            cause = f"it crashes the worker that tags it: {crash}. If memory is short, split the note."
            outcome.failures.append(FailedNote(document.id, cause))
    return outcome
