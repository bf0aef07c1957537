"""The notes here are invented."""

import json

import pytest

from clinspan.errors import ClinspanWarning, InputError


def test_ccks2019_under_any_extension_with_a_bom_and_padded_spans(save, spans):
    line = {"originalText": "因胃癌 入院", "entities": [{"label_type": "疾病和诊断", "start_pos": 1, "end_pos": 4}]}
    with pytest.warns(ClinspanWarning, match="trimmed: 1"):
        assert spans(save("a.txt", "\ufeff" + json.dumps(line))) == [("因胃癌 入院", [("胃癌", "疾病和诊断")])]


def cmeee(start, extra):
    entities = [
        {"start_idx": start, "end_idx": 3 + extra, "type": "dis", "entity": "左肺腺癌"},
        {"start_idx": 0, "end_idx": 1 + extra, "type": "bod", "entity": "左肺"},
    ]
    return json.dumps([{"text": "无", "entities": []}, {"text": "左肺腺癌。", "entities": entities}], indent=2)


@pytest.mark.parametrize("extra", [0, 1])
def test_cmeee_ends_are_told_by_the_quotation(save, spans, extra):
    assert spans(save("a.json", cmeee(0, extra))) == [
        ("无", []),
        ("左肺腺癌。", [("左肺腺癌", "dis"), ("左肺", "bod")]),
    ]


def test_a_wrong_cmeee_span_is_refused(save, spans):
    with pytest.raises(InputError, match="line 6: the span 1-3 does not match"):
        spans(save("a.json", cmeee(1, 0)))
