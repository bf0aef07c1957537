from clinspan import Document, Entity
from clinspan.render.terminal import highlight, inert


def test_labels_and_qualifiers_are_shown_in_words():
    entities = [
        Entity(3, 8, "cough", "symptom", assertion="absent", experiencer="patient"),
        Entity(18, 22, "gout", "mine", assertion="present", experiencer="family", historical=True),
    ]
    assert highlight(Document(0, "No cough. Dad had gout.\n", entities)).plain == (
        "0\nNo [cough | symptom, absent]. Dad had [gout | mine, family, historical].\n"
    )


def test_escapes_are_inert_in_ids_texts_entities_and_labels():
    escape = "\x1b[2J\x9b\x07\u202e"
    text = escape * 3
    shown = highlight(Document(escape, text, [Entity(7, 14, escape, escape)])).plain
    assert shown.replace("\n", "").isprintable()
    assert shown.count("[2J") == 5


def test_every_line_break_is_shown_as_one():
    assert inert("a\r\nb\rc\vd\fe\x85f\tg") == "a\nb\nc\nd\ne\nf\tg"
