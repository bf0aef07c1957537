"""The notes here are invented."""

import pytest

from clinspan.errors import ClinspanWarning, InputError
from clinspan.formats.reading import read_corpus


def test_ends_are_inclusive(save, spans, tmp_path):
    save("病史特点/病史特点-1.txtoriginal.txt", "患者诉头痛三天\r\n")
    save("病史特点/病史特点-1.txt", "\ufeff头痛\t3\t4\t症状和体征\r\n")
    assert spans(tmp_path) == [("患者诉头痛三天\r\n", [("头痛", "症状和体征")])]
    assert read_corpus([tmp_path])[0].id == "病史特点-1"


def test_test_labels_come_from_one_csv(save, spans, tmp_path):
    for number, text in [(301, "主因胸部疼痛"), (302, "无不适"), (303, "头痛")]:
        save(f"一般项目/一般项目-{number}.txtoriginal.txt", text)
    save("labels.csv", "301,一般项目,胸部 2 3 身体部位;疼痛 4 5 症状和体征;\n302,一般项目,\n")
    with pytest.warns(ClinspanWarning, match=r"nobody annotated, left out: 1 \(first: note 一般项目-303"):
        assert spans(tmp_path) == [("主因胸部疼痛", [("胸部", "身体部位"), ("疼痛", "症状和体征")]), ("无不适", [])]


def test_an_exclusive_end_is_refused(save, spans):
    save("病史特点-1.txtoriginal.txt", "患者诉头痛三天")
    with pytest.raises(InputError, match=r"line 1: the span 3-6 does not match"):
        spans(save("病史特点-1.txt", "头痛\t3\t5\t症状和体征"))
