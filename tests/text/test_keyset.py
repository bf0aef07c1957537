import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from clinspan.text.keyset import find, find_all, key_set

# Near both ends, so that keys crowd into the first and last buckets.
hashes = st.integers(0, 9) | st.integers(2**64 - 10, 2**64 - 1) | st.integers(0, 2**64 - 1)


@given(st.sets(hashes), st.lists(hashes))
@example(set(), [0, 2**64 - 1])
def test_a_key_gets_its_row_and_any_other_gets_minus_one(members, others):
    keys = sorted(members)
    built, wanted = key_set(np.array(keys, np.uint64)), np.array(keys + others, np.uint64)
    expected = [keys.index(key) if key in members else -1 for key in keys + others]
    assert find_all(built, wanted).tolist() == [find(*built, key) for key in wanted] == expected
