"""Spans for which people gave substitutes: CoInCo's in English, and SNOW's in Japanese."""

import os
import random
from typing import NamedTuple

from benchmarks.data import DATA
from ppdb.io.lines import read_lines
from ppdb.lang import language
from ppdb.lang.en.morphology import lemmas
from ppdb.query.context.gaps import Gap, gap_at
from ppdb.query.context.substituter import spans_in


class Context(NamedTuple):
    gap: Gap
    # What may replace the span. CoInCo has lemmas.
    substitutes: set[str]

    def accepts(self, paraphrase):
        return bool(possible_lemmas(paraphrase) & self.substitutes)


def possible_lemmas(paraphrase):
    head, space, rest = paraphrase.lower().partition(" ")
    heads = {head, *(lemma for found in lemmas(head).values() for lemma in found)}
    return {form + space + rest for form in heads}


def gap_in_tokens(words, position):
    known = language("en")
    before = known.detokenize(words[:position]) + " " if position else ""
    text = before + known.detokenize(words[position:])
    return gap_at(text, len(before), len(before) + len(words[position]), known)


def coinco(rows, size):
    """A seeded sample of the targets of the `odd` or the `even` sentences, counted in the order of the file."""
    gold = {}
    for line in read_lines(DATA / "lexical/coinco-contexts.gold", "latin-1"):
        head, _, substitutes = line.partition(" :: ")
        gold[head.split(" ")[-1]] = {item.rpartition(" ")[0] for item in substitutes.split(";") if item}
    numbers, found = {}, []
    for line in read_lines(DATA / "lexical/coinco-contexts.tsv", "latin-1"):
        _, number, position, sentence = line.split("\t")
        is_odd = numbers.setdefault(sentence, len(numbers) + 1) % 2 == 1
        if is_odd == (rows == "odd"):
            found.append((sentence.split(" "), int(position), gold[number]))
    return [Context(gap_in_tokens(words, at), accepted) for words, at, accepted in random.Random(0).sample(found, size)]


def snow(db, size):
    """Sentences whose simpler version is one span replaced by a listed paraphrase."""
    pairs = [line.split("\t") for line in read_lines(DATA / "monolingual/snow_ja.tsv.gz")]
    found = []
    for text, simpler in random.Random(0).sample(pairs, len(pairs)):
        if (
            len(os.path.commonprefix([text, simpler])) + len(os.path.commonprefix([text[::-1], simpler[::-1]]))
            < len(text) - 6
        ):
            continue
        for _, (start, end, *_), gap, candidates in spans_in(db, text, "ja", {}):
            if accepted := {one for one in candidates if text[:start] + one + text[end:] == simpler}:
                found.append(Context(gap, accepted))
                break
        if len(found) == size:
            break
    return found
