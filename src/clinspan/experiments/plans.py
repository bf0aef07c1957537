"""What each paper ran, reported and claimed."""

from dataclasses import dataclass
from typing import Literal

_FEATURES = ("ngram", "piet-onehot", "piet-embed", "pdet-onehot", "pdet-embed")
_BEST = "dict-1-pdet-embed"


@dataclass(frozen=True)
class System:
    """A recipe, and what the experiment changes in it."""

    recipe: str
    hidden: int | None = None
    dictionary_share: float = 1.0  # Of the term lists' rows.
    list_alone: bool = False  # Without the terms from the training labels.
    self_training: bool = False

    @property
    def name(self) -> str:
        changes = [
            f"hidden-{self.hidden}" * bool(self.hidden),
            f"list-{self.dictionary_share * 100:.0f}" * (self.dictionary_share < 1),
            "list-alone" * self.list_alone,
            "self-trained" * self.self_training,
        ]
        return ".".join([self.recipe, *filter(None, changes)])


@dataclass(frozen=True)
class Table:
    title: str
    rows: dict[System, float | None]  # With the F1 that the paper gives, on its own corpus.


@dataclass(frozen=True)
class Figure:
    title: str
    file: str
    axis: str
    points: dict[float, System]


@dataclass(frozen=True)
class Claim:
    """The mean of `better` is above the mean of `worse`."""

    text: str
    better: list[System]
    worse: list[System]
    measure: Literal["f1", "unseen gain"] = "f1"  # The latter: recall on unseen mentions, less that on seen ones.


@dataclass(frozen=True)
class Plan:
    title: str
    corpus_table: str
    tables: list[Table]
    figures: list[Figure]
    claims: list[Claim]

    @property
    def systems(self) -> list[System]:
        in_tables = [system for table in self.tables for system in table.rows]
        return list(dict.fromkeys(in_tables + [system for f in self.figures for system in f.points.values()]))


def _dictionary_paper() -> Plan:
    def models(part: str, kinds: str = "12") -> list[System]:
        return [System(f"dict-{kind}-{feature}") for kind in kinds for feature in _FEATURES if part in feature]

    best, baseline, matching = System(_BEST), System("dict-baseline"), System("dict-bdmm")
    sizes = {100 * share: System(_BEST, dictionary_share=share) for share in (0.8, 0.85, 0.9, 0.95, 1.0)}
    widths: dict[float, System] = {n: best if n == 256 else System(_BEST, hidden=n) for n in (128, 192, 256, 320, 384)}
    published = (88.43, 90.05, 90.56, 90.77, 91.24, 88.71, 89.93, 90.30, 90.43, 90.85)
    alone: dict[System, float | None] = {System(s.recipe, list_alone=True): None for s in (matching, best)}
    others = {
        System("dict-word"): 87.95,
        System("dict-ngram-pos"): 88.85,
        System("dict-vote"): 91.02,
        System("dict-vote", self_training=True): 91.08,
    }
    return Plan(
        "Incorporating dictionaries into deep neural networks for Chinese clinical NER",
        "Table 3: entities",
        [
            Table(
                "Table 6: the best model and two base models", {matching: 76.72, baseline: 88.38, best: 91.24, **alone}
            ),
            Table("Table 5: features and architectures", dict(zip(models(""), published, strict=True))),
            Table("Table 7: other deep models", {**others, best: 91.24}),
        ],
        [
            Figure("Figure 5: dictionary size", "figure-5.svg", "per cent of the term list", sizes),
            Figure("Figure 6: hidden size", "figure-6.svg", "hidden units", widths),
        ],
        [
            Claim("Dictionary features beat the plain BiLSTM-CRF", [best], [baseline]),
            Claim("The plain BiLSTM-CRF beats matching alone", [baseline], [matching]),
            Claim("Dictionary features help most on unseen mentions", [best], [baseline], "unseen gain"),
            Claim("PDET beats PIET", models("pdet"), models("piet")),
            Claim("PIET beats n-grams", models("piet"), models("ngram")),
            Claim("Embeddings beat one-hot", models("embed"), models("onehot")),
            Claim("Model-I beats Model-II with PIET and PDET", models("et-", "1"), models("et-", "2")),
            Claim("Model-II beats Model-I with n-grams", models("ngram", "2"), models("ngram", "1")),
            Claim("A larger dictionary helps", [sizes[95], sizes[100]], [sizes[80], sizes[85]]),
            Claim("Hidden size peaks in the middle", [widths[192], best, widths[320]], [widths[128], widths[384]]),
            Claim("Characters beat words", [baseline], [System("dict-word")]),
        ],
    )


def _i2b2_paper() -> Plan:
    names = ("crf-word", "crf-linguistic", "crf-knowledge", "ssvm", "semi-markov", "cnn", "rnn")
    word, linguistic, knowledge, ssvm, semi_markov, cnn, rnn = systems = [System(f"i2b2-{name}") for name in names]
    published = (77.33, 79.87, 83.60, 85.82, 85.23, 82.77, 85.94)
    return Plan(
        "Clinical named entity recognition using deep learning models",
        "Table 1: the corpus",
        [Table("Table 2: all models", dict(zip(systems, published, strict=True)))],
        [],
        [
            Claim("Linguistic and discourse features help", [linguistic], [word]),
            Claim("Knowledge features help", [knowledge], [linguistic]),
            Claim("The SSVM beats the CRFs", [ssvm], [knowledge]),
            Claim("The semi-Markov model beats the CRFs", [semi_markov], [knowledge]),
            Claim("The CNN beats the second CRF", [cnn], [linguistic]),
            Claim("The third CRF beats the CNN", [knowledge], [cnn]),
            Claim("The RNN beats the CNN", [rnn], [cnn]),
            Claim("The RNN beats the three systems with dictionaries", [rnn], [knowledge, ssvm, semi_markov]),
        ],
    )


PLANS = {"dict": _dictionary_paper(), "i2b2": _i2b2_paper()}
