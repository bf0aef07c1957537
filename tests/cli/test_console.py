from types import SimpleNamespace

from clinspan.cli import console


def test_a_log_shows_the_rate_and_time_left_without_counting_what_was_done_before(monkeypatch, capsys):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(console, "time", clock)
    with console.progress("Tagging", "notes") as update:
        for clock.now, done in [(1, 50_000), (11, 51_000), (41, 54_000)]:
            update(done, 100_000)
    assert capsys.readouterr().err == "Tagging: 54%, 54,000 notes, 100 a second, 0:07:40 left\n"
