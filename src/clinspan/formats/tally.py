"""Count what a reader or a writer had to change or leave out, and tell the user once."""

import warnings
from collections import Counter

from clinspan.errors import ClinspanWarning


class Tally:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first_places: dict[str, str] = {}

    def add(self, finding: str, place: str, count: int = 1) -> None:
        if count:
            self._counts[finding] += count
            self._first_places.setdefault(finding, place)

    def merge(self, other: "Tally") -> None:
        for finding, count in other._counts.items():
            self.add(finding, other._first_places[finding], count)

    def warn(self) -> None:
        for finding, count in self._counts.items():
            warnings.warn(f"{finding}: {count:,} (first: {self._first_places[finding]}).", ClinspanWarning, 2)
