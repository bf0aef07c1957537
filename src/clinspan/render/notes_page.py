"""A page of highlighted notes. It counts every note, and shows as many as a browser opens quickly."""

from collections import Counter
from collections.abc import Iterable

from clinspan.document import Document
from clinspan.render.excerpt import opening_of
from clinspan.render.highlights import note_html
from clinspan.render.pages import render_page

_NOTES = 1_000
_CHARACTERS = 1_000_000
_CHARACTERS_DRAWN_AT_ONCE = 10_000
_ENTITIES = 15_000
_META_CHARACTERS = 300


class NotesPage:
    def __init__(self) -> None:
        self._shown: list[dict[str, object]] = []
        self._shown_characters = self._shown_entities = self._notes = self._shortened = 0
        self._labels: Counter[str] = Counter()

    def add(self, documents: Iterable[Document]) -> None:
        for document in documents:
            self._notes += 1
            self._labels.update(entity.label for entity in document.entities)
            if len(self._shown) < _NOTES and self._shown_characters < _CHARACTERS and self._shown_entities < _ENTITIES:
                self._show(document)

    def _show(self, document: Document) -> None:
        start, omission = opening_of(document)
        meta = " · ".join(f"{key}: {value}" for key, value in document.meta.items())
        self._shown.append(
            {
                "id": document.id,
                "meta": meta if len(meta) <= _META_CHARACTERS else meta[:_META_CHARACTERS] + "…",
                "entities": len(document.entities),
                "html": note_html(start),
                "omission": omission,
                "is_later": self._shown_characters > _CHARACTERS_DRAWN_AT_ONCE,
            }
        )
        self._shown_characters += len(start.text)
        self._shown_entities += len(start.entities)
        self._shortened += bool(omission)

    def omissions(self) -> str:
        """What the page leaves out, or "" if it holds everything."""
        said = []
        if left_out := self._notes - len(self._shown):
            said.append(
                f"The page shows the first {len(self._shown):,} of {self._notes:,} notes, and leaves out {left_out:,}."
            )
        if self._shortened:
            said.append(f"Long notes that show only their start: {self._shortened:,}.")
        return " ".join([*said, "The counts cover everything. To keep it all, write JSONL or a table."]) if said else ""

    def render(self, title: str, failed: int) -> bytes:
        values = {
            "title": title,
            "notes": self._shown,
            "note_count": self._notes,
            "entity_count": self._labels.total(),
            "labels": self._labels.most_common(),
            "failed": failed,
            "omissions": self.omissions(),
        }
        return render_page("notes", values, scripts=["notes.js"])
