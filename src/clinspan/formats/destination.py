"""An output file, or standard output, as a stream of bytes."""

import gzip
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from clinspan.atomic import replacing_file


@contextmanager
def open_destination(target: Path | None) -> Iterator[BinaryIO]:
    """A file is gzipped if its name says so, and replaces `target` only if the block ends without an error."""
    if target is None:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with replacing_file(target) as draft, draft.open("wb") as file:
        if target.suffix.lower() != ".gz":
            yield file
            return
        # No name and no time in the header, so that the same notes give the same bytes.
        with gzip.GzipFile("", "wb", compresslevel=4, fileobj=file, mtime=0) as packed:
            yield cast(BinaryIO, packed)
