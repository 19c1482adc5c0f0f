"""Linking Japanese endings, which tokenisers split off and which have no counterpart of their own."""

import re

from ppdb.records import Link

_ENDING = re.compile("[\u3041-\u3096]{1,2}")
_PARTICLES = frozenset("の は を が に と も で へ や から まで より など この その".split())
_STEM = re.compile("[\u3041-\u9fff]")


def link_endings(src: list[str], trg: list[str], links: list[Link]) -> list[Link]:
    """Give an ending, as in 買っ た, the links of the word before it. Other languages are left alone."""
    turned = _extend(trg, [(j, i) for i, j in _extend(src, links)])
    return sorted((i, j) for j, i in turned)


def _extend(words: list[str], links: list[Link]) -> list[Link]:
    partners: list[set[int]] = [set() for _ in words]
    for i, j in links:
        partners[i].add(j)
    for i, (before, word) in enumerate(zip(words, words[1:]), 1):
        is_ending = _ENDING.fullmatch(word) and _STEM.search(before) and _PARTICLES.isdisjoint((before, word))
        # Two kana that found a link of their own, such as ない, mean something.
        if is_ending and (len(word) == 1 or not partners[i]):
            partners[i] |= partners[i - 1]
    return [(i, j) for i, found in enumerate(partners) for j in found]
