"""A tagged note as HTML, styled by assets/highlights.css. It needs no script and no inline style."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from importlib.resources import files

from markupsafe import Markup, escape

from clinspan.document import Document, Entity
from clinspan.render.terminal import inert, qualifiers
from clinspan.text.script import is_chinese

_STARTER_LABELS = ("disease", "symptom", "drug", "procedure", "test", "body")
_HUES = 12


def stylesheet() -> str:
    return files("clinspan.render").joinpath("assets/highlights.css").read_text(encoding="utf-8")


def hue_class(label: str) -> str:
    """A label has the same colour in every note and page."""
    if label in _STARTER_LABELS:
        return f"cs-hue-{_STARTER_LABELS.index(label)}"
    return f"cs-hue-{zlib.crc32(label.encode(errors='replace')) % _HUES}"


def note_html(document: Document) -> Markup:
    """A `div.cs-note`, in which each entity is a `mark.cs-entity` that ends with its `span.cs-tag`."""
    language = "zh" if is_chinese(document.text) else "en"
    return Markup('<div class="cs-note" lang="{}">{}</div>').format(language, marked(document.text, document.entities))


def marked(text: str, entities: Iterable[Entity]) -> Markup:
    """Nested entities give nested marks. One that crosses another's end is drawn in two parts."""
    starting: defaultdict[int, list[Entity]] = defaultdict(list)
    for entity in sorted(entities, key=lambda entity: -entity.end):
        starting[entity.start].append(entity)
    parts: list[str] = []
    opened: list[Entity] = []
    reached = 0
    for offset in sorted({*starting, *(entity.end for group in starting.values() for entity in group)}):
        parts.append(_plain(text[reached:offset]))
        crossing: list[Entity] = []
        while any(entity.end <= offset for entity in opened):
            if (entity := opened.pop()).end <= offset:
                parts.append(_tag(entity))
            else:
                crossing.insert(0, entity)
            parts.append("</mark>")
        for entity in crossing + starting.get(offset, []):
            parts.append(_opening(entity))
            opened.append(entity)
        reached = offset
    return Markup("".join([*parts, "</mark>" * len(opened), _plain(text[reached:])]))


def _plain(value: object) -> str:
    return str(escape(inert(str(value))))


def _opening(entity: Entity) -> str:
    classes = f"cs-entity {hue_class(entity.label)}" + (f" cs-{_plain(entity.assertion)}" if entity.assertion else "")
    return (
        f'<mark class="{classes}" data-label="{_plain(entity.label)}" '
        f'data-start="{_plain(entity.start)}" data-end="{_plain(entity.end)}">'
    )


def _tag(entity: Entity) -> str:
    """All is said in words, so that nothing depends on colour or on a pointer. They stay on the entity's line."""
    score = "forced" if entity.source == "terms" else "" if entity.score is None else f"{entity.score:.2f}"
    words = {
        "label": entity.label,
        "qualifiers": ", ".join(qualifiers(entity)),
        "codes": ", ".join(entity.codes or ()),
        "score": score,
    }
    shown = "".join(f'&nbsp;<span class="cs-{kind}">{_plain(word)}</span>' for kind, word in words.items() if word)
    return f'<span class="cs-tag">{shown}</span>'
