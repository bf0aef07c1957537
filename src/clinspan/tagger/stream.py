"""Tag a stream of notes on several cores, in order and in flat memory."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from clinspan.document import Document, FailedNote
from clinspan.tagger.tagger import Tagger, in_batches, tag_batch


def tag_stream(
    tagger: Tagger, notes: Iterable[Document | FailedNote], workers: int
) -> Iterator[list[Document | FailedNote]]:
    """Threads are enough: the kernels and the network release Python's lock."""
    if workers == 1:
        yield from (tag_batch(tagger, batch) for batch in in_batches(notes))
        return
    running: deque[Future[list[Document | FailedNote]]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for batch in in_batches(notes):
            running.append(pool.submit(tag_batch, tagger, batch))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
