"""Which gold label was found as which."""

from collections import Counter
from collections.abc import Iterable, Mapping

from clinspan.evaluation.counts import Counts
from clinspan.evaluation.mistakes import Mistake

_MOST_LABELS = 100


class ConfusionMatrix:
    """`counts` is by (gold label, label found). None stands for no entity."""

    def __init__(self, strict: Mapping[str, Counts], mistakes: Iterable[Mistake]) -> None:
        self._strict = strict
        self.counts: Counter[tuple[str | None, str | None]] = Counter(
            (gold.label if gold else None, found.label if found else None) for _, gold, found in mistakes
        )
        self.counts.update({(label, label): counts.hits for label, counts in strict.items()})
        commonest = sorted(strict, key=lambda label: -strict[label].gold - strict[label].predicted)
        self.labels = sorted(commonest[:_MOST_LABELS])
        self.left_out = len(strict) - len(self.labels)

    def share(self, gold: str | None, found: str) -> float:
        """Of the row's gold entities. The row with no gold is measured against each column's predictions."""
        return self.counts[gold, found] / (self._strict[found].predicted if gold is None else self._strict[gold].gold)
