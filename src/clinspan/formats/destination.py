"""An output file, or standard output, as a stream of bytes."""

import gzip
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from clinspan.atomic import replacing_file
from clinspan.errors import InputError


@contextmanager
def open_destination(target: Path | None, kind: str | None = None) -> Iterator[BinaryIO]:
    """A file is gzipped if its name says so, and replaces `target` only if the block ends without an error."""
    if target is None:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    is_gzipped = target.suffix.lower() == ".gz"
    if is_gzipped and kind in ("xlsx", "parquet"):
        raise InputError(f"{target}: {kind} files are compressed already. Leave .gz out of the name.")
    with replacing_file(target) as draft, draft.open("wb") as file:
        if not is_gzipped:
            yield file
            return
        # No name and no time in the header, so that the same notes give the same bytes.
        with gzip.GzipFile("", "wb", compresslevel=4, fileobj=file, mtime=0) as packed:
            yield cast(BinaryIO, packed)
