"""Print a report as tables."""

from typing import TYPE_CHECKING

from clinspan.cli.table import print_table

if TYPE_CHECKING:
    from clinspan.evaluation.counts import Counts
    from clinspan.evaluation.report import Report


def _percentages(counts: "Counts") -> list[str]:
    return [f"{100 * share:.1f}" for share in (counts.precision, counts.recall, counts.f1)]


def print_report(report: "Report") -> None:
    rows = [(label, counts, report.overlap.labels[label]) for label, counts in report.strict.labels.items()]
    print_table(
        ["label", "gold", "found", "strict\nP", "\nR", "\nF1", "overlap\nP", "\nR", "\nF1"],
        [
            [label, f"{strict.gold:,}", f"{strict.predicted:,}", *_percentages(strict), *_percentages(overlap)]
            for label, strict, overlap in [*rows, ("all (micro)", report.strict.micro, report.overlap.micro)]
        ],
    )
    if report.seen and report.unseen:
        kinds = {"seen in training": report.seen, "unseen": report.unseen}
        print_table(
            ["mentions", "gold", "recall"],
            [[kind, f"{c.gold:,}", f"{100 * c.recall:.1f}" if c.gold else "-"] for kind, c in kinds.items()],
        )
    if report.assertions:
        print_table(
            ["assertion of the\nentities found", "gold", "P", "R", "F1"],
            [[name, f"{counts.gold:,}", *_percentages(counts)] for name, counts in report.assertions.items()],
        )
