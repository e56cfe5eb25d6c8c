"""Work on another core gives what it would have given here."""

import os

import pytest

from hazecast.backtest import meanwhile as module
from hazecast.backtest.meanwhile import meanwhile


@pytest.fixture(params=[1, 2], ids=["thread", "fork"], autouse=True)
def cores(request, monkeypatch):
    monkeypatch.setattr(module.joblib, "cpu_count", lambda: request.param)
    monkeypatch.setattr(module.threading, "active_count", lambda: 1)


def test_results_larger_than_a_pipe_come_back_in_any_order():
    first, second = (meanwhile(lambda letter=letter: letter * 10**6) for letter in "ab")
    assert (second(), first()) == ("b" * 10**6, "a" * 10**6)


def test_an_error_is_raised_here():
    with pytest.raises(ZeroDivisionError):
        meanwhile(lambda: 1 / 0)()


def test_the_work_of_a_fork_that_dies_is_done_here():
    here = os.getpid()
    assert meanwhile(lambda: "done" if os.getpid() == here else os._exit(9))() == "done"
