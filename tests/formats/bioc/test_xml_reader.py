import pytest

from clinspan.document import Document, Entity
from clinspan.errors import ClinspanWarning, InputError
from clinspan.formats.reading import read_corpus


def annotation(offset, length, text, infons=""):
    location = f"<location offset='{offset}' length='{length}'/>"
    return f"<annotation><infon key='type'>Dx</infon>{infons}{location}<text>{text}</text></annotation>"


def collection(body, doctype="<!DOCTYPE collection SYSTEM 'BioC.dtd'>"):
    return f"<?xml version='1.0'?>{doctype}\n<collection>\n<document><id>7</id>{body}</document></collection>"


def test_passages_and_sentences_join_with_one_space(save):
    coded = annotation(100, 4, "rash", "<infon key='MESH'>D1|D2</infon><infon key='sure'>no</infon>")
    part = annotation(100, 2, "ra", "<infon key='CompositeRole'>IndividualMention</infon>")
    body = (
        "<infon key='ward'>3</infon><passage><offset>0</offset><text>Gout &amp; more</text></passage>"
        f"<passage><offset>100</offset><sentence><offset>100</offset><text>rash</text>{coded}{part}</sentence></passage>"
        + annotation(0, 4, "Gout")
    )
    with pytest.warns(ClinspanWarning, match="composite mentions, left out: 1"):
        notes = read_corpus([save("a.xml", collection(body))])
    entities = [Entity(0, 4, "Gout", "Dx"), Entity(12, 16, "rash", "Dx", codes=["D1", "D2"], attributes={"sure": "no"})]
    assert notes == [Document("7", "Gout & more rash", entities, {"ward": "3"})]


@pytest.mark.parametrize("declaration", ["[<!ENTITY x 'gout'>]", "[<!ENTITY x SYSTEM 'other.txt'>]", "SYSTEM 'a.dtd'"])
def test_entities_are_not_expanded(save, declaration):
    save("other.txt", "gout"), save("a.dtd", "<!ENTITY x 'gout'>")
    content = collection(
        "<passage><offset>0</offset><text>&x;</text></passage>", f"<!DOCTYPE collection {declaration}>"
    )
    with pytest.raises(InputError, match=r"a\.xml, line \d: XML entities are not expanded"):
        read_corpus([save("a.xml", content)])


@pytest.mark.parametrize(
    ("content", "message"),
    [("<ClinicalDocument/>", "line 1: this XML is not a BioC"), (collection("<a>"), "line 3: broken")],
)
def test_other_xml_is_refused(save, content, message):
    with pytest.raises(InputError, match=message):
        read_corpus([save("a.xml", content)])
