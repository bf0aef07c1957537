"""Write notes to a file, a folder or standard output, and tell what the format could not hold."""

import gzip
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from io import BufferedIOBase
from itertools import chain, repeat
from pathlib import Path
from typing import Protocol

from clinspan.atomic import replacing_file
from clinspan.document import Document, Entity
from clinspan.errors import InputError
from clinspan.formats.catalogue import FORMATS, TABLES, WRITABLE, checked_name, format_of_extension, load
from clinspan.formats.json import jsonl
from clinspan.formats.renderer import FileRenderer, FolderRenderer, Renderer
from clinspan.formats.source import extension
from clinspan.formats.tally import Tally

_OPTIONAL_FIELDS = Entity.__struct_fields__[-len(Entity.__struct_defaults__) :]


class Writer(Protocol):
    def write(self, documents: Sequence[Document]) -> None: ...


class _FunctionWriter:
    def __init__(self, function: Callable[[Sequence[Document]], object]) -> None:
        self._function = function

    def write(self, documents: Sequence[Document]) -> None:
        self._function(documents)


@contextmanager
def open_writer(target: Path | None, format: str | None = None, *, include_text: bool = True) -> Iterator[Writer]:
    """Yield a writer to `target`, or to standard output if it is None. `format` defaults to the extension's.

    The target is replaced only if the block ends without an error. What the format cannot hold is counted, and told
    by `ClinspanWarning` at the end.
    """
    name = checked_name(format, "--to", WRITABLE) if format else _format_of(target)
    module = load(FORMATS[name].writer or "")
    if name in TABLES:
        with module.open_table_writer(target, name) as table:
            yield table
    elif name == "jsonl":
        with _open_bytes(target) as send:
            yield _FunctionWriter(lambda documents: send(jsonl.encode(documents, include_text)))
    elif not include_text:
        raise InputError(
            f"{name} cannot be written without the notes' text. Drop --no-text, or write JSONL or a table."
        )
    else:
        tally = Tally()
        renderer = module.Writer(tally)
        is_folder = isinstance(renderer, FolderRenderer)
        with _open_folder(target, renderer, tally) if is_folder else _open_file(target, renderer) as add:

            def write(documents: Sequence[Document]) -> None:
                for document in documents:
                    _count_lost_fields(document, renderer)
                    add(document)

            yield _FunctionWriter(write)
        tally.warn()


def _format_of(target: Path | None) -> str:
    if target is None or (target.exists() and not target.is_file() and not target.is_dir()):
        return "jsonl"
    suffix = extension(target)
    name = format_of_extension(suffix)
    if name is None or name not in WRITABLE or suffix == ".json":
        raise InputError(
            f"The name {target} does not tell which format to write. End it in .jsonl, .csv, .tsv, .xlsx, .parquet, "
            f".conll, .pubtator or .xml, or give --to one of: {', '.join(WRITABLE)}."
        )
    return name


def _count_lost_fields(document: Document, renderer: Renderer) -> None:
    if document.meta and "meta" not in renderer.holds:
        renderer.cannot_hold("meta; notes that lost it", document)
    if not (document.annotated or document.entities or "annotated" in renderer.holds):
        renderer.cannot_hold("that nobody annotated a note; notes that now seem to have no entities", document)
    lost = [
        field
        for field in _OPTIONAL_FIELDS
        if field not in renderer.holds
        for entity in document.entities
        if getattr(entity, field) not in (None, [], {})
    ]
    for field in lost:
        renderer.cannot_hold(f"the field `{field}`; entities that lost it", document)


@contextmanager
def _open_bytes(target: Path | None) -> Iterator[Callable[[bytes], object]]:
    if target is None:
        sys.stdout.flush()

        def send(data: bytes) -> None:
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()

        yield send
        return
    with replacing_file(target) as draft, draft.open("wb") as file, ExitStack() as stack:
        stream: BufferedIOBase = file
        if target.suffix.lower() == ".gz":
            # No name and no time in the header, so that the same notes give the same bytes.
            stream = stack.enter_context(gzip.GzipFile("", "wb", compresslevel=4, fileobj=file, mtime=0))
        yield stream.write


@contextmanager
def _open_file(target: Path | None, renderer: FileRenderer) -> Iterator[Callable[[Document], object]]:
    with _open_bytes(target) as send:
        separators = chain([""], repeat(renderer.between))
        send(renderer.opening.encode())
        yield lambda document: send((next(separators) + renderer.render(document)).encode())
        send(renderer.closing.encode())


@contextmanager
def _open_folder(target: Path | None, renderer: FolderRenderer, tally: Tally) -> Iterator[Callable[[Document], object]]:
    from clinspan.formats.note_folder import filling_folder

    if target is None:
        raise InputError(f"{renderer.title} is a folder of files. Name one with -o.")
    with filling_folder(target, renderer, tally) as folder:
        yield folder.add
