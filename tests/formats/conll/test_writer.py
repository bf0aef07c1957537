from clinspan.document import Document, Entity


def test_words_are_cut_at_entity_edges_and_sentences_outside_entities(write, tmp_path):
    text = "Had St. Vitus dance. Pre\nposthepatitis"
    note = Document(4, text, [Entity(4, 19, text[4:19], "Dx"), Entity(29, 38, "hepatitis", "Dx")])
    assert "spacing" in write(tmp_path / "a.conll", [note])
    assert (tmp_path / "a.conll").read_bytes().decode().replace("\t", " ").split("\n\n") == [
        "-DOCSTART- (4)",
        "Had O\nSt B-Dx\n. I-Dx\nVitus I-Dx\ndance I-Dx\n. O",
        "Pre O",
        "post O\nhepatitis B-Dx",
        "",
    ]


def test_chinese_keeps_its_text_and_the_longest_of_nested_spans(write, spans, tmp_path):
    note = Document("a", "左肺腺癌 CT 示\n无", [Entity(0, 2, "左肺", "部位"), Entity(0, 4, "左肺腺癌", "疾病")])
    told = write(tmp_path / "a.conll", [note])
    assert told == "CoNLL cannot hold overlapping or blank spans, which were left out: 1 (first: note a)."
    assert spans(tmp_path / "a.conll") == [(note.text, [("左肺腺癌", "疾病")])]
