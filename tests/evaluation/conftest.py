import re

import pytest

import clinspan
from clinspan import Document, Entity

_MARKED = re.compile(r"\[([^\]|]+)\|([^\]|]+)(?:\|([^\]]+))?\]")


def _note(name, marked):
    text, entities, reached = "", [], 0
    for found in _MARKED.finditer(marked):
        text += marked[reached : found.start()]
        entities.append(Entity(len(text), len(text + found[1]), found[1], found[2], found[3] and float(found[3])))
        text, reached = text + found[1], found.end()
    return Document(name, text + marked[reached:], entities)


@pytest.fixture
def report_of():
    """The report on (gold, predicted) notes, each written as "no [cough|symptom]" or "no [cough|symptom|0.9]"."""

    def call(*pairs):
        gold, predicted = ([_note(name, pair[side]) for name, pair in enumerate(pairs)] for side in range(2))
        return clinspan.evaluate(gold, predictions=predicted)

    return call
