"""A whole training job: check everything that can be checked first, then train, score and save."""

import importlib.util
from collections.abc import Callable, Sequence
from pathlib import Path

from clinspan.datasets.guards import require_shared_labels
from clinspan.document import Document, labels_in
from clinspan.errors import InputError, MissingExtraError
from clinspan.evaluation.report import Report
from clinspan.evaluation.runs import score_tagger
from clinspan.recipes.schema import Recipe
from clinspan.tagger.folder import require_place_for_model, save_model
from clinspan.tagger.lists import UserLists
from clinspan.tagger.tagger import Tagger
from clinspan.terms.termlist import TermList


def require_trainer() -> None:
    if not all(importlib.util.find_spec(name) for name in ("torch", "onnx", "onnxscript")):
        raise MissingExtraError("Training", "train")


def train_and_save(
    documents: Sequence[Document],
    folder: Path,
    recipe: Recipe,
    lists: Sequence[TermList] = (),
    *,
    dev: Sequence[Document] | None = None,
    seed: int = 1,
    threads: int = 1,
    progress: Callable[[float, float], None] = lambda done, total: None,
) -> Report | None:
    """Returns the scores on `dev`. They choose nothing, so they are an honest estimate."""
    require_trainer()
    require_place_for_model(folder)
    if not 0 <= seed < 2**63 or threads < 1:
        raise InputError(f"The seed is {seed} and the threads {threads}. Give a seed from 0 up, and 1 thread or more.")
    if dev:
        require_shared_labels(labels_in(documents), labels_in(dev), "the dev set")

    from clinspan.training.trainer import train_model  # Imports torch.

    model = train_model(documents, recipe, lists, seed=seed, threads=threads, progress=progress)
    tagger = Tagger(model, UserLists())  # A model that does not load must not replace one that does.
    report = score_tagger(dev, tagger) if dev else None
    if report:
        model.training["dev"] = report.strict.micro.as_dict()
    save_model(model, folder)
    return report
