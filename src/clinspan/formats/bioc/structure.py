"""The parts of a BioC document, and the note that they make."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec

from clinspan.document import Document, Entity
from clinspan.errors import InputError
from clinspan.formats.attributes import set_attributes
from clinspan.formats.pubtator import split_codes
from clinspan.formats.source import Source, check_length
from clinspan.formats.spans import Claim, checked_entities, claim, in_text_order

_CODE_KEYS = ("identifier", "Identifier", "MESH")


class Location(msgspec.Struct):
    offset: int
    length: int


class Annotation(msgspec.Struct):
    locations: list[Location] = []
    text: str | None = None
    infons: dict[str, str | int | float | None] = {}
    line: int | None = None


class Part(msgspec.Struct):
    """A document, a passage or a sentence."""

    id: str | int | None = None
    offset: int = 0
    text: str | None = None
    infons: dict[str, Any] = {}
    passages: list["Part"] = []
    sentences: list["Part"] = []
    annotations: list[Annotation] = []
    relations: list[Any] = []

    def walk(self) -> Iterator["Part"]:
        yield self
        for part in (*self.passages, *self.sentences):
            yield from part.walk()

    def pieces(self) -> Iterator["Part"]:
        """The outermost parts that have text."""
        if self.text:
            yield self
        else:
            for part in (*self.passages, *self.sentences):
                yield from part.pieces()


def to_document(root: Part, note_id: str | int, source: Source, line: int) -> Document:
    """Passages are joined with one space, and each span moves with its passage."""
    pieces = list(root.pieces()) or [root]
    text = " ".join(piece.text or "" for piece in pieces)
    check_length(text, source.at(line))
    meta = dict(root.infons)
    is_annotated = meta.pop("annotated", None) != "no"
    if not source.keep_entities:
        return Document(note_id, text, [], meta, annotated=False)
    offsets = [piece.offset for piece in pieces]
    piece_numbers = {id(piece): index for index, piece in enumerate(pieces)}
    claims: defaultdict[int, list[Claim]] = defaultdict(list)
    for part in root.walk():
        source.tally.add("BioC relations, left out", source.at(line), len(part.relations))
        for annotation in part.annotations:
            place = source.at(annotation.line or line)
            if annotation.infons.get("CompositeRole") == "IndividualMention":
                source.tally.add("Parts of composite mentions, left out", place)
            elif not annotation.locations:
                raise InputError(f"{place}: the annotation has no location. Give it one, or remove it.")
            else:
                found = max(bisect_right(offsets, annotation.locations[0].offset) - 1, 0)
                index = piece_numbers.get(id(part), found)
                claims[index].append(_claim(annotation, offsets[index], place))
    entities: list[Entity] = []
    start = 0
    for index, piece in enumerate(pieces):
        reach = max((entity.end for entity, _ in claims[index]), default=0)
        window = text[start : start + max(reach, len(piece.text or ""))]
        entities += (_shifted(entity, start) for entity in checked_entities(window, claims[index], source.tally))
        start += len(piece.text or "") + 1
    return Document(note_id, text, in_text_order(entities), meta, is_annotated or bool(entities))


def _claim(annotation: Annotation, origin: int, place: str) -> Claim:
    infons = {key: str(value) for key, value in annotation.infons.items() if value is not None}
    ranges = [(at.offset - origin, at.offset - origin + at.length) for at in annotation.locations]
    stated = claim(ranges, annotation.text or "", infons.pop("type", ""), place)
    stated.entity.codes = split_codes("|".join(infons.pop(key, "") for key in _CODE_KEYS))
    set_attributes(stated.entity, infons)
    return stated


def _shifted(entity: Entity, by: int) -> Entity:
    fragments = entity.fragments and [(start + by, end + by) for start, end in entity.fragments]
    return msgspec.structs.replace(entity, start=entity.start + by, end=entity.end + by, fragments=fragments)
