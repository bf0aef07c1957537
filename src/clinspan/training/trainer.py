"""From labelled notes to a model."""

import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch

from clinspan.datasets.guards import warn_if_list_barely_matches
from clinspan.document import Document, labels_in
from clinspan.errors import ClinspanWarning, InputError
from clinspan.features.embedding import Embedding
from clinspan.recipes.schema import Recipe
from clinspan.tagger.model import Model, labels_of
from clinspan.terms.termlist import TermList
from clinspan.training.corpus import Corpus, align
from clinspan.training.examples import Examples
from clinspan.training.export import export_graph
from clinspan.training.fitting import Progress, fit
from clinspan.training.lexicon import Lexicon, learn_mentions

MAX_LABELS = 100  # The decoder's time grows with the square of this.
_PLACES_SHOWN = 5


def train_model(
    documents: Sequence[Document],
    recipe: Recipe,
    lists: Sequence[TermList] = (),
    *,
    seed: int = 1,
    threads: int = 1,
    progress: Progress = lambda done, total: None,
) -> Model:
    labels = labels_in(documents)
    if len(labels) > MAX_LABELS:
        raise InputError(f"The corpus has {len(labels)} labels, and the limit is {MAX_LABELS}. Merge some with --map.")
    corpus = align(documents, labels)
    if not len(corpus.gold.firsts):
        raise InputError("The corpus has no labelled entities to learn from. Check --from and --map.")
    _warn_of_similar_labels(labels)
    _warn_of_changed_spans(corpus)
    mentions, built_in = learn_mentions(documents), _usable(lists, recipe)
    learned = Lexicon(mentions, labels, corpus, np.ones(len(labels), np.bool_))
    listed = [Lexicon(terms, labels_of(built_in), corpus, None) for terms in built_in]
    for terms, lexicon in zip(built_in, listed, strict=True):
        _warn_of_list(terms.name, lexicon, labels, sum(len(document.text) for document in documents))
    examples = Examples(recipe, labels, labels_of(built_in), learned, listed, np.random.default_rng(seed))
    with _torch_settings(seed, threads):
        learner = fit(documents, corpus, examples, progress)
        weights = {f"encoder.{name}": tensor for name, tensor in learner.encoder.state_dict().items()}
        graph = export_graph(learner.encoder, recipe)
    return Model(
        recipe=recipe,
        labels=labels,
        embeddings={name: _as_stored(table.embedding) for name, table in learner.tables.items()},
        graph=graph,
        reach=learner.encoder.reach,
        weights={name: tensor.detach().half().numpy() for name, tensor in (weights | {"moves": learner.moves}).items()},
        mentions=mentions,
        lists=built_in,
        training={
            "notes": len(documents),
            "tokens": len(corpus.breaks),
            "entities": len(corpus.gold.firsts),
            "seed": seed,
        },
    )


def _as_stored(embedding: Embedding) -> Embedding:
    """Rounded as on disk, so that a model tags the same before and after it is saved."""
    return Embedding(embedding.features, embedding.vectors.astype(np.float16).astype(np.float32))


@contextmanager
def _torch_settings(seed: int, threads: int) -> Iterator[None]:
    """Torch's settings are global, so the caller gets its own back."""
    threads_before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads_before)


def _warn(message: str) -> None:
    warnings.warn(message, ClinspanWarning, stacklevel=4)


def _usable(lists: Sequence[TermList], recipe: Recipe) -> list[TermList]:
    if lists and "listed" not in recipe.sources:
        _warn(f"The recipe does not use term lists, so it ignores {', '.join(terms.name for terms in lists)}.")
        return []
    return list(lists)


def _warn_of_similar_labels(labels: Sequence[str]) -> None:
    plain = ["".join(filter(str.isalnum, unicodedata.normalize("NFKC", label).casefold())) for label in labels]
    uses = Counter(plain)
    if similar := ", ".join(f'"{label}"' for label, key in zip(labels, plain, strict=True) if key and uses[key] > 1):
        _warn(f"Labels that differ only in case or punctuation are learned apart: {similar}. Merge them with --map.")


def _warn_of_changed_spans(corpus: Corpus) -> None:
    if corpus.overlapping:
        _warn(f"Spans that overlap another, and that training leaves out for the longer: {corpus.overlapping:,}.")
    if corpus.cut:
        shown = ", ".join(f"note {name} at {start}-{end}" for name, start, end in corpus.cut[:_PLACES_SHOWN])
        _warn(
            f"Spans that cut a token, and that training widens to whole tokens: {len(corpus.cut):,} ({shown}). "
            "`clinspan check` lists them."
        )


def _warn_of_list(name: str, lexicon: Lexicon, labels: Sequence[str], characters: int) -> None:
    warn_if_list_barely_matches(name, lexicon.match_count, characters)
    if covered := [labels[number] for number in np.flatnonzero(lexicon.from_labels).tolist()]:
        _warn(
            f"{name} holds nearly every mention of {', '.join(covered)}, as if one was made from the other. So that "
            "the model also finds what is not listed, training hides each term from a note that is its only source."
        )
