"""What `-o` names, and that writing there loses no input."""

import os
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, TextIO

import typer

from clinspan.errors import InputError
from clinspan.formats.catalogue import NOTE_FOLDERS, TABLES, WRITABLE, checked_name
from clinspan.formats.database.address import is_url
from clinspan.formats.run_manifest import FAILURES, MANIFEST, PART_NAME

Output = Annotated[
    str | None, typer.Option("--output", "-o", metavar="OUT", help="A file or folder. Default: standard output.")
]
OutputFormat = Annotated[
    str | None, typer.Option(metavar="FORMAT", help=f"If not that of OUT's extension: {', '.join(WRITABLE)}.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace brat or i2b2 files that are in OUT.")]


def output_path(output: str | None, to: str | None) -> Path | None:
    """None stands for standard output."""
    if output is None or output == "-":
        return None
    if is_url(output):
        raise InputError(f"-o {output} is an address, and a file was expected. Only `clinspan tag` fills a database.")
    if not names_folder(output):
        return Path(output)
    kind = to if to == "html" else checked_name(to or "jsonl", "--to", WRITABLE)
    if kind in NOTE_FOLDERS:
        return Path(output)
    if kind not in ("jsonl", *TABLES):
        raise InputError(f"{output} is a folder, and --to {kind} writes one file. Give -o a file's name.")
    if Path(output, MANIFEST).exists():
        raise InputError(f"{output} holds a run of `clinspan tag`, whose parts must stay. Give -o another place.")
    return Path(output, f"part-00000.{kind}")


def names_folder(output: str) -> bool:
    return output.endswith(("/", os.sep)) or Path(output).is_dir()


def names_a_page(path: Path) -> bool:
    return path.suffix.lower() in (".html", ".htm")


def refuse_to_mix(folder: Path, inputs: Sequence[str], others: Sequence[Path]) -> None:
    """A folder of parts must neither replace what the run reads, nor hide it from the run."""
    if not folder.is_dir():
        return
    for path in [*(Path(name) for name in inputs if name != "-"), *others]:
        real = path.resolve()
        if real == folder.resolve() or (real.parent == folder.resolve() and PART_NAME.fullmatch(real.name)):
            raise InputError(f"{path} is also an input, and would be overwritten. Give -o another place.")
    if around := _folder_around(folder, inputs):
        names = [path.name for path in folder.iterdir() if not path.name.startswith(".")]
        if any(
            name not in (MANIFEST, FAILURES) and not (MANIFEST in names and PART_NAME.fullmatch(name)) for name in names
        ):
            raise InputError(
                f"{folder} is inside the input folder {around}, and may hold notes. Give -o another place."
            )


def refuse_to_overwrite(target: Path, inputs: Sequence[str], others: Sequence[Path]) -> None:
    """`inputs` are where the notes come from, and `others` are the rest of what the run reads."""
    if not (target.is_file() or target.is_dir()):
        return
    named = [path for path in [*(Path(name) for name in inputs if name != "-"), *others] if path.exists()]
    # A folder of brat or i2b2 files could replace a file of their kinds.
    at_risk = [path.resolve().parent if target.is_dir() and _is_note_file(path) else path for path in named]
    identities = [path.stat() for path in at_risk] + (_identity(sys.stdin) if "-" in inputs else [])
    if any(os.path.samestat(target.stat(), identity) for identity in identities):
        raise InputError(f"{target} is also an input, and would be overwritten. Give -o another place.")
    if folder := _folder_around(target, inputs):
        from clinspan.formats.earlier_output import is_earlier_output

        if not is_earlier_output(target):
            raise InputError(
                f"{target} is inside the input folder {folder}, and may hold notes that would be overwritten. "
                "Give -o another place, or remove it first."
            )


def not_notes(target: Path | None, inputs: Sequence[str], others: Sequence[Path]) -> tuple[os.stat_result, ...]:
    """What the run itself writes or uses, and must not take for notes if it lies among them."""
    own = [path for path in [target, *others] if path and path.exists() and _folder_around(path, inputs)]
    return (*(path.stat() for path in own), *([] if target else _identity(sys.stdout)), *_identity(sys.stderr))


def _is_note_file(path: Path) -> bool:
    return path.is_file() and path.resolve().suffix.lower() in (".txt", ".ann", ".con", ".ast")


def _folder_around(path: Path, inputs: Sequence[str]) -> str | None:
    parents = {*path.resolve().parents, *(path.parent.resolve() / path.name).parents}  # It may be a link.
    return next((name for name in inputs if name != "-" and Path(name).resolve() in parents), None)


def _identity(stream: TextIO) -> list[os.stat_result]:
    """Of the file that a stream is redirected to, if it is."""
    with suppress(OSError, ValueError):
        if stat.S_ISREG((identity := os.fstat(stream.fileno())).st_mode):
            return [identity]
    return []
