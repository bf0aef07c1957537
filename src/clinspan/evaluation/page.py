"""An evaluation as one HTML page."""

import base64
import io
import re
from collections.abc import Sequence

from clinspan.evaluation import figures
from clinspan.evaluation.confusion import ConfusionMatrix
from clinspan.evaluation.findings import Findings
from clinspan.evaluation.mistakes import Kind, Mistake, commonest_first, mistakes_in
from clinspan.evaluation.suggestions import Suggestion, terms_to_block, terms_to_force
from clinspan.evaluation.thresholds import by_threshold
from clinspan.formats.tables.sinks import FORMULA_SIGN, delimited_sink
from clinspan.render.excerpt import surroundings
from clinspan.render.highlights import note_html
from clinspan.render.pages import render_page

_MEANINGS: dict[Kind, str] = {
    "missed": "A gold entity that was not found.",
    "spurious": "An entity that the gold does not have.",
    "boundary": "The right label, with another start or end.",
    "label": "An entity that overlaps a gold one, with another label.",
}
_GROUPS = 100
_EXAMPLES = 3
# An apostrophe would guard such a cell, but then it would match nothing. Some spreadsheets split at semicolons.
_FORMULA = re.compile(rf"(?:^|[;\t\r\n])[\s\"]*{FORMULA_SIGN}")


def evaluation_page(findings: Findings, title: str) -> bytes:
    report = findings.report
    mistakes = [mistake for pair in report.pairs for mistake in mistakes_in(*pair)]
    curve = by_threshold(report)
    values = {
        "title": title,
        "report": report,
        "caveat": findings.caveat,
        "comparisons": findings.comparisons,
        "matrix": ConfusionMatrix(report.strict.labels, mistakes),
        "curve": curve,
        "best": max(curve, key=lambda step: step.counts.f1, default=None),
        "errors": [_kind(kind, [mistake for mistake in mistakes if mistake.kind == kind]) for kind in _MEANINGS],
        "term_lists": [
            _term_list("force", terms_to_force(report.pairs, mistakes)),
            _term_list("block", terms_to_block(report.pairs, mistakes)),
        ],
        "points": figures.points,
        "signed_points": figures.signed_points,
        "span_of": figures.span_of,
    }
    return render_page("evaluation", values)


def _kind(name: Kind, mistakes: Sequence[Mistake]) -> dict[str, object]:
    shown = commonest_first(mistakes)[:_GROUPS]
    return {
        "name": name,
        "meaning": _MEANINGS[name],
        "count": len(mistakes),
        "left_out": len(mistakes) - sum(map(len, shown)),
        "groups": [
            {"count": len(group), "entities": group[0].entities, "examples": list(map(_example, _spread(group)))}
            for group in shown
        ],
    }


def _spread(group: Sequence[Mistake]) -> list[Mistake]:
    """Examples from all through the notes tell more than neighbours would."""
    count = min(_EXAMPLES, len(group))
    return [group[number * len(group) // count] for number in range(count)]


def _example(mistake: Mistake) -> dict[str, object]:
    start, end = min(entity.start for entity in mistake.entities), max(entity.end for entity in mistake.entities)
    sides = [
        (side, note_html(surroundings(mistake.note.text, start, end, entity)))
        for side, entity in (("gold", mistake.gold), ("found", mistake.found))
        if entity
    ]
    return {"id": mistake.note.id, "sides": sides}


def _term_list(name: str, suggestions: Sequence[Suggestion]) -> dict[str, object]:
    safe = [row for row in suggestions if not (_FORMULA.search(row.term) or _FORMULA.search(row.label))]
    file = io.BytesIO()
    delimited_sink(file, ",")({"term": str, "label": str, "fixes": int, "breaks": int})(safe)
    encoded = base64.b64encode(file.getvalue()).decode()
    return {"name": name, "terms": safe, "left_out": len(suggestions) - len(safe), "file": encoded}
