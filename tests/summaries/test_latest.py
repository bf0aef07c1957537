from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from clinspan.summaries.latest import WHOLE, Latest

MENTIONS = st.tuples(
    st.sampled_from([WHOLE, "a", "b"]), st.sampled_from(["present", "absent", "historical", "allergy", "family"])
)
NOTES = st.lists(st.tuples(st.lists(MENTIONS, max_size=3), st.dates(date(2024, 1, 1), date(2024, 1, 3))), max_size=6)


def status_after(notes):
    latest = Latest()
    for mentions, day in notes:
        latest.add_note(mentions, day)
    return latest.status


@given(NOTES, st.data())
def test_the_order_of_the_notes_does_not_matter(notes, data):
    assert status_after(data.draw(st.permutations(notes))) == status_after(notes)


@given(NOTES, st.sampled_from(["present", "absent", "historical", "allergy"]))
def test_a_later_word_on_the_whole_settles_it(notes, status):
    assert status_after([([(WHOLE, status)], date(2024, 2, 1)), *notes]) == status
