"""The lines of a table or term list, with their line ends."""

from collections.abc import Generator
from pathlib import Path

from clinspan.errors import InputError
from clinspan.formats.options import ReadOptions
from clinspan.formats.source import Source
from clinspan.formats.tally import Tally


def read_lines(path: Path, encoding: str) -> Generator[str]:
    source = Source(path, path.name, ReadOptions(encoding=encoding), keep_entities=False, tally=Tally())
    try:
        for number, line in source.unchecked_lines():
            # NULs at the start mean UTF-16. Later on, one is a stray character that a record system let through.
            source.check_decoded(line if number == 1 or line[0] == "\0" else line.replace("\0", ""), number)
            yield line
    except LookupError:
        raise InputError(f"--encoding {encoding} is not known. Try utf-8, gb18030, cp1252 or utf-16.") from None
