"""medspaCy's ConText, with its default rules and sentence splitter, on the spans that negation.py sends as JSON."""

import json
import sys

import medspacy
from loguru import logger

logger.remove()  # The sentence splitter logs every token.
nlp = medspacy.load(medspacy_enable=["medspacy_tokenizer", "medspacy_pyrush"])
context = nlp.add_pipe("medspacy_context", config={"input_span_type": "group"})


def assertion(span) -> str:
    if span._.is_negated:
        return "absent"
    return "possible" if span._.is_uncertain else "hypothetical" if span._.is_hypothetical else "present"


def assess(note: dict) -> list[str]:
    document = nlp(note["text"], disable=["medspacy_context"])
    spans = [document.char_span(start, end, "problem", alignment_mode="expand") for start, end in note["spans"]]
    document.spans["medspacy_spans"] = spans  # A group, because some entities overlap.
    context(document)
    return [assertion(span) for span in spans]


json.dump([assess(note) for note in json.load(sys.stdin)], sys.stdout)
