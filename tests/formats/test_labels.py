import json

import pytest

import clinspan
from clinspan.formats.labels import similar_labels

IDLE = 'There is no label "Drug" to rename or drop. Did you mean "drug"?'


@pytest.mark.parametrize("other", ["Drug", "drug.", " drug", "ｄｒｕｇ"])
def test_similar_labels(other):
    assert similar_labels(["drug", "test", other, "+", "-"]) == ["drug", other]


@pytest.mark.parametrize(
    "line",
    [
        "tag NOTES -m MODEL",
        "tag NOTES -m MODEL --workers 2",
        "evaluate NOTES -m MODEL --against MODEL",
        "convert NOTES",
        "context NOTES",
        "check NOTES",
        "summarize TAGGED",
        "terms build TERMS -o out.terms",
        "terms explain heparin -m MODEL",
    ],
)
def test_a_rename_that_meets_no_label_is_told_once(command, save, tiny_model, tiny_corpus, monkeypatch, line):
    terms = save("terms.csv", "term,label\nheparin,drug\ngout,problem\n")
    monkeypatch.chdir(terms.parent)
    places = {"NOTES": tiny_corpus, "MODEL": tiny_model, "TERMS": terms, "TAGGED": tiny_model.parent / "expected.jsonl"}
    result = command(*(places.get(word, word) for word in line.split()), "--map", "Drug=x", "--map", "problem=y")
    assert (result.code, result.err.count("There is no label")) == (0, 1)
    assert IDLE in result.err


def test_a_label_of_only_the_gold_or_a_list_counts(command, save, tiny_model):
    gold = save("gold.jsonl", '{"text": "heparin", "entities": [{"start": 0, "end": 7, "label": "Rx"}]}')
    flags = ["-m", tiny_model, "--force", save("terms.csv", "term,label\nheparin,med\n"), "--map", "med=drug"]
    assert "no label" not in command("evaluate", gold, *flags, "--map", "Rx=drug").err
    (entity,) = json.loads(command("tag", gold, *flags).out)["entities"]
    assert (entity["label"], entity["source"]) == ("drug", "terms")


def test_python_is_told_too(tiny_model, tiny_corpus):
    with pytest.warns(clinspan.ClinspanWarning, match='Did you mean "drug"'):
        clinspan.load(tiny_model, label_map={"drugs": "x"})
    with pytest.warns(clinspan.ClinspanWarning, match=r"The labels are: drug, problem\.$"):
        list(clinspan.read(tiny_corpus, label_map={"age": ""}))
