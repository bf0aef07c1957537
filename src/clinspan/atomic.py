"""Replace a file or a folder only once its new content is whole."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from clinspan.errors import InputError


def _beside(target: Path, role: str) -> Path:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {target.parent}: {error.strerror}. Choose another place.") from None
    return target.with_name(f".{target.name[:100]}.{role}-{secrets.token_hex(4)}")


@contextmanager
def replacing_file(target: Path, *, durable: bool = False) -> Iterator[Path]:
    """Yield a path to write. It takes the place of `target` if the block ends without an error.

    A `durable` file is on the disk by then, so that it outlasts a power cut.
    """
    if target.is_dir():
        raise InputError(f"{target} is a folder, and a file was expected. Give a file name.")
    if target.exists() and not target.is_file():  # A pipe or a device cannot be replaced, only written.
        yield target
        return
    target = target.resolve()
    draft = _beside(target, "draft")
    try:
        draft.touch()
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}. Choose another place.") from None
    try:
        if target.exists():  # Notes that were private stay private.
            shutil.copymode(target, draft)
        yield draft
        if durable:
            _sync(draft, os.O_RDWR)
        draft.replace(target)
        if durable:
            with suppress(OSError):  # Windows and some network drives cannot sync a folder.
                _sync(target.parent, os.O_RDONLY)
    finally:
        draft.unlink(missing_ok=True)


def _sync(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def require_place_for_folder(target: Path) -> None:
    """Raise now, before long work, where `replacing_folder` would fail after it."""
    real = target.resolve()
    if os.path.ismount(real) or real == Path.cwd():
        kind = "the working folder" if real == Path.cwd() else "a mounted drive or volume"
        raise InputError(f"{target} is {kind}, which cannot be replaced. Name a folder inside it.")
    home = next(parent for parent in real.parents if parent.exists())
    try:
        tempfile.TemporaryDirectory(prefix=".draft-", dir=home).cleanup()
    except OSError as error:
        raise InputError(f"Cannot make a folder in {home}: {error.strerror}. Choose another place.") from None


@contextmanager
def replacing_folder(target: Path) -> Iterator[Path]:
    """Yield a folder to fill. It takes the place of `target`, and all in it, if the block ends without an error."""
    if target.exists() and not target.is_dir():
        raise InputError(f"{target} is a file, and a folder was expected. Choose another name.")
    target = target.resolve()
    draft, previous = _beside(target, "draft"), _beside(target, "previous")
    draft.mkdir()
    try:
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        if target.exists():
            target.rename(previous)
        draft.rename(target)
    finally:
        if previous.exists() and not target.exists():
            previous.rename(target)
        shutil.rmtree(draft, ignore_errors=True)
        shutil.rmtree(previous, ignore_errors=True)
