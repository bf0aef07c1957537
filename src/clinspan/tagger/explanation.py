"""Which list entries match a text, and what became of each."""

from bisect import bisect_right
from typing import NamedTuple

from clinspan.document import Entity
from clinspan.tagger.tagger import Tagger, pipeline_for
from clinspan.text.tokens import tokenise

DROPPED = "dropped by --map"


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
    blocked_until = [0] * len(text)  # Per character: the furthest end of a blocked term that covers it.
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
                blocked_until[start:end] = [max(known, end) for known in blocked_until[start:end]]
            label = "" if role == "block" else terms.labels[number]
            outcome = "blocked" if end <= blocked_until[start] else _outcome(start, end, entities)
            if role != "block" and not lists.renamed(label):
                outcome = DROPPED
            explanations.append(Explanation(start, end, role, terms.name, term, label, code, outcome))
    return entities, sorted(dict.fromkeys(explanations), key=lambda explanation: explanation[:2])


def _outcome(start: int, end: int, entities: list[Entity]) -> str:
    following = bisect_right(entities, start, key=lambda entity: entity.end)
    if following == len(entities) or end <= entities[following].start:
        return "not tagged"
    entity = entities[following]
    tagged = f"{entity.label}, " + ("forced" if entity.source == "terms" else f"score {entity.score:.2f}")
    return f"tagged: {tagged}" if (entity.start, entity.end) == (start, end) else f'overlaps "{entity.text}": {tagged}'
