"""Make a note's text from its tokens, since CoNLL does not record spacing."""

import re
from collections.abc import Sequence

CHINESE = "\u2e80-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff"
_UNSPACED = re.compile(rf"[\s{CHINESE}]")


def is_spelled_out(tokens: Sequence[str]) -> bool:
    """Whether the tokens are the characters of a text, and not words."""
    return all(len(token) == 1 for token in tokens) and any(map(_UNSPACED.match, tokens))


def join_tokens(sentences: Sequence[Sequence[str]], spelled_out: bool) -> tuple[str, list[int]]:
    """The text, with a sentence a line, and where each token starts in it."""
    pieces: list[str] = []
    starts: list[int] = []
    length = 0
    for sentence in sentences:
        for index, token in enumerate(sentence):
            if index == 0:
                gap = "\n" if pieces else ""
            else:
                gap = "" if spelled_out or _UNSPACED.match(token) or _UNSPACED.match(sentence[index - 1][-1]) else " "
            pieces.append(gap + token)
            starts.append(length + len(gap))
            length += len(pieces[-1])
    return "".join(pieces), starts
