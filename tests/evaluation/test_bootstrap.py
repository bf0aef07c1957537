import json

import pytest

from clinspan import InputError

HIT, MISS = ("[a|x]", "[a|x]"), ("[a|x]", "a")


def test_the_interval_of_a_share_is_the_binomial_one(report_of):
    low, high = report_of(*[HIT] * 280, *[MISS] * 120).strict.intervals["recall"]
    margin = 1.96 * (0.7 * 0.3 / 400) ** 0.5
    assert (low, high) == pytest.approx((0.7 - margin, 0.7 + margin), abs=0.006)


def test_notes_are_drawn_whole_and_the_same_way_each_time(report_of):
    notes = [HIT] * 14 + [MISS] * 6
    repeated = [(gold * 20, predicted * 20) for gold, predicted in notes]
    assert report_of(*repeated).strict.intervals == report_of(*notes).strict.intervals


def test_a_rare_label_is_judged_on_the_draws_that_have_it(report_of):
    intervals = report_of(*[MISS] * 30, ("[a|rare]", "[a|rare]"), HIT).strict.label_intervals
    assert intervals["rare"]["f1"] == (1, 1)
    assert intervals["x"]["f1"].high < 0.3


@pytest.mark.parametrize("notes", [[HIT], [("a", "a")] * 3])
def test_one_note_or_no_entity_gives_no_interval(report_of, notes):
    report = report_of(*notes)
    assert json.loads(json.dumps(report.as_dict(), allow_nan=False))["strict"]["intervals"] == {}
    assert not report.against(report).strict.is_clear


def test_pairing_shows_a_gain_that_the_separate_intervals_hide(report_of):
    better, worse = report_of(*[HIT] * 58, *[MISS] * 42), report_of(*[HIT] * 50, *[MISS] * 50)
    assert better.strict.intervals["f1"].low < worse.strict.micro.f1
    comparison = better.against(worse)
    assert comparison.strict.is_clear
    assert (comparison.strict.recall, comparison.gained, comparison.lost) == (pytest.approx(0.08), 8, 0)


def test_wins_on_some_notes_and_losses_on_others_are_no_clear_gain(report_of):
    comparison = report_of(*[HIT] * 58, *[MISS] * 42).against(report_of(*[MISS] * 50, *[HIT] * 50))
    assert not comparison.strict.is_clear
    assert (comparison.gained, comparison.lost) == (50, 42)


def test_reports_on_other_notes_cannot_be_compared(report_of):
    with pytest.raises(InputError, match="different gold notes"):
        report_of(HIT).against(report_of(("[b|x]", "b")))
