import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from clinspan.cli.app import run

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of open corpora and term lists, which the repository does not hold."""
    folder = os.environ.get("CLINSPAN_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set CLINSPAN_DATA to the folder of open corpora")
    return Path(folder)


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def command(capfd):
    """Run `clinspan ARGUMENTS...` in this process."""

    def call(*arguments):
        code = run([str(argument) for argument in arguments])
        return Result(code, *capfd.readouterr())

    return call
