"""Write BioC XML, each note as one passage."""

import re
from collections.abc import Mapping
from typing import Any
from xml.sax.saxutils import escape, quoteattr

import msgspec

from clinspan.document import Document
from clinspan.formats.attributes import CONTEXT_FIELDS, flat_attributes
from clinspan.formats.renderer import FileRenderer
from clinspan.formats.spans import ranges_of

_NOT_IN_XML = re.compile("[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]")


def _content(text: str) -> str:
    # A parser would turn a bare CR into LF, and shift every offset after it.
    return escape(_NOT_IN_XML.sub(" ", text), {"\r": "&#13;"})


class Writer(FileRenderer):
    title = "BioC"
    holds = CONTEXT_FIELDS | {"fragments", "attributes", "codes", "meta", "annotated"}
    opening = (
        '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n'
        "<collection>\n<source>clinspan</source>\n<date></date>\n<key></key>\n"
    )
    closing = "</collection>\n"

    def render(self, document: Document) -> str:
        if _NOT_IN_XML.search(document.text):
            self.cannot_hold("control characters; notes in which they became spaces", document)
        unannotated = {} if document.annotated or document.entities else {"annotated": "no"}
        lines = [
            f"<document>\n<id>{_content(str(document.id))}</id>",
            *self._infons(document.meta, unannotated, document),
            f"<passage>\n<offset>0</offset>\n<text>{_content(document.text)}</text>",
        ]
        for number, entity in enumerate(document.entities):
            codes = [self.cleaned(code, r"\|", "codes", document) for code in entity.codes or []]
            own = {"type": entity.label} | ({"identifier": "|".join(codes)} if codes else {})
            quote = " ".join(document.text[start:end] for start, end in ranges_of(entity))
            lines += [
                f'<annotation id="{number}">',
                *self._infons(flat_attributes(entity), own, document),
                *(f'<location offset="{start}" length="{end - start}"/>' for start, end in ranges_of(entity)),
                f"<text>{_content(quote)}</text>\n</annotation>",
            ]
        return "\n".join([*lines, "</passage>\n</document>\n"])

    def _infons(self, values: Mapping[str, Any], own: dict[str, str], document: Document) -> list[str]:
        self.cannot_hold("values whose names it uses itself, which were left out", document, len(values.keys() & own))
        lines = []
        for key, value in (own | dict(values) | own).items():
            if not isinstance(value, str):
                self.cannot_hold("values other than text, which became text", document)
                value = msgspec.json.encode(value).decode().strip('"')
            lines.append(f"<infon key={quoteattr(_NOT_IN_XML.sub(' ', key))}>{_content(value)}</infon>")
        return lines
