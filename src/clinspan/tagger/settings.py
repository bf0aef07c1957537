"""Everything that decides how notes are tagged, as plain values from which a tagger is built."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from clinspan.context import Context
from clinspan.document import Document
from clinspan.features.layers import Layers
from clinspan.formats.labels import count_as_met
from clinspan.formats.options import TermOptions
from clinspan.tagger.lists import UserLists
from clinspan.tagger.tagger import Tagger, pipeline_for
from clinspan.terms.loading import ListSource, load_terms


@dataclass(frozen=True, kw_only=True)
class TaggerSettings:
    model: str | Path | None = None  # None gives each note the starter for its script.
    hints: Sequence[ListSource] = ()
    forced: Sequence[ListSource] = ()
    blocked: Sequence[ListSource] = ()
    layers: Sequence[Sequence[Document]] = ()
    term_options: TermOptions = field(default_factory=TermOptions)
    label_map: Mapping[str, str] = field(default_factory=dict)
    min_score: float = 0
    context: bool = True
    rules: Sequence[Path] = ()

    def lists(self) -> UserLists:
        as_written = replace(self.term_options, label_map={})  # The tagger renames them, with the model's.
        return UserLists(
            hints=[load_terms(source, as_written) for source in self.hints],
            forced=[load_terms(source, as_written) for source in self.forced],
            blocked=[load_terms(source, replace(as_written, default_label="blocked")) for source in self.blocked],
            layers=Layers(self.layers),
            label_map=self.label_map,
        )

    def build(self) -> Tagger:
        context = Context(self.rules) if self.context else None
        tagger = Tagger(self.model, self.lists(), context, self.min_score)
        count_as_met(self.label_map, pipeline_for(tagger, "").model.list_labels)  # Dropping one drops its codes.
        return tagger
