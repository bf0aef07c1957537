import logging

import numba
import pytest

from clinspan import ClinspanWarning, compiled


@pytest.fixture
def double(monkeypatch, tmp_path):
    """A function that nothing has compiled, in a process that has said nothing of compiling."""
    monkeypatch.setattr(compiled._NOTICE, "is_given", False)
    monkeypatch.setattr(compiled._NOTICE, "is_cached", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def function(number):
        return 2 * number

    function.__module__ = "clinspan.compiled"
    return function


def test_the_first_compilation_is_announced_once_and_the_next_run_needs_none(double, caplog):
    caplog.set_level(logging.INFO, "clinspan")
    first_run = compiled.kernel(double)
    assert (first_run(2), first_run(0.5)) == (4, 1)
    compiled._NOTICE.is_given = False
    assert compiled.kernel(double)(2) == 4
    assert caplog.messages == ["Compiling for this machine, once. This can take a minute."]


def test_kernels_work_with_no_writable_folder(double, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr("os.makedirs", refuse)
    with pytest.warns(ClinspanWarning, match="Set NUMBA_CACHE_DIR"):
        assert compiled.kernel(double)(2) == 4
