"""Whether a thing is still present at last report, whatever the order in which the notes come.

A group has members, such as the drugs of a class. To stop one, or be allergic to it, says nothing of another.
"""

from collections.abc import Iterable
from datetime import date

import msgspec

WHOLE = ""  # In place of a member: the mention speaks of all of them.
_ENDINGS = ("absent", "historical", "allergy")  # Within a day, the later one here is reported.


class Latest(msgspec.Struct, gc=False):
    present_day: date = date.min
    standing: tuple[str, ...] = ()  # The members that the notes of that day leave present.
    endings: dict[tuple[str, str], date] | None = None  # The last day of each member and status.

    def add_note(self, mentions: Iterable[tuple[str, str]], day: date) -> None:
        """A mention is a member and a status. They come in the note's order, and its last word counts."""
        standing, has_present = set(), False
        for member, status in mentions:
            if status == "present":
                standing.add(member)
                has_present = True
            elif status in _ENDINGS:
                standing = {other for other in standing if not _ends(member, status, other)}
                self.endings = self.endings or {}
                self.endings[member, status] = max(day, self.endings.get((member, status), day))
        if has_present and day >= self.present_day:
            same_day = self.standing if day == self.present_day else ()
            self.present_day, self.standing = day, tuple(standing.union(same_day))

    @property
    def status(self) -> str | None:
        endings = self.endings or {}
        later = [ending for ending, day in endings.items() if day > self.present_day]
        if any(not any(_ends(*ending, member) for ending in later) for member in self.standing):
            return "present"
        last = max(endings, key=lambda ending: (endings[ending], _ENDINGS.index(ending[1])), default=None)
        return None if last is None else last[1]


def _ends(member: str, status: str, present: str) -> bool:
    """Whoever is "on a beta blocker" and allergic to one of them takes another."""
    return member in (WHOLE, present) or (present == WHOLE and status != "allergy")
