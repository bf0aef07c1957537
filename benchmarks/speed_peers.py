"""The systems that speed.py times beside clinspan. Each is trained briefly or not at all: skill costs no time.

Each function returns a tagger of texts, which keeps no result and writes no file.
"""

import re
from collections.abc import Callable, Sequence

import spacy
import torch
import transformers
from crf_training import Featured, trained_crf
from spacy.cli.init_config import init_config
from spacy.training import Example

from clinspan.document import Document, labels_in
from clinspan.training.hub import encoder_folder

Peer = Callable[[Sequence[str]], None]

BERTS = {"en": "google-bert/bert-base-cased", "zh": "google-bert/bert-base-chinese"}
TOKEN = re.compile(r"[A-Za-z]+|\d+|\S")
TRAINING_NOTES = 120


def spacy_ner(language: str, train: Sequence[Document]) -> Peer:
    """Its `efficiency` NER, with the same labels."""
    config = init_config(lang=language, pipeline=["ner"], optimize="efficiency")
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    examples = []
    for note in train:
        gold = nlp.make_doc(note.text)
        spans = (gold.char_span(entity.start, entity.end, entity.label) for entity in note.entities)
        gold.ents = spacy.util.filter_spans(span for span in spans if span and span.text == span.text.strip())
        examples.append(Example(nlp.make_doc(note.text), gold))
    optimiser = nlp.initialize(lambda: examples)
    for batch in spacy.util.minibatch(examples[:TRAINING_NOTES], 4):
        nlp.update(batch, sgd=optimiser)

    def tag(texts: Sequence[str]) -> None:
        for _ in nlp.pipe(texts, batch_size=32):  # Faster than the config's 1,000.
            pass

    return tag


def crf_features(text: str) -> list[list[str]]:
    """Each token's affixes and shape, and the words up to two places away."""
    written = TOKEN.findall(text)
    words = ["", "", *map(str.lower, written), "", ""]
    return [
        [
            *(f"word{offset}={words[place + offset]}" for offset in range(-2, 3)),
            f"prefix={words[place][:3]}",
            f"suffix={words[place][-3:]}",
            f"shape={word.istitle():d}{word.isupper():d}{word.isdigit():d}",
        ]
        for place, word in enumerate(written, 2)
    ]


def crfsuite(_: str, train: Sequence[Document]) -> Peer:
    """BIO tags, with no lists and no scores. Features are made in Python, as its users make them."""

    def featured(text: str) -> Featured:
        return [token.span() for token in TOKEN.finditer(text)], crf_features(text)

    tagger = trained_crf(train[: 2 * TRAINING_NOTES], featured, max_iterations=10)

    def tag(texts: Sequence[str]) -> None:
        for text in texts:
            tagger.tag(crf_features(text))

    return tag


def bert_base(language: str, train: Sequence[Document]) -> Peer:
    """In torch and float32, a note at a time so that nothing is padded."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder, tag_count = encoder_folder(BERTS[language]), 1 + 2 * len(labels_in(train))
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForTokenClassification.from_pretrained(folder, num_labels=tag_count).eval()

    @torch.inference_mode()
    def tag(texts: Sequence[str]) -> None:
        for text in texts:
            for pieces in tokenizer(text, max_length=512, truncation=True, return_overflowing_tokens=True).input_ids:
                model(torch.tensor([pieces])).logits.argmax(-1)

    return tag
