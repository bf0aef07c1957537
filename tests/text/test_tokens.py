import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinspan.text import tokens as kinds
from clinspan.text.tokens import tokenise

AWKWARD = "aBs1 \r\n\t.-'痛é\u0301\u200b\ufeff\ufe0f㎏½İßﬁＣ🙂𠮷\0\ud800"
texts = st.text(st.one_of(st.sampled_from(AWKWARD), st.characters()), max_size=40)


def pieces(text):
    tokens = tokenise([text])
    return [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("aspirin81mg b.i.d.", ["aspirin", "81", "mg", "b", ".", "i", ".", "d", "."]),
        ("查ＣＴ示肺炎", ["查", "ＣＴ", "示", "肺", "炎"]),
        ("cafe\u0301 au\u00adlait\u200b", ["cafe\u0301", "au\u00adlait"]),
        ("Lasix™ 60㎏", ["Lasix", "™", "60", "㎏"]),
        ("a\0b\r\nc", ["a", "b", "c"]),
        (" \n\u200b", []),
    ],
)
def test_tokens(text, expected):
    assert pieces(text) == expected


def test_shapes():
    assert tokenise(["pain Pain UTI UTIs HbA 12 痛 ,"]).shapes.tolist() == list(range(8))


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r", "\u2028"])
def test_gaps(line_break):
    text = f"a,  b {line_break} c{line_break} {line_break}d"
    assert tokenise([text]).gaps.tolist() == [
        kinds.NEW_NOTE,
        kinds.GLUED,
        kinds.SPACED,
        kinds.NEW_LINE,
        kinds.BLANK_LINE,
    ]


@given(texts)
def test_tokens_are_in_order_and_cover_every_letter_and_digit(text):
    tokens = tokenise([text])
    ranges = list(zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True))
    assert all(0 <= start < end <= len(text) for start, end in ranges)
    assert all(one[0] <= other[0] and one[1] <= other[1] for one, other in pairwise(ranges))
    covered = {offset for start, end in ranges for offset in range(start, end)}
    assert all(offset in covered for offset, c in enumerate(text) if unicodedata.category(c) in ("Lu", "Ll", "Nd"))


@given(st.lists(texts, max_size=4))
def test_a_note_has_the_same_tokens_in_a_batch(notes):
    together = tokenise(notes)
    for note, (first, end) in zip(notes, pairwise(together.note_bounds), strict=True):
        alone = tokenise([note])
        for column in ("starts", "ends", "keys", "stems", "shapes", "gaps"):
            assert getattr(together, column)[first:end].tolist() == getattr(alone, column).tolist()


@given(st.text("aÉñÅ痛㎏ﬁＣ１ ,한", max_size=12), st.sampled_from(["NFC", "NFD", "NFKC", "NFKD"]))
def test_keys_ignore_case_and_unicode_form(text, form):
    assert tokenise([unicodedata.normalize(form, text).upper()]).keys.tolist() == tokenise([text]).keys.tolist()
