"""Labels that users spell almost alike, in a corpus or in a renaming."""

import difflib
import unicodedata
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from clinspan.errors import ClinspanWarning

_LISTED_LABELS = 12


def similar_labels(labels: Collection[str]) -> list[str]:
    """Those that differ from another only in case, width or punctuation."""
    uses = Counter(map(_letters, labels))
    return [label for label in labels if uses[_letters(label)] > 1]


def _letters(label: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", label).casefold())) or label


class _WatchedMap(dict[str, str]):
    """One renaming serves notes, lists and models, so only it can tell which labels it has met."""

    def __init__(self, *renames: Any) -> None:
        super().__init__(*renames)
        self.met: set[str] = set()
        self.is_watching = True

    def get(self, label: str, default: Any = None, /) -> Any:
        if self.is_watching:
            self.met.add(label)
        return super().get(label, default)


def watched(label_map: Mapping[str, str] | None) -> Mapping[str, str]:
    """A copy that notes each label that `get` is asked for, for `warn_of_idle_renames`."""
    return _WatchedMap(label_map) if label_map else {}


def count_as_met(label_map: Mapping[str, str], labels: Iterable[str]) -> None:
    if isinstance(label_map, _WatchedMap):
        label_map.met.update(labels)


def warn_of_idle_renames(label_map: Mapping[str, str]) -> None:
    """Call it once everything that has labels is read."""
    if not isinstance(label_map, _WatchedMap):
        return
    label_map.is_watching = False  # A server would gather its requests' labels for ever.
    met = sorted(label_map.met - {""})
    by_letters = {_letters(label): label for label in met}
    for old in label_map:
        if old in label_map.met:
            continue
        if near := difflib.get_close_matches(_letters(old), by_letters, 1, 0.7):
            step = f'Did you mean "{by_letters[near[0]]}"?'
        else:
            step = f"The labels are: {', '.join(met[:_LISTED_LABELS]) or 'none'}{', ..' * (len(met) > _LISTED_LABELS)}."
        warnings.warn(f'There is no label "{old}" to rename or drop. {step}', ClinspanWarning, stacklevel=3)
