import re

import pytest

from clinspan.context import Context
from clinspan.document import Document, Entity


@pytest.fixture(scope="session")
def context():
    return Context()


@pytest.fixture(scope="session")
def marked():
    """Make a note from text such as "No {-fever}.". The signs before a mention become its label."""

    def make(source):
        text, *parts = re.split(r"\{([-?!^@~]*)(.*?)\}", source, flags=re.DOTALL)
        entities = []
        for signs, mention, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            entities.append(Entity(len(text), len(text) + len(mention), mention, signs))
            text += mention + rest
        return Document("note", text, entities)

    return make
