import pytest

from clinspan.errors import ClinspanWarning, InputError


@pytest.mark.parametrize(
    ("text", "offsets", "counting"),
    [
        ("😀😀 cough", "5 10", "UTF-16 units"),
        ("a\r\nb\r\ncough", "4 9", "CRLF as one"),
        ("a\nb\ncough", "6 11", "a line break as two"),
        ("咳嗽 cough", "7 12", "UTF-8 bytes"),
        ("\ufeffa cough", "3 8", "a leading BOM"),
    ],
)
def test_offsets_counted_another_way_are_corrected_from_the_quotation(save, spans, text, offsets, counting):
    save("a.txt", text)
    with pytest.warns(ClinspanWarning, match=counting):
        assert spans(save("a.ann", f"T1\tSign {offsets}\tcough\n"))[0][1] == [("cough", "Sign")]


def test_a_quotation_may_differ_in_case_and_is_counted(save, spans):
    save("a.txt", "Cough")
    with pytest.warns(ClinspanWarning, match=r"other case.*: 1 \(first: .*a\.ann, line 1"):
        assert spans(save("a.ann", "T1\tSign 0 5\tcough\n")) == [("Cough", [("Cough", "Sign")])]


@pytest.mark.parametrize(
    ("offsets", "cause"),
    [("1 6", "does not match"), ("4 99", "outside the note"), ("9 4", "reversed"), ("4 4", "empty")],
)
def test_a_wrong_span_is_refused_without_quoting_the_note(save, spans, offsets, cause):
    save("a.txt", "dry cough")
    with pytest.raises(InputError, match=rf"a\.ann, line 2: the span .*{cause}") as caught:
        spans(save("a.ann", f"T1\tX 0 3\tdry\nT2\tSign {offsets}\tcough\n"))
    assert "cough" not in str(caught.value)
