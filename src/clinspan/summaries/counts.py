"""What one patient's notes, or one note, say about one thing."""

from collections.abc import Sequence
from datetime import date

import msgspec

from clinspan.document import Entity
from clinspan.formats.tables.sinks import Schema, Value

STATUSES = ("present", "historical", "absent", "possible", "hypothetical", "allergy", "family", "other", "unassessed")
COUNT_COLUMNS: Schema = {"label": str, "notes": int, "mentions": int, **dict.fromkeys(STATUSES, int), "latest": str}
DATE_COLUMNS: Schema = dict.fromkeys(("first_date", "last_date", "first_present", "last_present"), str)

# The statuses that settle a matter. Within a day the later one here wins: "stopped atenolol, began metoprolol".
_RANKS: dict[str | None, int] = {
    status: rank for rank, status in enumerate(("absent", "historical", "allergy", "present"))
}


def status_of(entity: Entity) -> str:
    if entity.assertion is None:
        return "unassessed"
    if entity.experiencer not in (None, "patient"):
        return "family" if (entity.experiencer, entity.assertion) == ("family", "present") else "other"
    if entity.section == "allergies":  # "Not allergic to aspirin" does not say whether the patient takes it.
        return "allergy" if entity.assertion == "present" else "other"
    return "historical" if entity.historical and entity.assertion == "present" else entity.assertion


class Counts(msgspec.Struct, gc=False):
    """One of these is kept for each row of the result, so it is small."""

    labels: tuple[str, ...] = ()
    notes: int = 0
    present: int = 0  # With the historical ones.
    historical: int = 0
    absent: int = 0
    possible: int = 0
    hypothetical: int = 0
    allergy: int = 0
    family: int = 0
    other: int = 0
    unassessed: int = 0
    mentions: int = 0
    latest: str | None = None
    latest_day: date = date.min
    first_date: date | None = None
    last_date: date | None = None
    first_present: date | None = None
    last_present: date | None = None

    def add_note(self, mentions: Sequence[Entity], day: date | None) -> None:
        self.notes += 1
        self.mentions += len(mentions)
        present_before = self.present
        for entity in mentions:
            status = status_of(entity)
            setattr(self, status, getattr(self, status) + 1)
            self.present += status == "historical"
            if entity.label not in self.labels:
                self.labels = tuple(sorted([*self.labels, entity.label]))
            if status in _RANKS and (day or date.min, _RANKS[status]) > (self.latest_day, _RANKS.get(self.latest, -1)):
                self.latest, self.latest_day = status, day or date.min
        if day:
            self.first_date, self.last_date = min(self.first_date or day, day), max(self.last_date or day, day)
        if day and self.present > present_before:
            self.first_present = min(self.first_present or day, day)
            self.last_present = max(self.last_present or day, day)

    def cells(self, with_dates: bool) -> list[Value]:
        days = [getattr(self, name) for name in DATE_COLUMNS] if with_dates else []
        counts = [getattr(self, name) for name in ("notes", "mentions", *STATUSES)]
        return ["|".join(self.labels), *counts, self.latest, *(day and day.isoformat() for day in days)]
