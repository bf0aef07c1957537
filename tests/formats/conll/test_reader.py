import pytest

from clinspan.errors import ClinspanWarning, InputError
from clinspan.formats.reading import read_corpus


@pytest.mark.parametrize(
    "tags",
    ["B-X I-X I-X B-X O", "B-X I-X E-X S-X O", "B_X M_X E_X S_X O", "B-X I-X L-X U-X O", "X-B X-I X-I X-B O"],
)
@pytest.mark.parametrize("row", ["{} {}", "{}\t{}\r", "{}  NN B-NP {} ", "{}\t{}\t0.9"])
def test_schemes_and_columns(save, spans, tags, row):
    lines = map(row.format, ["left", "chest", "pain", "fever", "."], tags.split())
    expected = [("left chest pain fever .", [("left chest pain", "X"), ("fever", "X")])]
    assert spans(save("a.txt", "\n".join(lines))) == expected


@pytest.mark.parametrize(
    "content",
    [
        "1\tdry\tO\n2\tcough\tB-X\n",
        "O\tdry\nB-X\tcough\n",
        "token\ttag\ndry\tO\ncough\tB-X\n",
        "\ufeff# text = dry cough\ndry O\ncough B-X\n \n\n",
    ],
)
def test_other_layouts(save, spans, content):
    assert spans(save("a.tsv", content)) == [("dry cough", [("cough", "X")])]


def test_bare_tags_get_one_label(save, spans):
    assert spans(save("a.conll", "a O\ndry B\ncough I\n")) == [("a dry cough", [("dry cough", "entity")])]


def test_a_stray_inside_tag_starts_an_entity_and_is_counted(save, spans):
    with pytest.warns(ClinspanWarning, match=r"read as starting one \(as in IOB1\): 1 \(first: .*line 2\)"):
        found = spans(save("a.conll", "no O\nchest I-Dx\npain I-Dx\nfever B-Dx\n"))
    assert found[0][1] == [("chest pain", "Dx"), ("fever", "Dx")]


def test_a_hash_is_a_token(save, spans):
    assert spans(save("a.txt", "# B-Dx\nfemur I-Dx\n")) == [("# femur", [("# femur", "Dx")])]


def test_docstart_needs_no_blank_line_and_the_file_no_last_newline(save):
    notes = read_corpus([save("a.txt", "-DOCSTART- -X- O O\nrash B-X\n\nwell O\n-DOCSTART- (77)\ncough B-X")])
    assert [(n.id, n.text, len(n.entities)) for n in notes] == [("a-0", "rash\nwell", 1), ("77", "cough", 1)]


def test_characters_are_joined_and_white_space_is_kept(save, spans):
    path = save("a.txt", "做 O\n  O\nC B_test\nT I_test\n\u3000 O\n\nB B_test\nP I_test\n")
    assert spans(path) == [("做 CT\u3000", [("CT", "test")]), ("BP", [("BP", "test")])]


def test_a_line_with_no_tag_is_refused(save, spans):
    with pytest.raises(InputError, match=r"a\.txt, line 3: expected a token, then a tag"):
        spans(save("a.txt", "a O\ndry B-X\ncough\nnow O\n"))


def test_tags_alone_are_refused(save, spans):
    with pytest.raises(InputError, match="line 1: there are tags but no tokens"):
        spans(save("a.conll", "O\nB-X\nO\n"))
