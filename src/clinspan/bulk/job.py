"""The work on one chunk: tag its notes, and encode them for the output."""

from collections.abc import Sequence
from functools import cached_property

from clinspan.bulk.chunks import Outcome
from clinspan.bulk.layouts import Layout
from clinspan.document import Document, FailedNote
from clinspan.formats.labels import warn_of_idle_renames
from clinspan.formats.run_manifest import Setup
from clinspan.tagger.settings import TaggerSettings
from clinspan.tagger.tagger import tag_batch
from clinspan.text.batches import in_batches


class Job:
    def __init__(self, settings: TaggerSettings) -> None:
        self._settings, self._tagger = settings, settings.build()
        self.labels = self._tagger.labels
        warn_of_idle_renames(settings.label_map)

    @cached_property
    def setup(self) -> Setup:
        from clinspan.bulk.fingerprint import describe

        return describe(self._settings)

    def run(self, notes: Sequence[Document], layout: Layout) -> Outcome:
        results = [result for batch in in_batches(notes) for result in tag_batch(self._tagger, batch)]
        documents = [result for result in results if isinstance(result, Document)]
        outcome = Outcome(
            tagged=len(documents),
            entities=sum(len(document.entities) for document in documents),
            failures=[result for result in results if isinstance(result, FailedNote)],
        )
        outcome.pieces.append(layout.encode(documents, outcome.tally))
        return outcome
