"""Find each gold note's prediction."""

from collections import defaultdict, deque
from collections.abc import Sequence

from clinspan.document import Document
from clinspan.errors import InputError


def in_gold_order(gold: Sequence[Document], predicted: Sequence[Document]) -> list[Document]:
    """By position when the texts are the same, and otherwise by id. No note on either side may be left over."""
    if [note.text for note in gold] == [note.text for note in predicted]:
        return list(predicted)
    waiting: defaultdict[str, deque[Document]] = defaultdict(deque)
    for note in predicted:
        waiting[str(note.id)].append(note)
    ordered = []
    for note in gold:
        if not waiting[str(note.id)]:
            raise InputError(f"The predictions lack note {note.id}. Tag all of the gold's notes, and keep their ids.")
        ordered.append(waiting[str(note.id)].popleft())
        if ordered[-1].text != note.text:
            raise InputError(
                f"Note {note.id} has another text in the predictions than in the gold, so their offsets cannot be "
                "compared. Tag the gold's own text."
            )
    if extra := [name for name, notes in waiting.items() for _ in notes]:
        raise InputError(
            f"The predictions have {len(extra):,} more notes than the gold, such as {extra[0]}. Leave those out."
        )
    return ordered
