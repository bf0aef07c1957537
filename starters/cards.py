"""Score a starter and write its card."""

from pathlib import Path

from sources import HERE, marked_up, open_corpus

import clinspan
from clinspan.tagger.folder import CARD

_FACTS = {
    "en": {
        "language": "English",
        "corpus": "MACCROBAT",
        "kind": "published case reports",
        "credit": "Caufield et al.",
        "terms": "CC BY 4.0, as third parties state it",
        "changes": 'A body part and a finding that are one listed term, such as "chest pain", were joined.',
    },
    "zh": {
        "language": "Chinese",
        "corpus": "cMedQANER",
        "kind": "health questions and answers",
        "credit": "Zhang et al. (ChineseBLUE)",
        "terms": "Apache-2.0; its README says that it is meant for research",
        "changes": "Listed terms were made whole and given the list's label; `treatment` became `procedure`.",
    },
}
_CARD = """# The {language} starter model, `{name}`

It finds `disease`, `symptom`, `drug`, `procedure`, `test` and `body` in {language} text. It is the `fast` recipe.
`python starters/build.py {name}` rebuilds the model and this card.

## Limits

- It was trained on {kind} and on invented notes, **not on hospital notes**. Score it on
  notes of your own before you rely on it.
- **It is not a medical device.** It misses entities and finds wrong ones. Do not decide a patient's care by it.

## Data, credit and terms of use

| data | labelled by | terms of use |
|---|---|---|
| {corpus}: {published:,} {kind}, from its train and dev splits | {credit} | {terms} |
| {written:,} invented notes in hospital style | model-written and model-labelled | as clinspan |
| {listed:,} common terms and abbreviations, built in | model-written | as clinspan |

{changes}
Copies of notes, with listed terms put in and the letter case changed, were trained on too. The model holds hashes of
the corpus's mentions, and no outside term list. The corpus's terms of use carry over to the weights.

## Scores

F1 on notes that training never saw. {corpus} is scored as its authors labelled it, so the changes above count as
errors. The invented notes have the same writer as the training notes and the list, so their scores are optimistic.

| label | {corpus} test: strict | overlap | invented notes: strict | overlap |
|---|---|---|---|---|
{scores}
"""


def write_card(name: str, data: Path, folder: Path, published: int, written: int, listed: int) -> None:
    tagger = clinspan.load(folder, context=False)
    golds = open_corpus(name, data, ["test"]), marked_up(HERE / name / "held-out.txt")
    reports = [clinspan.evaluate(gold, tagger) for gold in golds]
    columns = [
        scores.labels | {"all": scores.micro} for report in reports for scores in (report.strict, report.overlap)
    ]
    rows = [f"| {label} | " + " | ".join(f"{100 * c[label].f1:.1f}" for c in columns) + " |" for label in columns[0]]
    card = _CARD.format(
        name=name, published=published, written=written, listed=listed, scores="\n".join(rows), **_FACTS[name]
    )
    (folder / CARD).write_text(card, encoding="utf-8", newline="\n")
