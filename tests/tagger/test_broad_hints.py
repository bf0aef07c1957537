"""A long hint list counts only where training has not settled the matter."""

import pytest

from clinspan import Document, load
from clinspan.tagger import lists
from clinspan.tagger.explanation import explain
from clinspan.tagger.tagger import pipeline_for

TEXT = "We discussed zorvatinib at length. He reports paroxysmal atrial fibrillation and chest pain."


@pytest.fixture(autouse=True)
def every_list_is_long(monkeypatch):
    monkeypatch.setattr(lists, "FOCUSED_LIST_ROWS", 0)


@pytest.mark.parametrize(
    ("term", "label", "counts"),
    [
        ("zorvatinib", "drug", True),
        ("at length", "problem", True),
        ("paroxysmal atrial fibrillation", "problem", True),
        ("paroxysmal atrial fibrillation", "drug", True),  # As "yellow fever" is no symptom.
        ("discussed", "problem", False),
        ("chest pain", "problem", False),
        ("chest pain", "drug", False),
    ],
)
def test_which_hints_reach_the_network(tiny_model, tagger, term, label, counts):
    plain, hinted = (
        pipeline_for(chosen, TEXT).tag_scores([Document(0, TEXT)])
        for chosen in (tagger, load(tiny_model, terms={term: label}))
    )
    assert (plain != hinted).any() == counts


def test_a_hint_that_is_left_out_still_gives_its_code(tag, tmp_path):
    (tmp_path / "terms.csv").write_text("term,label,code\nchest pain,problem,R07\n", encoding="utf-8")
    ((codes,),) = tag("He reports chest pain.", "codes", terms=tmp_path / "terms.csv")
    assert codes == ["R07", "F01"]  # The second is the built-in list's.


def test_an_explanation_tells_that_a_hint_was_overruled(tiny_model):
    hinted = load(tiny_model, terms={"discussed": "problem", "chest pain": "problem"})
    outcomes = {row.term: row.outcome for row in explain(hinted, TEXT)[1] if row.role == "hint"}
    assert outcomes["discussed"] == "not tagged (in a long list, so training overrules it)"
    assert outcomes["chest pain"].startswith("tagged: problem")
    assert explain(hinted, "") == ([], [])
