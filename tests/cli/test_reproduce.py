import json

import pytest


@pytest.fixture
def arguments(tmp_path):
    """An invented corpus in the CCKS-2017 layout, whose ends are inclusive."""
    for split, notes in {"train": ["头痛", "头痛", "咳嗽", "咳嗽"], "test": ["咳嗽", "发热", "心悸"]}.items():
        folder = tmp_path / split / "病史特点"
        folder.mkdir(parents=True)
        for number, symptom in enumerate(notes, 1):
            text = f"患者{symptom}{number}天{'。' if split == 'train' else '！'}"
            (folder / f"病史特点-{number}.txtoriginal.txt").write_text(text, encoding="utf-8")
            (folder / f"病史特点-{number}.txt").write_text(f"{symptom}\t2\t3\t症状和体征\n", encoding="utf-8")
    (tmp_path / "terms.tsv").write_text("term\tlabel\n头痛\tsymptom\n发热\tsymptom\n", encoding="utf-8")
    corpora = ["--train", tmp_path / "train", "--test", tmp_path / "test"]
    return ["reproduce", "dict", *corpora, "--terms", tmp_path / "terms.tsv", "-o", tmp_path / "out", "--workers", 1]


def test_it_writes_results_tables_and_plots_and_goes_on_where_it_stopped(command, arguments, tmp_path):
    first = command(*arguments, "--only", "dict-bdmm")
    assert first.code == 0, first.err
    result = json.loads((tmp_path / "out" / "results" / "dict-bdmm.seed-1.json").read_bytes())
    assert (result["precision"], result["f1"], result["seen_recall"], result["unseen_recall"]) == (100, 80, 100, 50)
    tables = (tmp_path / "out" / "tables.md").read_text(encoding="utf-8")
    assert "| dict-bdmm | 100.0 | 66.7 | 80.0 | 50.0 | 1 |" in tables
    assert "| PDET beats PIET | not run |" in tables
    assert "hidden units" in (tmp_path / "out" / "figure-6.svg").read_text(encoding="utf-8")

    again = command(*arguments, "--only", "dict-bdmm")
    assert again.code == 0 and "1 of 1: done before" in again.err and "seed 1" not in again.err

    (tmp_path / "terms.tsv").write_text("term\tlabel\n头痛\tsymptom\n", encoding="utf-8")
    changed = command(*arguments, "--only", "dict-bdmm")
    assert changed.code == 2 and "other notes or lists" in changed.err


def test_it_refuses_before_any_training(command, arguments, tmp_path):
    (tmp_path / "leak.txt").write_text("患者咳嗽1天！", encoding="utf-8")
    for more, cause in [
        (["--only", "dict-9*"], "fits no system"),
        (["--unlabelled", tmp_path / "leak.txt"], "test note"),
    ]:
        result = command(*arguments, *more)
        assert result.code == 2 and cause in result.err
    assert not (tmp_path / "out").exists()
