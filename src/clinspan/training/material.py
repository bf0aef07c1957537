"""What a recipe may learn from, besides labelled notes and term lists."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from clinspan.document import Document
from clinspan.errors import ClinspanWarning, InputError, require_libraries
from clinspan.features.layers import Layers
from clinspan.recipes import parts
from clinspan.recipes.schema import Input, Recipe
from clinspan.terms.termlist import TermList


@dataclass(frozen=True, kw_only=True)
class Material:
    dev: Sequence[Document] = ()
    unlabelled: Sequence[Document] = ()
    vectors: Path | None = None  # Word vectors, in word2vec's format.
    layers: Layers = field(default_factory=Layers)


def takes_vectors(given: Input) -> bool:
    return given.is_pretrained and isinstance(given.features[0], parts.Word)


def check_recipe(recipe: Recipe, lists: Sequence[TermList], material: Material) -> None:
    """Refuse a recipe that lacks what it needs, before any time is spent."""
    inputs = [given for member in (recipe, *recipe.voters) for given in member.inputs.values()]
    needs_gensim = any(given.start == "word2vec" or (material.vectors and takes_vectors(given)) for given in inputs)
    require_libraries(recipe.libraries | ({"gensim"} if needs_gensim else set()), "This recipe", "papers")
    if recipe.needs_list and not lists:
        raise InputError("This recipe needs a term list. Give one with --terms FILE.")
    if material.vectors and not material.vectors.is_file():
        raise InputError(f"{material.vectors}: no such file. Check the path of --vectors.")
    if "outside" in recipe.sources:
        for note in (*material.dev, *(material.unlabelled if recipe.schedule.self_training else ())):
            require_in_layers(note, material.layers)


def require_in_layers(note: Document, layers: Layers) -> None:
    if cause := layers.lack(note):
        raise InputError(f"Note {note.id}: {cause}")


def warn_of_unused(recipe: Recipe, lists: Sequence[TermList], material: Material) -> None:
    members = (recipe, *recipe.voters)
    inputs = [given for member in members for given in member.inputs.values()]
    reads_text = any(given.is_pretrained for given in inputs) or any(member.class_methods for member in members)
    for given, is_used, name in (
        (lists, "listed" in recipe.sources, f"term lists, so it ignores {', '.join(terms.name for terms in lists)}"),
        (material.unlabelled, reads_text or recipe.schedule.self_training, "unlabelled text, so it ignores it"),
        (material.vectors, any(map(takes_vectors, inputs)), "word vectors, so it ignores them"),
        (material.layers, "outside" in recipe.sources, "other systems' annotations, so it ignores them"),
    ):
        if given and not is_used:
            warnings.warn(f"The recipe does not use {name}.", ClinspanWarning, stacklevel=3)
