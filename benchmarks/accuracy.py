"""Train the default recipe on each benchmark, and measure its accuracy and its handling of term lists.

CLINSPAN_DATA=DIR python benchmarks/accuracy.py [BENCHMARK...] [--split dev|test] [--seeds 3]
"""

import argparse
import re
import time
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import mean
from types import SimpleNamespace
from unittest import mock

import torch
from corpora import LANGUAGES, model_folder, notes, shared_list

from clinspan.document import Document, Entity
from clinspan.errors import ClinspanWarning
from clinspan.evaluation.report import Report
from clinspan.evaluation.runs import score_tagger
from clinspan.recipes.loading import load_recipe
from clinspan.tagger.folder import load_model, save_model
from clinspan.tagger.lists import UserLists
from clinspan.tagger.model import Model
from clinspan.tagger.tagger import Tagger
from clinspan.terms.sources import TermRow
from clinspan.terms.termlist import TermList, compile_terms, spellings_of
from clinspan.training import trainer
from clinspan.training.fitting import fit
from clinspan.training.learner import Learner

_PROBLEM, _TREATMENT = ("disease", "symptom"), ("chemical", "drug", "procedure")
# How a user would map the shared list onto each benchmark's labels. Other labels are dropped.
LIST_LABELS = {
    "bc5cdr": dict.fromkeys(_PROBLEM, "Disease") | {"chemical": "Chemical", "drug": "Chemical"},
    "ncbi-disease": dict.fromkeys(_PROBLEM, "Disease"),
    "maccrobat": dict.fromkeys(_PROBLEM, "problem")
    | dict.fromkeys(_TREATMENT, "treatment")
    | {"test": "test", "body": "body"},
    "cmedqaner": {"procedure": "treatment", "term": "disease"} | {label: label for label in (*_PROBLEM, "body")},
}


def listed(pairs: Sequence[tuple[str, str]]) -> TermList:
    return compile_terms((TermRow(term, label, "", "", 0) for term, label in sorted(set(pairs))), "list")


def score(model: Model, gold: Sequence[Document], *hints: TermList) -> Report:
    return score_tagger(gold, Tagger(model, UserLists(hints=hints)))


def oracle_list(model: Model, train: Sequence[Document], gold: Sequence[Document], language: str) -> TermList:
    """The unseen gold mentions, and the 50 commonest training words that are never entities. It is no accuracy test."""
    seen = set(model.mentions.index.spellings.tolist())

    def unseen(texts: list[str]) -> list[bool]:
        return [spelling not in seen for spelling in spellings_of(texts).tolist()]

    entities = [entity for note in gold for entity in note.entities]
    right = [(e.text, e.label) for e, new in zip(entities, unseen([e.text for e in entities]), strict=True) if new]
    word = "(?=([\u4e00-\u9fff]{2}))" if language == "zh" else "[a-z]+"
    common = [w for w, _ in Counter(w for note in train for w in re.findall(word, note.text.lower())).most_common()]
    wrong = [w for w, new in zip(common, unseen(common), strict=True) if new][:50]
    return listed(right + [(w, model.labels[n % len(model.labels)]) for n, w in enumerate(wrong)])


def wrapped(note: Document, language: str) -> Document:
    """The note with its lines joined and broken again at 70 columns. A Chinese character takes two."""
    if language == "en":
        text = re.sub(r"(.{1,70})(?: |\Z)", r"\1\n", note.text.replace("\n", " "))[: len(note.text)]
        moved = [(entity.start, entity.end, entity.label) for entity in note.entities]
    else:
        text = "\n".join(note.text[start : start + 35] for start in range(0, len(note.text), 35))
        moved = [(e.start + e.start // 35, e.end + (e.end - 1) // 35, e.label) for e in note.entities]
    return Document(note.id, text, [Entity(start, end, text[start:end], label) for start, end, label in moved])


def score_before_export(model: Model, learner: Learner, gold: Sequence[Document]) -> Report:
    """With the float32 weights, and torch in ONNX Runtime's place."""

    def run(_: object, inputs: dict) -> list:
        return [learner.encoder(*map(torch.from_numpy, inputs.values())).detach().numpy()]

    embeddings = {name: table.embedding for name, table in learner.tables.items()}
    with mock.patch("onnxruntime.InferenceSession", return_value=SimpleNamespace(run=run)):
        return score(replace(model, embeddings=embeddings, weights={"moves": learner.moves.detach().numpy()}), gold)


def measure_seed(benchmark: str, split: str, seed: int) -> dict[str, float]:
    language, train, gold = LANGUAGES[benchmark], notes(benchmark, "train"), notes(benchmark, split)
    learners, terms, began = [], shared_list(language), time.process_time()
    with mock.patch.object(trainer, "fit", lambda *given: learners.append(fit(*given)) or learners[0]):
        save_model(trainer.train_model(train, load_recipe("fast"), [terms], seed=seed), model_folder(benchmark, seed))
    seconds, model = time.process_time() - began, load_model(model_folder(benchmark, seed))
    plain, oracle = score(model, gold), score(model, gold, oracle_list(model, train, gold, language))
    return {
        "strict F1": 100 * plain.strict.micro.f1,
        "overlap F1": 100 * plain.overlap.micro.f1,
        "strict F1 before export": 100 * score_before_export(model, learners[0], gold).strict.micro.f1,
        "strict F1, wrapped at 70": 100 * score(model, [wrapped(note, language) for note in gold]).strict.micro.f1,
        "unseen recall": 100 * plain.unseen.recall,
        "unseen recall, oracle list": 100 * oracle.unseen.recall,
        "precision": 100 * plain.strict.micro.precision,
        "precision, oracle list": 100 * oracle.strict.micro.precision,
        "seconds to train": seconds,
    }


def measure_lists(benchmark: str, split: str) -> dict[str, float]:
    """One seed each."""
    train, gold, recipe = notes(benchmark, "train"), notes(benchmark, split), load_recipe("fast")
    bare = trainer.train_model(train, recipe)
    from_labels = trainer.train_model(train, recipe, [listed([(e.text, e.label) for n in train for e in n.entities])])
    terms = shared_list(LANGUAGES[benchmark])
    broad = replace(terms, labels=[LIST_LABELS[benchmark].get(label, "") for label in terms.labels])
    without = score(bare, gold)
    return {
        "no list: strict F1": 100 * without.strict.micro.f1,
        "no list, then the shared list as hints: strict F1": 100 * score(bare, gold, broad).strict.micro.f1,
        "no list: unseen recall": 100 * without.unseen.recall,
        "list made from the labels: unseen recall": 100 * score(from_labels, gold).unseen.recall,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmarks", nargs="*", default=list(LANGUAGES))
    parser.add_argument("--split", default="dev", choices=["dev", "test"])
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", ClinspanWarning)
    torch.set_num_threads(1)
    for name in arguments.benchmarks:
        runs = [measure_seed(name, arguments.split, seed + 1) for seed in range(arguments.seeds)]
        print(f"{name}, {arguments.split}: the mean, and each seed")
        for figure in runs[0]:
            values = [run[figure] for run in runs]
            print(f"  {figure:52}{mean(values):6.2f}  ({', '.join(f'{value:.1f}' for value in values)})", flush=True)
        for figure, value in measure_lists(name, arguments.split).items():
            print(f"  {figure:52}{value:6.2f}", flush=True)
