import pytest

from clinspan.text.script import is_chinese


@pytest.mark.parametrize("text", ["胸痛", "查CT示肺炎", "予 atorvastatin 治疗"])
def test_chinese(text):
    assert is_chinese(text)


@pytest.mark.parametrize("text", ["", "12", "No chest pain.", "Mr 王明 has a cough", "Ménière"])
def test_not_chinese(text):
    assert not is_chinese(text)
