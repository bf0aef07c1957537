import pytest

import clinspan


@pytest.fixture(scope="session")
def tagger(tiny_model):
    return clinspan.load(tiny_model)


@pytest.fixture
def tag(tiny_model):
    """Tag a text with the given settings, and give the named fields of each entity."""

    def call(text, *fields, **settings):
        entities = clinspan.load(tiny_model, **settings)(text).entities
        return [tuple(getattr(entity, field) for field in fields or ("text", "label")) for entity in entities]

    return call
