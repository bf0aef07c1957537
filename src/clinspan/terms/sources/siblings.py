"""Find a file of a vocabulary download by its name."""

from pathlib import Path


def find_in_folder(folder: Path, name: str) -> Path | None:
    """Downloads get renamed to lower case, and gzipped to save room."""
    names = (name.lower(), f"{name.lower()}.gz")
    return min((path for path in folder.iterdir() if path.name.lower() in names), default=None)
