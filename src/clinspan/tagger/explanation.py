"""Which list entries match a text, and what became of each."""

from typing import NamedTuple

from clinspan.document import Entity
from clinspan.tagger.tagger import Tagger, pipeline_for
from clinspan.text.tokens import tokenise


class Explanation(NamedTuple):
    start: int
    end: int
    role: str  # block, force, hint, built-in or training
    list_name: str
    term: str
    label: str
    code: str
    outcome: str


def explain(tagger: Tagger, text: str) -> tuple[list[Entity], list[Explanation]]:
    entities, tokens, pipeline = tagger(text).entities, tokenise([text]), pipeline_for(tagger, text)
    lists, model = pipeline.lists, pipeline.model
    roles = {
        "block": lists.blocked,
        "force": lists.forced,
        "hint": lists.hints,
        "built-in": model.lists,
        "training": [model.mentions] if "learned" in model.recipe.sources else [],
    }
    blocked: list[tuple[int, int]] = []
    explanations = []
    for role, terms in ((role, terms) for role, in_role in roles.items() for terms in in_role):
        matches = terms.match(tokens, plurals=role not in ("block", "force"))
        rows = terms.entry_rows[matches.entries]
        for start, end, number, term, code in zip(
            tokens.starts[matches.firsts].tolist(),
            tokens.ends[matches.ends - 1].tolist(),
            terms.entry_labels[matches.entries].tolist(),
            terms.terms.take(rows),
            terms.codes.take(rows),
            strict=True,
        ):
            if role == "block":
                blocked.append((start, end))
            label = "" if role == "block" else terms.labels[number]
            is_blocked = any(first <= start and end <= last for first, last in blocked)
            outcome = "blocked" if is_blocked else _outcome(start, end, entities)
            if role != "block" and not lists.renamed(label):
                outcome = "dropped by --map"
            explanations.append(Explanation(start, end, role, terms.name, term, label, code, outcome))
    return entities, sorted(dict.fromkeys(explanations), key=lambda explanation: explanation[:2])


def _outcome(start: int, end: int, entities: list[Entity]) -> str:
    touching = [entity for entity in entities if entity.start < end and start < entity.end]
    if not touching:
        return "not tagged"
    entity = touching[0]
    tagged = f"{entity.label}, " + ("forced" if entity.source == "terms" else f"score {entity.score:.2f}")
    return f"tagged: {tagged}" if (entity.start, entity.end) == (start, end) else f'overlaps "{entity.text}": {tagged}'
