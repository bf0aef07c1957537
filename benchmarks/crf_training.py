"""Train CRFsuite on BIO tags, with whatever features a benchmark gives."""

import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import pycrfsuite

from clinspan.document import Document

Featured = tuple[list[tuple[int, int]], list[list[str]]]  # Each token's offsets, and its features.


def trained_crf(train: Iterable[Document], featured: Callable[[str], Featured], **settings: float) -> pycrfsuite.Tagger:
    trainer = pycrfsuite.Trainer(params=settings, verbose=False)
    for note in train:
        tags = {offset: f"I-{entity.label}" for entity in note.entities for offset in range(entity.start, entity.end)}
        tags |= {entity.start: f"B-{entity.label}" for entity in note.entities}
        spans, features = featured(note.text)
        trainer.append(features, [tags.get(start, "O") for start, _ in spans])
    tagger = pycrfsuite.Tagger()
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(str(Path(folder, "model")))
        tagger.open(str(Path(folder, "model")))
    return tagger
