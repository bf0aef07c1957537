"""The training loop."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from clinspan.decoding.crf import Crf
from clinspan.decoding.scheme import TagScheme
from clinspan.document import Document
from clinspan.errors import InputError
from clinspan.training.corpus import Corpus, align
from clinspan.training.encoders import Encoder, build_encoder
from clinspan.training.examples import Examples, Step
from clinspan.training.swapping import swap_mentions
from clinspan.training.tables import Table

Progress = Callable[[float, float], None]

_WARM_UP = 0.03


@dataclass
class Learner:
    scheme: TagScheme
    tables: dict[str, Table]
    encoder: Encoder
    moves: torch.nn.Parameter
    optimiser: torch.optim.Optimizer

    def learn(self, step: Step, rate: float) -> None:
        sums = {name: table.sums(step.inputs[name], step.row_count) for name, table in self.tables.items()}
        scores, rows = self.encoder(*sums.values()), step.token_rows - self.encoder.reach
        decoder = Crf(self.scheme, self.moves.detach().numpy())
        by_score, by_move = decoder.gradients(scores.detach().numpy()[rows], step.sentence_bounds, step.allowed)
        if not np.isfinite(by_move).all():
            raise InputError("Training diverged. Lower `rate` in the recipe's schedule.")
        by_row = np.zeros(scores.shape, np.float32)
        by_row[rows] = by_score / len(rows)
        scores.backward(torch.from_numpy(by_row))
        self.moves.grad = torch.from_numpy(by_move / len(rows))
        self.optimiser.param_groups[0]["lr"] = rate
        self.optimiser.step()
        self.optimiser.zero_grad()
        for name, table in self.tables.items():
            table.update(step.inputs[name], sums[name], rate)


def fit(documents: Sequence[Document], corpus: Corpus, examples: Examples, progress: Progress) -> Learner:
    recipe, schedule, random = examples.recipe, examples.recipe.schedule, examples.random
    scheme, vocabularies = TagScheme(recipe.decoder.scheme, len(examples.labels)), examples.vocabularies(corpus)
    tables = {name: Table(vocabularies[name], given, random) for name, given in recipe.inputs.items()}
    encoder, moves = build_encoder(recipe, scheme.size), torch.nn.Parameter(torch.zeros(scheme.size, scheme.size))
    optimiser = torch.optim.AdamW([*encoder.parameters(), moves], weight_decay=schedule.weight_decay, fused=True)
    learner = Learner(scheme, tables, encoder, moves, optimiser)
    steps_per_epoch = math.ceil(len(corpus.breaks) / schedule.batch_tokens)
    epochs = max(schedule.epochs, math.ceil(schedule.min_steps / steps_per_epoch))
    for epoch in range(epochs):
        if schedule.swapped_mentions:
            corpus = align(swap_mentions(documents, schedule.swapped_mentions, random), examples.labels)
        done = epoch / epochs
        for step in examples.epoch(corpus, vocabularies, encoder.reach):
            share = len(step.token_rows) / len(corpus.breaks) / epochs
            learner.learn(step, schedule.rate * min((done + share) / _WARM_UP, 1 - done))
            done += share
            progress(done, 1)
    return learner
