import warnings

import pytest

import clinspan


@pytest.fixture(scope="session")
def tiny_recipe(fixtures):
    return fixtures / "training" / "recipe.toml"


@pytest.fixture(scope="session")
def trained(tmp_path_factory, fixtures, tiny_corpus, tiny_recipe):
    """The folder of a model made by today's code. An export takes seconds, so tests share this one."""
    folder = tmp_path_factory.mktemp("trained") / "model"
    with warnings.catch_warnings():
        warnings.simplefilter("error", clinspan.ClinspanWarning)
        clinspan.train(tiny_corpus, folder, recipe=tiny_recipe, terms=fixtures / "training" / "terms.csv", seed=3)
    return folder
