import numpy as np
from clinspan.training.swapping import swap_mentions

import clinspan


def test_swapped_mentions_keep_their_labels_and_quote_the_new_text(tiny_corpus):
    notes = list(clinspan.read(tiny_corpus))
    known = {(e.text, e.label) for note in notes for e in note.entities}
    swapped = swap_mentions(notes, 0.9, np.random.default_rng(0))
    assert swapped != notes
    assert swap_mentions(notes, 0, np.random.default_rng(0)) == notes
    for old, new in zip(notes, swapped, strict=True):
        assert [e.label for e in new.entities] == [e.label for e in old.entities]
        assert all(new.text[e.start : e.end] == e.text and (e.text, e.label) in known for e in new.entities)
