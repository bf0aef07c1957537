"""Read a system's predictions for some gold notes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from clinspan.document import Document
from clinspan.formats.options import ReadOptions
from clinspan.formats.reading import read_corpus
from clinspan.formats.run_manifest import MANIFEST
from clinspan.formats.source import extension


def read_predictions(source: str | Path, gold: Sequence[Document], gold_options: ReadOptions) -> list[Document]:
    """A note that was written without its text gets that of the gold note with its id."""
    texts = defaultdict(set)
    for note in gold:
        texts[str(note.id)].add(note.text)
    options = replace(gold_options, format=None)
    if extension(Path(source)) == ".jsonl" or Path(source, MANIFEST).is_file():
        # As `tag` writes it, whatever the encoding and the keys of the gold.
        options = ReadOptions(label_map=gold_options.label_map)
    unambiguous = {name: found.pop() for name, found in texts.items() if len(found) == 1}
    return read_corpus([source], replace(options, gold_texts=unambiguous))
