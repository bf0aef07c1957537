"""From labelled notes to a model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from clinspan.datasets.guards import require_shared_labels
from clinspan.document import Document, labels_in
from clinspan.errors import InputError
from clinspan.features.embedding import Embedding
from clinspan.features.layers import Layers
from clinspan.recipes.schema import Recipe
from clinspan.tagger.lists import UserLists
from clinspan.tagger.model import Model, labels_of
from clinspan.tagger.tagger import Tagger
from clinspan.terms.termlist import TermList
from clinspan.training.adapting import inherit
from clinspan.training.corpus import Corpus, align
from clinspan.training.examples import Examples
from clinspan.training.export import export_graph, export_pretrained, int8_samples
from clinspan.training.fitting import Progress, fit
from clinspan.training.hub import with_encoder_named
from clinspan.training.learner import Learner
from clinspan.training.lexicon import Lexicon, learn_mentions
from clinspan.training.material import Material, check_recipe, require_in_layers, warn_of_unused
from clinspan.training.notices import warn_of_changed_spans, warn_of_list, warn_of_similar_labels
from clinspan.training.pretraining.classes import learn_classes
from clinspan.training.start_model import check_start, inherited_lists
from clinspan.training.starts import starting_embeddings
from clinspan.training.teaching import check_teachers, taught

MAX_LABELS = 100  # The decoder's time grows with the square of this.
_NOTHING_MORE = Material()


def train_model(
    documents: Sequence[Document],
    recipe: Recipe,
    lists: Sequence[TermList] = (),
    material: Material = _NOTHING_MORE,
    *,
    seed: int = 1,
    threads: int = 1,
    progress: Progress = lambda done, total: None,
) -> Model:
    if len(labels := labels_in(documents)) > MAX_LABELS:
        raise InputError(f"The corpus has {len(labels)} labels, and the limit is {MAX_LABELS}. Merge some with --map.")
    check_recipe(recipe, lists, material)
    if material.teachers:
        check_teachers(material.teachers, recipe, labels, material.unlabelled)
    if material.start:
        check_start(material.start, recipe)
    for notes in material.partial:
        require_shared_labels(labels, labels_in(notes), "a --partial corpus")
    warn_of_unused(recipe, lists, material)
    recipe = with_encoder_named(recipe, documents)
    inherited = inherited_lists(material.start, lists) if material.start else []
    built_in = [*lists, *inherited] if "listed" in recipe.sources else []
    material = material if "outside" in recipe.sources else replace(material, layers=Layers())
    for document in documents:
        require_in_layers(document, material.layers)
    members, rounds = [recipe, *recipe.voters], 2 if recipe.schedule.self_training and material.unlabelled else 1
    stages = iter(range(rounds * len(members)))

    def train_members(notes: Sequence[Document], material: Material) -> Model:
        mentions, models = learn_mentions(notes), []
        for member, stage in zip(members, stages, strict=False):
            report = partial(_report_stage, progress, stage, rounds * len(members))
            warned = None if stage else lists
            models.append(_train_one(notes, member, mentions, built_in, material, seed, report, warned))
        return replace(models[0], voters=models[1:], calibration=recipe.calibration)

    with _torch_settings(seed, threads):
        model = train_members(documents, material)
        if rounds == 1:
            return model
        self_labelled = list(Tagger(model, UserLists(layers=material.layers)).pipe(material.unlabelled))
        return train_members([*documents, *self_labelled], replace(material, unlabelled=()))


def _report_stage(progress: Progress, stage: int, stages: int, done: float, total: float) -> None:
    progress(stage + done / total, stages)


def _train_one(
    documents: Sequence[Document],
    recipe: Recipe,
    mentions: TermList,
    lists: list[TermList],
    material: Material,
    seed: int,
    progress: Progress,
    checked_lists: Sequence[TermList] | None,
) -> Model:
    """Without `checked_lists` it warns of nothing, since another member has."""
    labels, list_labels, random = labels_in(documents), labels_of(lists), np.random.default_rng(seed)
    corpus, dev, unlabelled = (
        _aligned(notes, labels, recipe, lists)
        for notes in (documents, material.dev if recipe.schedule.patience else (), material.unlabelled)
    )
    if not corpus or not len(corpus.gold.firsts):
        raise InputError("The corpus has no labelled entities to learn from. Check --from and --map.")
    learned = Lexicon(mentions, labels, corpus, np.ones(len(labels), np.bool_))
    listed = [Lexicon(terms, list_labels, corpus, None) for terms in lists]
    if checked_lists is not None:
        warn_of_similar_labels(labels)
        warn_of_changed_spans(corpus)
        for terms, lexicon in zip(checked_lists, listed if recipe.own_sources else (), strict=False):
            warn_of_list(terms.name, lexicon, labels, sum(len(document.text) for document in documents))
    text = np.concatenate([part.tokens.keys for part in (corpus, unlabelled) if part])
    classes = {method: learn_classes(method, text, random) for method in recipe.class_methods}
    extras = [
        replace(extra, unmarked=tuple(np.flatnonzero(~np.isin(labels, labels_in(notes))).tolist()))
        for notes in material.partial
        if (extra := _aligned(notes, labels, recipe, lists))
    ]
    if material.teachers and unlabelled:
        extras.append(taught(unlabelled, material.teachers, partial(_report_stage, progress, 0, 2)))
        progress = partial(_report_stage, progress, 1, 2)
    examples = Examples(recipe, corpus, extras, labels, list_labels, learned, listed, material.layers, classes, random)
    learner = fit(_learner(examples, unlabelled, material), dev, progress)
    embeddings = {name: _as_stored(table.embedding) for name, table in learner.tables.items()}
    widths = {name: embeddings[name].vectors.shape[1] * given.slots for name, given in recipe.inputs.items()}
    weights = {f"encoder.{name}": tensor for name, tensor in learner.encoder.state_dict().items()}
    return Model(
        recipe=recipe,
        labels=labels,
        embeddings=embeddings,
        graph=export_graph(learner.encoder, widths, int8_samples(learner)),
        reach=learner.encoder.reach,
        weights={name: tensor.detach().half().numpy() for name, tensor in (weights | {"moves": learner.moves}).items()},
        mentions=mentions,
        lists=lists,
        training={
            "notes": len(documents),
            "tokens": len(corpus.breaks),
            "entities": len(corpus.gold.firsts),
            "seed": seed,
        },
        word_classes=classes,
        layer_count=len(material.layers),
        pretrained=export_pretrained(learner.pretrained) if learner.pretrained else None,
    )


def _learner(examples: Examples, unlabelled: Corpus | None, material: Material) -> Learner:
    fresh = starting_embeddings(examples, unlabelled, material.vectors)
    if not material.start:
        return Learner(examples, fresh)
    inheritance = inherit(material.start, examples.corpus, examples.labels)
    learner = Learner(examples, inheritance.embeddings(fresh))
    inheritance.load_into(learner.encoder, learner.moves)
    return learner


def _aligned(notes: Sequence[Document], labels: list[str], recipe: Recipe, lists: list[TermList]) -> Corpus | None:
    corpus = align(notes, labels, recipe.tokeniser, lists)
    return corpus if len(corpus.breaks) else None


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
