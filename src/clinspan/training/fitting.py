"""The training loop."""

import copy
import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import torch

from clinspan.arrays import Floats
from clinspan.errors import InputError
from clinspan.evaluation.counts import Counts
from clinspan.features.embedding import Embedding
from clinspan.tagger.decoders import Decoder, build_decoder, moves_shape
from clinspan.training.corpus import Corpus
from clinspan.training.encoders import build_encoder
from clinspan.training.examples import Examples, Step
from clinspan.training.tables import Table

Progress = Callable[[float, float], None]

_WARM_UP = 0.03


class Learner:
    def __init__(self, examples: Examples, embeddings: dict[str, Embedding]) -> None:
        self._recipe, self._scheme = examples.recipe, examples.scheme
        self.tables = {name: Table(embeddings[name], given) for name, given in self._recipe.inputs.items()}
        widths = [embedding.vectors.shape[1] for embedding in embeddings.values()]
        self.encoder = build_encoder(self._recipe, widths, self._scheme.size)
        self.moves = torch.nn.Parameter(torch.zeros(moves_shape(self._recipe.decoder, self._scheme)))
        self._optimiser = torch.optim.AdamW(
            [*self.encoder.parameters(), self.moves], weight_decay=self._recipe.schedule.weight_decay, fused=True
        )

    def _decoder(self) -> Decoder:
        return build_decoder(self._recipe.decoder, self._scheme, self.moves.detach().numpy())

    def _score(self, step: Step) -> tuple[list[torch.Tensor], torch.Tensor, Floats]:
        """The inputs, every row's scores, and the tokens' scores."""
        sums = [table.sums(step.inputs[name], step.shape) for name, table in self.tables.items()]
        scores = self.encoder(*sums).flatten(0, -2)
        return sums, scores, scores.detach().numpy()[step.token_rows - (self.encoder.reach or 0)]

    def learn(self, step: Step, rate: float) -> None:
        sums, scores, own = self._score(step)
        if not np.isfinite(own).all():
            raise InputError("Training diverged. Lower `rate` in the recipe's schedule.")
        allowed = step.tags[:, None] == np.arange(self._scheme.size)
        by_score, by_move = self._decoder().gradients(own, step.sentence_bounds, allowed)
        by_row, batch_tokens = np.zeros(scores.shape, np.float32), self._recipe.schedule.batch_tokens
        by_row[step.token_rows - (self.encoder.reach or 0)] = by_score / batch_tokens
        scores.backward(torch.from_numpy(by_row))  # type: ignore[no-untyped-call]
        self.moves.grad = torch.from_numpy(by_move / batch_tokens)
        self._optimiser.param_groups[0]["lr"] = rate
        self._optimiser.step()
        self._optimiser.zero_grad()
        for (name, table), rows in zip(self.tables.items(), sums, strict=True):
            table.update(step.inputs[name], rows, rate)

    def f1(self, steps: Iterable[Step]) -> float:
        counts, decoder = Counts(), self._decoder()
        self.encoder.eval()
        with torch.no_grad():
            for step in steps:
                found, _ = decoder.decode(self._score(step)[2], step.sentence_bounds)
                predicted, gold = (set(zip(*spans, strict=True)) for spans in (found, self._scheme.decode(step.tags)))
                counts += Counts(len(predicted & gold), len(predicted), len(gold))
        self.encoder.train()
        return counts.f1


def fit(examples: Examples, embeddings: dict[str, Embedding], dev: Corpus | None, progress: Progress) -> Learner:
    """The rate warms up, then falls in a straight line to nothing."""
    schedule, token_count = examples.recipe.schedule, len(examples.corpus.breaks)
    learner, vocabularies = Learner(examples, embeddings), {name: e.features for name, e in embeddings.items()}

    def steps(corpus: Corpus) -> Iterator[Step]:
        return examples.steps(corpus, vocabularies, learner.encoder.reach)

    epochs = max(schedule.epochs, math.ceil(schedule.min_steps / math.ceil(token_count / schedule.batch_tokens)))
    stretch = max(epochs, 1) / max(schedule.epochs, 1)  # A small corpus has more, shorter epochs.
    patience, shrinkage = schedule.patience * stretch, schedule.shrinkage / stretch
    best, best_f1, best_epoch = learner, 0.0, 0
    for epoch in range(epochs):
        done = epoch / epochs
        for table in learner.tables.values():
            table.shrink(shrinkage * (1 - done))
        for step in steps(examples.corpus):
            share = len(step.token_rows) / token_count / epochs
            learner.learn(step, schedule.rate * min((done + share) / _WARM_UP, 1 - done))
            done += share
            progress(done, 1)
        if dev and patience and (f1 := learner.f1(steps(dev))):
            if f1 >= best_f1:
                best, best_f1, best_epoch = copy.deepcopy(learner), f1, epoch
            elif epoch - best_epoch >= patience:
                break
    return best
