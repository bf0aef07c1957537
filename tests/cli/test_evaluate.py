import json

import pytest


def jsonl(*notes):
    return "".join(json.dumps(note, ensure_ascii=False) + "\n" for note in notes)


def note(name, text, *spans):
    return {"id": name, "text": text, "entities": [dict(zip(("start", "end", "label"), s, strict=True)) for s in spans]}


GOLD = [
    note("a", "Gave heparin for gout.", (5, 12, "drug"), (17, 21, "problem")),
    note("b", "无胸痛。", (1, 3, "problem")),
]


@pytest.fixture
def strict(command):
    """Strict hits, predicted and gold."""

    def call(*arguments):
        result = command("evaluate", *arguments, "--json")
        assert result.code == 0, result.err
        return tuple(json.loads(result.out)["strict"][name] for name in ("hits", "predicted", "gold"))

    return call


@pytest.fixture
def gold(save):
    return save("gold.jsonl", jsonl(*GOLD))


def test_the_table(command, gold, save):
    predictions = save("p.jsonl", jsonl(note("b", "无胸痛。", (1, 2, "problem")), GOLD[0]))
    result = command("evaluate", gold, "--predictions", predictions, "--trained-on", save("t.jsonl", jsonl(GOLD[0])))
    assert {" ".join(line.split()) for line in result.out.splitlines()} > {
        "drug 1 1 100.0 100.0 100.0 100.0 100.0 100.0",
        "problem 2 2 50.0 50.0 50.0 100.0 100.0 100.0",
        "all (micro) 3 3 66.7 66.7 66.7 100.0 100.0 100.0",
        "seen in training 2 100.0",
        "unseen 1 0.0",
    }


def test_a_model_with_lists_and_renamed_labels(strict, gold, save, tiny_model):
    assert strict(gold, "-m", tiny_model) == (3, 3, 3)
    assert strict(gold, "-m", tiny_model, "--block", save("block.txt", "gout\n")) == (2, 2, 3)
    assert strict(gold, "-m", tiny_model, "--map", "drug=", "--map", "problem=x") == (2, 2, 2)


@pytest.mark.parametrize("name", ["p.jsonl", "p.jsonl.gz"])
@pytest.mark.parametrize("flags", [[], ["--no-text"]])
def test_what_tag_wrote_scores_as_the_model_does(command, strict, tiny_corpus, tiny_model, tmp_path, name, flags):
    command("tag", tiny_corpus, "-m", tiny_model, "-o", tmp_path / name, *flags)
    assert strict(tiny_corpus, "--predictions", tmp_path / name) == strict(tiny_corpus, "-m", tiny_model)


@pytest.mark.parametrize(("output", "flags"), [("p.jsonl", []), ("p.jsonl", ["--no-text"]), ("parts/", [])])
def test_the_golds_encoding_and_keys_are_not_those_of_tags_output(command, strict, save, tiny_model, output, flags):
    gold = save("gold.jsonl", jsonl(*GOLD).replace('"text"', '"body"').replace('"id"', '"key"').encode("gb18030"))
    reading = [gold, "--encoding", "gb18030", "--text-column", "body", "--id-column", "key"]
    command("tag", *reading, "-m", tiny_model, "-o", f"{gold.parent}/{output}", *flags)
    assert strict(*reading, "--predictions", gold.parent / output) == (3, 3, 3)


def test_predictions_with_no_text_and_no_entities(strict, gold, save):
    predictions = save("p.jsonl", jsonl({"id": "b", "entities": []}, {"id": "a", "entities": []}))
    assert strict(gold, "--predictions", predictions) == (0, 0, 3)


@pytest.mark.parametrize(
    ("predictions", "cause"),
    [
        ([GOLD[0]], "lack note b"),
        ([*GOLD, note("c", "secret")], "1 more notes than the gold, such as c"),
        ([GOLD[0], note("b", "secret")], "Note b has another text"),
        ([note("a", GOLD[0]["text"], (5, 12, "DRUG")), note("b", "无胸痛。")], "--map drug=DRUG"),
        ([GOLD[0], {"id": "c", "entities": []}], "line 2: note c has no text, and no single gold note has its id"),
        ([GOLD[0], {"id": "b", "entities": [{"start": 1, "end": 3, "text": "secret", "label": "x"}]}], "not match"),
    ],
)
def test_predictions_for_other_notes(command, gold, save, predictions, cause):
    result = command("evaluate", gold, "--predictions", save("p.jsonl", jsonl(*predictions)))
    assert result.code == 2
    assert cause in result.err
    assert "secret" not in result.err


def test_no_text_is_guessed_where_gold_ids_repeat(command, save):
    gold = save("gold.jsonl", jsonl(GOLD[0], GOLD[1] | {"id": "a"}))
    result = command("evaluate", gold, "--predictions", save("p.jsonl", jsonl(*[{"id": "a", "entities": []}] * 2)))
    assert result.code == 2
    assert "no single gold note" in result.err


@pytest.mark.parametrize(
    "arguments", [[], ["-m", "en", "--predictions", "p.jsonl"], ["-m", "en", "--trained-on", "t.jsonl"]]
)
def test_options_that_do_not_fit(command, gold, arguments):
    result = command("evaluate", gold, *arguments)
    assert (result.code, result.out) == (2, "")
    assert "--predictions" in result.err


def test_escapes_and_markup_in_a_label_are_inert(command, save):
    gold = save("gold.jsonl", jsonl(note(1, "a", (0, 1, "\x1b[2J[/bold]"))))
    assert "\ufffd[2J[/bold]" in command("evaluate", gold, "--predictions", gold).out


@pytest.mark.parametrize(
    ("given", "spans"),
    [
        ({"a.conll": "-DOCSTART- O\n# B-Dx\nfemur I-Dx"}, ["# femur"]),
        ({"a.conll": "no O\nchest I-Dx\npain I-Dx\n"}, ["chest pain"]),
        ({"a.txt": "Plan:\r\nleft knee", "a.ann": "T1\tDx 7 16\tleft knee\n"}, ["left knee"]),
        ({"a.txt": "left and right knee", "a.ann": "T1\tDx 0 4;15 19\tleft knee\n"}, ["left and right knee"]),
        ({"a.txt": "🙂 gout", "a.ann": "T1\tDx 3 7\tgout\n"}, ["gout"]),
    ],
    ids=["hash and docstart", "stray inside", "crlf", "fragments", "utf-16"],
)
def test_awkward_gold_lines_up_with_the_taggers_offsets(strict, save, tiny_model, tmp_path, given, spans):
    for name, content in given.items():
        save(f"gold/{name}", content)
    forced = ["--force", save("force.txt", "\n".join(spans)), "--label", "Dx", "--map", "drug=", "--map", "problem="]
    assert strict(tmp_path / "gold", "-m", tiny_model, *forced) == (1, 1, 1)


def test_two_systems_of_either_kind_are_compared(command, gold, save, tiny_model):
    weak = save("weak.jsonl", jsonl(GOLD[0], note("b", "无胸痛。")))

    def compared(*arguments):
        found = json.loads(command("evaluate", gold, *arguments, "--json").out)["against"]
        return round(found["difference"]["strict"]["f1"], 3), found["gained"], found["lost"]

    assert compared("-m", tiny_model, "--against", weak) == (0.2, 1, 0)
    assert compared("--predictions", weak, "--against", gold) == (-0.2, 0, 1)
    block = ["--block", save("block.txt", "gout\n")]
    assert compared("--predictions", weak, "--against", tiny_model, *block) == (0, 1, 1)
    assert compared("-m", tiny_model, "--against", tiny_model, *block) == (0, 0, 0)
    table = command("evaluate", gold, "-m", tiny_model, "--against", weak).out
    assert "weak.jsonl 80.0 +20.0 +0.0 to +100.0 +0.0 +33.3 1 0" in " ".join(table.split())


def test_what_the_lists_added(command, save, tiny_model):
    gold = save("gold.jsonl", jsonl(note(1, "Walks with a cane.", (13, 17, "device"))))
    arguments = ["evaluate", gold, "-m", tiny_model, "--force", save("f.csv", "term,label\ncane,device\n"), "--json"]
    effects = json.loads(command(*arguments).out)["without_lists"]
    assert {name: effect["gained"] for name, effect in effects.items()} == {"given": 1, "built_in": 0, "all": 1}
    assert "without_lists" not in json.loads(command(*arguments, "--no-list-effect").out)


def test_without_its_built_in_list_a_model_scores_differently(command, tiny_corpus, tiny_model):
    found = json.loads(command("evaluate", tiny_corpus, "-m", tiny_model, "--json").out)
    assert list(found["without_lists"]) == ["built_in"]
    assert found["without_lists"]["built_in"]["other"]["calibration_error"] != found["calibration_error"]


def test_a_label_that_one_side_lacks_is_pointed_out(command, gold, save):
    predictions = save("p.jsonl", jsonl(note("a", GOLD[0]["text"], (5, 12, "medicine")), GOLD[1]))
    assert "errors: drug, medicine. --map" in command("evaluate", gold, "--predictions", predictions).err
    assert command("evaluate", gold, "--predictions", gold).err == ""


def test_the_page_cannot_replace_the_gold(command, gold):
    result = command("evaluate", gold, "--predictions", gold, "--html", gold)
    assert (result.code, gold.read_text(encoding="utf-8")) == (2, jsonl(*GOLD))
    assert "End it in .html" in result.err


def test_an_error_says_which_of_two_systems_it_is_about(command, save, tiny_model):
    gold = save("gold.jsonl", jsonl(note("a", "Has gout.", (4, 8, "problem"))))
    hints = ["--terms", save("terms.csv", "term,label\ngout,problem\n")]
    for arguments, opening in (
        (["-m", tiny_model, "--against", "en"], "With --against en: The gold labels"),
        (["-m", "en", "--against", tiny_model], "With -m en: The gold labels"),
        (["-m", tiny_model, "--against", "en", *hints], "With --against en: The list terms.csv"),
        (["-m", tiny_model, "--against", "missing"], "With --against missing: "),
        (["-m", "en"], "The gold labels"),
    ):
        assert command("evaluate", gold, *arguments).err.startswith(f"Error: {opening}")
