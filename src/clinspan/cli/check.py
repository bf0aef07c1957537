"""`clinspan check`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from clinspan.cli.reading import ReadFlags
from clinspan.cli.term_flags import TermFlags
from clinspan.errors import ClinspanError
from clinspan.formats.labels import warn_of_idle_renames

if TYPE_CHECKING:
    from clinspan.datasets.checks.report import Finding, ListCoverage, Place, Report, SplitCounts

_SHOWN_PLACES = 5


def check(
    corpora: Annotated[
        list[str], typer.Argument(metavar="CORPUS...", help="One file or folder for each split, training first.")
    ],
    reading: ReadFlags,
    term_flags: TermFlags,
    dev: Annotated[str | None, typer.Option(metavar="CORPUS", help="One more split, as `train` takes it.")] = None,
    terms: Annotated[
        list[Path] | None, typer.Option("--terms", metavar="FILE", help="A list to compare with the gold. Repeatable.")
    ] = None,
    show_all: Annotated[bool, typer.Option("--all", help="Show every place, not the first few.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole report as JSON.")] = False,
) -> None:
    """Look over a corpus, and term lists, before training: counts, bad spans, leaks and coverage."""
    import msgspec

    from clinspan.datasets.checks.corpus import UNREADABLE, check_corpus
    from clinspan.render.terminal import inert
    from clinspan.terms.loading import load_terms

    term_flags.require_list(terms)
    options = reading.options()
    term_lists = [load_terms(path, term_flags.options(options)) for path in terms or ()]
    report = check_corpus([*corpora, dev] if dev else corpora, options, term_lists)
    warn_of_idle_renames(options.label_map)
    if as_json:
        typer.echo(msgspec.json.encode(report))
    else:
        lines = _report_lines(report, None if show_all else _SHOWN_PLACES)
        typer.echo("\n".join(inert(line.replace("\r", "\\r").replace("\n", "\\n")) for line in lines))
    if failed := sum(len(finding.places) for finding in report.findings if finding.kind == UNREADABLE):
        raise ClinspanError(f"Notes that could not be read: {failed:,}. The report names them.")


def _report_lines(report: "Report", most_places: int | None) -> Iterator[str]:
    for split in report.splits:
        yield from _count_lines(split)
    for coverage in report.lists:
        yield from _coverage_lines(coverage)
    for finding in report.findings:
        yield from _finding_lines(finding, most_places)
    yield f"Kinds of finding: {len(report.findings)}." if report.findings else "Nothing to mend."


def _count_lines(split: "SplitCounts") -> Iterator[str]:
    yield (
        f"{split.source}: {split.notes:,} notes ({split.notes_without_entities:,} with no entities), "
        f"{split.characters:,} characters, {sum(split.entities.values()):,} entities"
    )
    yield from (f"{count:>9,}  {label}" for label, count in split.entities.items())
    yield ""


def _coverage_lines(coverage: "ListCoverage") -> Iterator[str]:
    covered, gold = sum(coverage.covered.values()), sum(coverage.gold.values())
    yield (
        f"{coverage.source}: {coverage.terms:,} terms cover {covered:,} of {gold:,} gold spans "
        f"({covered / max(gold, 1):.0%}); {coverage.false_hits:,} of {coverage.hits:,} hits touch no gold"
    )
    yield from (f"{coverage.covered[label] / count:>9.0%}  {label}" for label, count in coverage.gold.items())
    yield ""


def _finding_lines(finding: "Finding", most_places: int | None) -> Iterator[str]:
    shown = finding.places[:most_places]
    yield f"{finding.summary}: {len(finding.places):,}"
    yield from (f"  {_described(place)}" for place in shown)
    if hidden := len(finding.places) - len(shown):
        yield f"  and {hidden:,} more, which --all shows"
    yield f"  Next: {finding.next_step}"
    yield ""


def _described(place: "Place") -> str:
    note = "" if place.note is None else f", note {place.note}"
    span = "" if place.start is None else f", {place.start}-{place.end}"
    return f"{place.source}{note}{span}" + (f": {place.detail}" if place.detail else "")
