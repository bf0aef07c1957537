import pytest


def test_bins_are_weighted_by_their_counts(report_of):
    report = report_of(
        ("[a|x] [b|x] c [d|x]", "[a|x|1] [b|x|0.9] [c|x|0.95] [d|x|0.3]"),
        ("[missed|x] [e|y]", "missed [e|x|0]"),
    )
    assert [(part.low, part.entities) for part in report.calibration] == [(0, 1), (0.3, 1), (0.9, 3)]
    assert report.calibration_error == pytest.approx((0 + 0.7 + 3 * (0.95 - 2 / 3)) / 5)
    assert report.as_dict()["calibration_error"] == report.calibration_error


@pytest.mark.parametrize("predicted", ["a b", "[a|x] [b|x|0.5]", "[a|x|7.5] [b|x|0.5]", "[a|x|nan] b"])
def test_without_probabilities_there_is_no_figure(report_of, predicted):
    assert report_of(("[a|x] b", predicted)).calibration_error is None
