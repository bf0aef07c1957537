"""CCKS-2017 task 2: SECTION-N.txtoriginal.txt, labelled in SECTION-N.txt or in one CSV. Ends are inclusive."""

import re
from collections.abc import Iterator

from clinspan.document import Document
from clinspan.errors import InputError
from clinspan.formats.source import Source, extension
from clinspan.formats.spans import Claim, checked_entities, claim, in_text_order

TEXT_ENDING = ".txtoriginal.txt"
_LABEL_LINE = re.compile(r"([^\t]+)\t(\d{1,9})\t(\d{1,9})\t([^\t]+)\s*")
_CSV_ROW = re.compile(r"(\d+),(一般项目|病史特点|诊疗经过|出院情况)(?:,(.*))?")
_CSV_SPAN = re.compile(r"(.+?) (\d{1,9}) (\d{1,9}) ([^ ;]+)(?:;|$)")


def looks_like_label_table(head: str) -> bool:
    row = _CSV_ROW.match(head)
    return row is not None and (not (row[3] or "").strip() or _CSV_SPAN.match(row[3].strip()) is not None)


def read(source: Source) -> Iterator[Document]:
    text, claims = source.note_text(), None
    for labels in map(source.beside, source.companions):
        is_table = labels.path is not None and extension(labels.path) == ".csv"
        claims = _from_table(labels, source.name) if is_table else _from_lines(labels)
        if claims is not None:
            break
    entities = in_text_order(checked_entities(text, claims or [], source.tally))
    yield Document(source.name, text, entities, annotated=claims is not None)


def _from_lines(labels: Source) -> list[Claim]:
    return [
        _claim(_LABEL_LINE.fullmatch(line), labels.at(number), "tabs")
        for number, line in labels.lines()
        if line.strip()
    ]


def _from_table(labels: Source, name: str) -> list[Claim] | None:
    for number, line in labels.lines():
        row = _CSV_ROW.fullmatch(line.strip())
        if line.strip() and not row:
            raise InputError(f"{labels.at(number)}: expected `NUMBER,SECTION,SPANS`. Correct or remove the line.")
        if row and f"{row[2]}-{row[1]}" == name:
            spans, claims = (row[3] or "").strip('"'), []
            while spans:
                match = _CSV_SPAN.match(spans)
                claims.append(_claim(match, labels.at(number), "spaces"))
                spans = spans[match.end() :] if match else ""
            return claims
    return None


def _claim(match: re.Match[str] | None, place: str, separators: str) -> Claim:
    if not match:
        raise InputError(f"{place}: expected mention, start, end and type, between {separators}. Correct the line.")
    return claim([(int(match[2]), int(match[3]) + 1)], match[1], match[4].strip(), place)
