"""Spans that a tagger cannot learn as they stand."""

from collections.abc import Iterator, Sequence

from clinspan.datasets.checks.report import Finding, Place, finding, quoted
from clinspan.datasets.checks.split import Split


def check_spans(splits: Sequence[Split]) -> Iterator[Finding]:
    yield from finding(
        "overlap",
        "Spans that overlap another",
        "Training keeps only the longest, and scoring counts them all. Remove those that are mistakes.",
        [place for split in splits for place in _overlaps(split)],
    )
    yield from finding(
        "cut-token",
        "Spans that cut a token",
        "Training widens them to whole tokens, and no prediction can equal them. Move their edges.",
        [place for split in splits for place in _cut_tokens(split)],
    )
    yield from finding(
        "white-space",
        "Spans that start or end with white space",
        "No prediction can equal them, so they count as misses. Trim them.",
        [
            split.place(document, entity, quoted(entity.text))
            for split in splits
            for document, entity in split.mentions()
            if entity.text != entity.text.strip()
        ],
    )


def _overlaps(split: Split) -> Iterator[Place]:
    for document in split.documents:
        farthest = None
        for entity in sorted(document.entities, key=lambda entity: (entity.start, -entity.end)):
            if farthest is not None and entity.start < farthest.end:
                is_same = (entity.start, entity.end) == (farthest.start, farthest.end)
                relation = "has the same offsets as" if is_same else "crosses" if entity.end > farthest.end else "is in"
                other = f"{quoted(farthest.text)} ({farthest.label})"
                yield split.place(document, entity, f"{quoted(entity.text)} ({entity.label}) {relation} {other}")
            if farthest is None or entity.end > farthest.end:
                farthest = entity


def _cut_tokens(split: Split) -> Iterator[Place]:
    starts, ends = split.tokens.starts, split.tokens.ends
    for note, document in enumerate(split.documents):
        for entity, (first, end) in zip(document.entities, split.token_ranges(note), strict=True):
            if first < end and (starts[first] < entity.start or ends[end - 1] > entity.end):
                whole = document.text[starts[first] : ends[end - 1]]
                yield split.place(document, entity, f"{quoted(entity.text)} in {quoted(whole)}")
