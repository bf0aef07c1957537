"""The lines of a text file, gzipped or not, with their line ends."""

import gzip
import zlib
from collections.abc import Generator
from pathlib import Path

from clinspan.errors import InputError


def read_lines(path: Path, encoding: str) -> Generator[str]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding=encoding, newline="") as file:
            if first := file.readline():
                if "\0" in first[:8]:  # UTF-16 with no BOM can pass for UTF-8.
                    raise UnicodeError
                yield first.removeprefix("\ufeff")
            yield from file
    except UnicodeError:
        raise InputError(f"{path} is not {encoding} text. Give its encoding with --encoding.") from None
    except LookupError:
        raise InputError(f"--encoding {encoding} is not a text encoding. Try utf-8, gb18030 or cp1252.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}. Check the file.") from None
