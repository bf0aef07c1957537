import textwrap
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinspan.text.sentences import find_breaks
from clinspan.text.tokens import tokenise

PROSE = [
    "She was admitted with three days of worsening shortness of breath and paroxysmal atrial fibrillation.",
    "Blood cultures grew E. coli, and she was given 2.5 g of ceftriaxone before transfer to the Cardiology ward.",
    "Her daughter reports no chest pain.",
]


def sentences(text):
    tokens = tokenise([text])
    starts = tokens.starts[find_breaks(tokens) > 0].tolist()
    return [" ".join(text[start:end].split()) for start, end in pairwise([*starts, len(text)])]


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_wrapping_changes_no_sentence(line_break):
    for width in range(40, 121):
        assert sentences(line_break.join(textwrap.wrap(" ".join(PROSE), width))) == PROSE, width


@pytest.mark.parametrize(
    "lines",
    [
        ["Medications:", "aspirin", "heparin", "folic acid"],
        ["- heart failure with reduced ejection fraction, seen in clinic", "- gout"],
        ["1) heart failure with reduced ejection fraction, seen in clinic", "2) gout"],
        ["The patient was seen in clinic today with her daughter and is well", "Past history: gout"],
        ["诊断", "急性胰腺炎", "高血压"],
    ],
)
def test_items_of_a_list_stay_apart(lines):
    assert sentences("\n".join(lines)) == lines


@pytest.mark.parametrize(
    "expected",
    [["无发热。", "有咳嗽！", "有痰？", "无"], ["Any pain?", "None.", "See Fig. 2 and St. john."], ["x"]],
)
def test_stops(expected):
    assert sentences((" " if expected[0].isascii() else "").join(expected)) == expected


def test_a_blank_line_always_ends_a_sentence():
    assert sentences("She has been short of breath for three days, with\n\nno cough")[1] == "no cough"


def test_wrapped_chinese_is_one_sentence():
    text = "患者三天前无明显诱因出现上腹部持续性疼痛伴恶心呕吐诊断为急性胰腺炎后收入我科继续治疗并完善相关检查。"
    assert len(sentences("\n".join(textwrap.wrap(text, 20)))) == 1


@given(st.lists(st.lists(st.sampled_from(["fever", "No", "痛", "1", *".。:,-) \n"])).map("".join), max_size=4))
def test_breaks_do_not_depend_on_other_notes(notes):
    alone = [mark for note in notes for mark in find_breaks(tokenise([note])).tolist()]
    assert find_breaks(tokenise(notes)).tolist() == alone
