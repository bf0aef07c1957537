"""Hits and misses. They are summed first and divided last."""

from dataclasses import dataclass

MEASURES = ("precision", "recall", "f1")


@dataclass(frozen=True)
class Counts:
    hits: int = 0
    predicted: int = 0
    gold: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.hits + other.hits, self.predicted + other.predicted, self.gold + other.gold)

    @property
    def precision(self) -> float:
        return self.hits / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.hits / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.hits / (self.predicted + self.gold) if self.hits else 0.0

    def as_dict(self) -> dict[str, float]:
        shares = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return shares | {"hits": self.hits, "predicted": self.predicted, "gold": self.gold}
