"""brat standoff: NAME.txt beside NAME.ann (https://brat.nlplab.org/standoff.html)."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from clinspan.document import Document, Entity
from clinspan.errors import InputError
from clinspan.formats.attributes import CONTEXT_FIELDS, flat_attributes, set_attributes
from clinspan.formats.renderer import LINE_BREAKS, FolderRenderer
from clinspan.formats.source import Source
from clinspan.formats.spans import Claim, Range, checked_entities, claim, in_text_order, ranges_of
from clinspan.formats.tally import Tally

_LINE = re.compile(r"([TERAMN#*]\S*(?=\t)|[TERAMN#]\d+(?= )|\*(?= ))[\t ]+(.*)")
_SPAN = re.compile(r"([^\t]+?) (\d{1,9} \d{1,9}(?: ?; ?\d{1,9} \d{1,9})*)(?: *\t(.*)| +([^\t]*)|)", re.DOTALL)
_WITHIN_LINE = re.compile(f"[^{LINE_BREAKS}]+")
_NO_DATABASE = "Code:"  # brat wants DATABASE:ID.


def read(source: Source) -> Iterator[Document]:
    text = source.note_text()
    if not source.companions:
        yield Document(source.name, text, annotated=False)
        return
    annotations = source.beside(source.companions[0])
    lines = _annotation_lines(annotations)
    if not lines:
        source.tally.add("Empty .ann files, read as notes with no entities", str(annotations))
    claims: dict[str, Claim] = {}
    for name, body, place in lines:
        if name[0] == "T":
            if name in claims:
                raise InputError(f"{place}: this span's id is used twice. Give each span its own.")
            claims[name] = _span(body, place)
    _attach(lines, {name: entity for name, (entity, _) in claims.items()}, source.tally)
    entities = checked_entities(text, list(claims.values()), source.tally)
    for entity in entities:
        _join_lines(entity, text)
    yield Document(source.name, text, in_text_order(entities))


def _annotation_lines(annotations: Source) -> list[tuple[str, str, str]]:
    """Each annotation's id, the rest of its line, and its place."""
    lines: list[tuple[str, str, str]] = []
    for number, line in annotations.lines():
        if match := _LINE.fullmatch(line):
            lines.append((match[1], match[2], annotations.at(number)))
        elif lines and lines[-1][0][0] in "T#":  # Some tools let a quotation or a comment run over lines.
            name, body, place = lines[-1]
            lines[-1] = (name, f"{body}\n{line}" if line.strip() else body, place)
        elif line.strip():
            raise InputError(
                f"{annotations.at(number)}: expected a brat id such as T1, then a tab. Correct or remove the line."
            )
    return lines


def _span(body: str, place: str) -> Claim:
    match = _SPAN.fullmatch(body)
    if not match:
        raise InputError(f"{place}: expected `T1<tab>LABEL START END<tab>TEXT`. Correct or remove the line.")
    ranges = [(int(start), int(end)) for start, end in map(str.split, match[2].split(";"))]
    return claim(ranges, match[3] or match[4] or "", match[1], place)


def _attach(lines: list[tuple[str, str, str]], spans: dict[str, Entity], tally: Tally) -> None:
    """Give spans their attributes and codes. Those of an event go to its trigger."""
    triggers = {name: body.split()[0].rpartition(":")[2] for name, body, _ in lines if name[0] == "E" and body.strip()}
    attributes: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for name, body, place in lines:
        words = body.partition("\t")[0].split(maxsplit=2)
        if name[0] in "AMN":
            if len(words) < (3 if name[0] == "N" else 2):
                raise InputError(f"{place}: expected a name, a span's id and a value. Correct or remove the line.")
            target = triggers.get(words[1], words[1])
            if target not in spans:
                tally.add("brat attributes and codes that belong to no span, left out", place)
            elif name[0] == "N":
                spans[target].codes = [*(spans[target].codes or []), words[2].strip().removeprefix(_NO_DATABASE)]
            else:
                attributes[target][words[0]] = words[2].strip() if len(words) > 2 else True
        elif name[0] in "R*#" or (name[0] == "E" and len(words) > 1):
            tally.add("brat relations, event arguments and comments, left out", place)
    for target, values in attributes.items():
        set_attributes(spans[target], values)


def _join_lines(entity: Entity, text: str) -> None:
    """brat cuts a span at each line break. Such pieces are one span."""
    joined: list[Range] = []
    for start, end in ranges_of(entity):
        if joined and joined[-1][1] < start and not text[joined[-1][1] : start].strip(LINE_BREAKS):
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
    entity.fragments = joined if len(joined) > 1 else None


class Writer(FolderRenderer):
    title = "brat"
    holds = CONTEXT_FIELDS | {"fragments", "attributes", "codes", "annotated"}

    def __init__(self, tally: Tally) -> None:
        super().__init__(tally)
        self._labels: set[str] = set()
        self._attribute_values: defaultdict[str, set[str]] = defaultdict(set)

    def render(self, document: Document) -> dict[str, str]:
        if not (document.annotated or document.entities):
            return {".txt": document.text}
        spans: list[str] = []
        attributes: list[str] = []
        codes: list[str] = []
        for entity in document.entities:
            pieces = [piece for bounds in ranges_of(entity) for piece in _WITHIN_LINE.finditer(document.text, *bounds)]
            if not pieces or document.text[entity.start] in LINE_BREAKS or document.text[entity.end - 1] in LINE_BREAKS:
                self.cannot_hold("line breaks at the edge of a span, which were left out", document)
            if not pieces:
                continue
            label = self.cleaned(entity.label, r"\s", "labels", document)
            self._labels.add(label)
            offsets = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
            spans.append(f"{label} {offsets}\t{' '.join(piece[0] for piece in pieces)}")
            target = f"T{len(spans)}"
            attributes += self._attributes(entity, target, document)
            for code in entity.codes or []:
                reference = self.cleaned(code if ":" in code else _NO_DATABASE + code, r"\s", "codes", document)
                codes.append(f"Reference {target} {reference}\t{reference}")
        lines = (
            f"{kind}{number}\t{body}\n"
            for kind, bodies in (("T", spans), ("A", attributes), ("N", codes))
            for number, body in enumerate(bodies, 1)
        )
        return {".txt": document.text, ".ann": "".join(lines)}

    def _attributes(self, entity: Entity, target: str, document: Document) -> Iterator[str]:
        for name, value in flat_attributes(entity).items():
            if value is not True and not isinstance(value, str):
                self.cannot_hold("attributes that are neither text nor true, which were left out", document)
                continue
            name = self.cleaned(name, r"\s", "attributes", document)
            values = [] if value is True else [self.cleaned(value, r"\s", "attributes", document)]
            self._attribute_values[name].update(values)
            yield " ".join([name, target, *values])

    def settings(self) -> dict[str, str]:
        attributes = [
            f"{name}\tArg:<ENTITY>" + (f", Value:{'|'.join(sorted(values))}" if values else "")
            for name, values in sorted(self._attribute_values.items())
        ]
        overlaps = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
        lines = ["[entities]", *sorted(self._labels), "[relations]", overlaps, "[events]", "[attributes]", *attributes]
        return {"annotation.conf": "\n".join(lines) + "\n"}
