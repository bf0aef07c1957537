import json

import pytest

SPAN = {"id": "1", "infons": {"type": "Dx"}, "text": "rash", "locations": [{"offset": 6, "length": 4}]}
DOCUMENT = {
    "id": "7",
    "passages": [{"offset": 0, "text": "Gout."}, {"offset": 6, "text": "rash", "annotations": [SPAN]}],
}


@pytest.mark.parametrize("content", [DOCUMENT, [DOCUMENT], {"source": "PubTator", "documents": [DOCUMENT]}])
@pytest.mark.parametrize("indent", [None, 2])
def test_collections_and_documents(save, spans, content, indent):
    assert spans(save("a.json", json.dumps(content, indent=indent))) == [("Gout. rash", [("rash", "Dx")])]
