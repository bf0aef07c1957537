"""The tagger that all requests share, and each request's own view of it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from clinspan.document import Document, FailedNote
from clinspan.errors import InputError
from clinspan.server.shapes import Lists, Role, ServedList, ServedModel, Term
from clinspan.tagger.folder import STARTERS
from clinspan.tagger.lists import UnknownLabelError, hint_channels
from clinspan.tagger.settings import TaggerSettings
from clinspan.tagger.tagger import Tagger, pipelines_of, tag_batch, with_lists
from clinspan.terms.sources import TermRow
from clinspan.terms.termlist import TermList, compile_terms
from clinspan.text.batches import in_batches

REQUEST_LIST = ""  # The name of a list that came with a request. No file has it.


class Service:
    """Nothing here changes once it is made, so no request can affect another."""

    def __init__(self, settings: TaggerSettings, max_body_bytes: int) -> None:
        self._tagger = settings.build()
        main, *others = pipelines_of(self._tagger)
        self._lists = lists = main.lists
        known = {label for labels in hint_channels(main.model).values() for label in labels}
        for pipeline in others:
            known &= {label for labels in hint_channels(pipeline.model).values() for label in labels}
        roles: dict[Role, Sequence[TermList]] = {"terms": lists.hints, "force": lists.forced, "block": lists.blocked}
        self.description = ServedModel(
            version=version("clinspan"),
            models=list(STARTERS) if settings.model is None else [Path(settings.model).resolve().name],
            labels=self._tagger.labels,
            hint_labels=sorted(set(map(lists.renamed, known)) - {""}),
            lists=[ServedList(role, terms.name, len(terms)) for role in roles for terms in roles[role]],
            context=settings.context,
            min_score=settings.min_score,
            max_body_bytes=max_body_bytes,
        )
        # Kernels load or compile on their first call, and no client should wait for that.
        samples = [Document(0, "No chest pain or fever."), Document(1, "否认高血压。")]
        self.tag(samples, Lists(force=[Term("fever", "symptom", "R50")], block=["pain"]))

    def tag(self, notes: Iterable[Document | FailedNote], lists: Lists) -> list[Document | FailedNote]:
        tagger = self.tagger_with(lists)
        return [result for batch in in_batches(notes) for result in tag_batch(tagger, batch)]

    def tagger_with(self, own: Lists) -> Tagger:
        """A request's lists come before the server's, so its label wins where both force a term."""
        if not (own.terms or own.force or own.block):
            return self._tagger
        lists = replace(
            self._lists,
            hints=[*_compiled(own.terms), *self._lists.hints],
            forced=[*_compiled(own.force), *self._lists.forced],
            blocked=[*_compiled([Term(term, "blocked") for term in own.block]), *self._lists.blocked],
        )
        try:
            return with_lists(self._tagger, lists)
        except UnknownLabelError as error:
            position = [term.label.strip() for term in own.terms].index(error.label)
            raise InputError(
                f"The model does not know the label at `$.terms[{position}]`. It takes hints for: "
                f"{', '.join(self.description.hint_labels) or 'none'}. `force` takes any label."
            ) from None


def _compiled(terms: Sequence[Term]) -> list[TermList]:
    """Cells are trimmed, as a file's are."""
    rows = dict.fromkeys(TermRow(t.term.strip(), t.label.strip(), t.code.strip(), t.group.strip(), 0) for t in terms)
    return [compile_terms(rows, REQUEST_LIST)] if rows else []
