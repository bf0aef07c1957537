"""Write CoNLL: token, tab, BIO tag. A note that is largely Chinese gets one character a line."""

import re
from itertools import pairwise

from clinspan.document import Document, Entity
from clinspan.formats.conll.columns import DOCUMENT_START
from clinspan.formats.conll.joining import CHINESE, is_spelled_out, join_tokens
from clinspan.formats.renderer import LINE_BREAKS, FileRenderer

_CHINESE = re.compile(f"[{CHINESE}]")
_CHARACTER = re.compile(f"[^\0\t{LINE_BREAKS}]")
_WORD = re.compile(rf"(?:[^\W_{CHINESE}][\u0300-\u036f]*)+|[^\s\0]")
_LINE_BREAK = re.compile(f"[{LINE_BREAKS}]")
_SENTENCE_END = re.compile(rf"[{LINE_BREAKS}]|(?<=[a-z\d)][.?!]) +[A-Z]")


class Writer(FileRenderer):
    title = "CoNLL"
    holds = frozenset()

    def render(self, document: Document) -> str:
        text = document.text
        owners = self._owners(document)
        by_character = 5 * len(_CHINESE.findall(text)) > len(text)
        token_pattern, sentence_end = (_CHARACTER, _LINE_BREAK) if by_character else (_WORD, _SENTENCE_END)
        sentences: list[list[str]] = []
        lines = [f"{DOCUMENT_START} ({self.cleaned(str(document.id), f'[{LINE_BREAKS}]', 'ids', document)})"]
        previous_end, previous_owner, written = 0, None, 0
        for match in token_pattern.finditer(text):
            cuts = [at for at in range(match.start() + 1, match.end()) if owners[at] is not owners[at - 1]]
            for start, end in pairwise([match.start(), *cuts, match.end()]):
                owner = owners[start]
                continues = owner is not None and owner is previous_owner
                if not sentences or (not continues and self._breaks(sentence_end, text, previous_end, start)):
                    sentences.append([])
                    lines.append("")
                tag = "O" if owner is None else f"{'I' if continues else 'B'}-{owner.label}"
                written += tag[0] == "B"
                sentences[-1].append(text[start:end])
                lines.append(f"{text[start:end]}\t{tag}")
                previous_end, previous_owner = end, owner
        self.cannot_hold("overlapping or blank spans, which were left out", document, len(document.entities) - written)
        if not by_character:
            padded = sum(text[entity.start].isspace() or text[entity.end - 1].isspace() for entity in document.entities)
            self.cannot_hold("white space at the edge of a span, which was left out", document, padded)
        spelled_out = is_spelled_out([token for sentence in sentences for token in sentence])
        if join_tokens(sentences, spelled_out)[0] != text:
            self.cannot_hold("spacing; notes whose text and offsets will differ when read again", document)
        return "\n".join(lines) + "\n\n"

    @staticmethod
    def _breaks(sentence_end: re.Pattern[str], text: str, previous_end: int, start: int) -> bool:
        return start > previous_end and sentence_end.search(text, previous_end, start + 1) is not None

    def _owners(self, document: Document) -> list[Entity | None]:
        """The entity that each character is tagged with. Where entities overlap, the longest wins."""
        owners: list[Entity | None] = [None] * len(document.text)
        for entity in sorted(document.entities, key=lambda entity: entity.start - entity.end):
            if not any(owners[entity.start : entity.end]):
                label = self.cleaned(entity.label, r"\s", "labels", document)
                owners[entity.start : entity.end] = [Entity(0, 0, "", label)] * (entity.end - entity.start)
        return owners
