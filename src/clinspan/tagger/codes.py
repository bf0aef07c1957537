"""Give spans the codes and groups of the list entries that equal them."""

from collections.abc import Sequence

import numpy as np

from clinspan.decoding.spans import Spans, places
from clinspan.tagger.lists import Found, UserLists


def codes_and_groups(
    spans: Spans, found: Sequence[Found], lists: UserLists
) -> tuple[list[list[str]], list[list[str] | None]]:
    """An entry that differs by a plural counts only where its list has no entry that is spelled the same."""
    codes: list[list[str]] = [[] for _ in range(len(spans.firsts))]
    groups: list[list[str] | None] = [None] * len(codes)
    span_places = np.append(places(spans.firsts, spans.ends), np.iinfo(np.int64).max)
    for terms, matches in found:
        if terms.codes.is_blank and terms.groups.is_blank:
            continue
        match_places = places(matches.firsts, matches.ends)
        owners = span_places.searchsorted(match_places)
        equal = span_places[owners] == match_places
        if not all(is_kept := [bool(lists.renamed(label)) for label in terms.labels]):
            equal &= np.array(is_kept)[terms.entry_labels[matches.entries]]
        has_exact = np.zeros(len(span_places), np.bool_)
        has_exact[owners[equal & matches.exact]] = True
        equal &= matches.exact | ~has_exact[owners]
        numbers, rows = owners[equal].tolist(), terms.entry_rows[matches.entries[equal]]
        for number, code in zip(numbers, terms.codes.take(rows), strict=True):
            if code and code not in codes[number]:
                codes[number].append(code)
        for number, group in () if terms.groups.is_blank else zip(numbers, terms.groups.take(rows), strict=True):
            if group and group not in (known := groups[number] or []):
                groups[number] = [*known, group]
    return codes, groups
