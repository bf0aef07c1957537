"""What a recipe may say. A new kind of part is one more class in its union."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=1, le=1_000_000)]
Width = Annotated[int, Meta(ge=1, le=4096)]
Length = Annotated[int, Meta(ge=1, le=64)]
Share = Annotated[float, Meta(ge=0, lt=1)]
Source = Literal["listed", "learned", "added", "broad"]


class _Table(Struct, forbid_unknown_fields=True, frozen=True):
    pass


class _Part(_Table, tag_field="kind", frozen=True):
    pass


class RuleTokeniser(_Part, tag="rules", frozen=True):
    """Runs of letters, runs of digits, and single Chinese characters or symbols."""


class Word(_Part, tag="word", frozen=True):
    """The normalised token."""


class Shape(_Part, tag="shape", frozen=True):
    """Its capitals and length, and whether it is glued to its neighbour or starts a sentence."""


class Affixes(_Part, tag="affixes", frozen=True):
    prefixes: tuple[Length, ...] = ()
    suffixes: tuple[Length, ...] = ()


class LetterGrams(_Part, tag="letter-grams", frozen=True):
    """Each run of `length` letters inside a word."""

    length: Length


class ChineseBigrams(_Part, tag="chinese-bigrams", frozen=True):
    """A Chinese character paired with each neighbour."""


class TermMatches(_Part, tag="matches", frozen=True):
    """The labels of the terms that cover a token, and its place in them."""

    source: Source


class Definitions(_Part, tag="definitions", frozen=True):
    """For an abbreviation that its note defines: what the long form ends in."""


FeatureSpec = Word | Shape | Affixes | LetterGrams | ChineseBigrams | TermMatches | Definitions


class Input(_Table, frozen=True):
    """A vector per token: the sum of its features' vectors."""

    width: Width
    features: Annotated[tuple[FeatureSpec, ...], Meta(min_length=1)]
    initial_scale: Annotated[float, Meta(ge=0, le=10)] = 0.02
    normalise: bool = False
    min_count: Count = 1  # A feature met less often in training gets no vector.
    feature_dropout: Share = 0
    token_dropout: Share = 0


class DilatedCnn(_Part, tag="dilated-cnn", frozen=True):
    width: Width
    dilations: tuple[Length, ...]
    input_dropout: Share = 0
    dropout: Share = 0


EncoderSpec = DilatedCnn


class CrfDecoder(_Part, tag="crf", frozen=True):
    scheme: Literal["BIO", "BIOES"] = "BIOES"


class Schedule(_Table, frozen=True):
    epochs: Count
    rate: Annotated[float, Meta(gt=0, le=1)]
    batch_tokens: Count
    min_steps: Count = 1  # A small corpus gets more epochs.
    weight_decay: Share = 0
    match_dropout: Share = 0
    swapped_mentions: Share = 0  # The share of mentions replaced, each epoch, by others of their label.


class Hints(_Table, frozen=True):
    """How training imitates the lists that users will add later."""

    right: Share = 0  # The share of passages whose mentions are shown as added terms.
    wrong: Share = 0  # In those, the share of common words shown too.
    broad: Share = 0  # The share of passages shown what a large general list would match.


class Recipe(_Table, frozen=True, kw_only=True):
    description: str = ""
    tokeniser: RuleTokeniser
    inputs: Annotated[dict[Annotated[str, Meta(pattern="^[a-z]+$")], Input], Meta(min_length=1)]
    encoder: EncoderSpec
    decoder: CrfDecoder
    schedule: Schedule
    hints: Hints = Hints()

    @property
    def sources(self) -> set[Source]:
        """The kinds of term list that the model looks at."""
        return {f.source for given in self.inputs.values() for f in given.features if isinstance(f, TermMatches)}
