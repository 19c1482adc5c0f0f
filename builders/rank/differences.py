"""Features of a pair's wording: how its two phrases differ in words, grammar and spelling."""

import numpy as np

from ppdb.builders.rank.units import zipf
from ppdb.kernels import kernel
from ppdb.lang.records import HIRAGANA, KANJI, KATAKANA
from ppdb.network import Features

_FIRST_KANJI = 0x3400


def differences(a: np.ndarray, b: np.ndarray) -> Features:
    """`a` and `b` are the traits of the phrases and of their candidates."""
    return {**_of_each("phrase", a), **_of_each("candidate", b), **_words(a, b), **_grammar(a, b), **_spelling(a, b)}


def _of_each(side: str, traits: np.ndarray) -> Features:
    found = {
        "is a span": traits["is_span"],
        "length": traits["length"],
        "content words": traits["content"],
        "characters": traits["characters"],
        "is inflected": traits["inflected"],
        "has a loose end": traits["dangling"],
        "has a capital": traits["capital"],
        "in katakana": traits["script"] == KATAKANA,
        "in hiragana": traits["script"] == HIRAGANA,
        "in kanji": traits["script"] == KANJI,
        "frequency": zipf(traits["frequency"]),
        "frequency of its rarest word": zipf(traits["rarest"]),
    }
    return {f"{side} {name}": values for name, values in found.items()}


def _words(a: np.ndarray, b: np.ndarray) -> Features:
    shared, both = count_shared(a["words"], b["words"], 1), a["bag"] & b["bag"]
    negations = a["negations"] + (a["affix"] != 0) + b["negations"] + (b["affix"] != 0)
    return {
        "content words shared": shared,
        "content words added": b["content"] - shared,
        "content words lost": a["content"] - shared,
        "words added": np.bitwise_count(b["bag"] ^ both),
        "words lost": np.bitwise_count(a["bag"] ^ both),
        "same content words": a["core"] == b["core"],
        "is a part of the phrase": (shared > 0) & (shared == b["content"]),
        # "not good" may be "bad".
        "contrasting words": (a["frame"] == b["frame"]) & (a["sides"] != b["sides"]) & (negations % 2 == 0),
        "numbers differ": a["numbers"] != b["numbers"],
        "pronouns differ": a["pronouns"] != b["pronouns"],
        "pronoun added or lost": (a["pronouns"] == 0) != (b["pronouns"] == 0),
        "particles differ": a["particles"] != b["particles"],
    }


def _grammar(a: np.ndarray, b: np.ndarray) -> Features:
    fronts, ends = a["front"] & b["front"], a["end"] & b["end"]
    return {
        "misfit": (fronts == 0) | (ends == 0) | (a["manner"] != b["manner"]),
        "fronts overlap": np.bitwise_count(fronts) / np.float32(np.bitwise_count(a["front"] | b["front"]) + 1e-3),
        "ends overlap": np.bitwise_count(ends) / np.float32(np.bitwise_count(a["end"] | b["end"]) + 1e-3),
        "manner differs": a["manner"] != b["manner"],
        "first words alike": a["classes"][:, 0] == b["classes"][:, 0],
        "last words alike": a["classes"][:, -1] == b["classes"][:, -1],
        "anchors differ": a["anchors"] != b["anchors"],
        "auxiliary differs": (a["auxiliary"] != 0) & (b["auxiliary"] != 0) & (a["auxiliary"] != b["auxiliary"]),
        "inflection differs": a["inflected"] != b["inflected"],
        "negation differs": a["negations"] % 2 != b["negations"] % 2,
        "negating affix differs": (a["affix"] != 0) != (b["affix"] != 0),
    }


def _spelling(a: np.ndarray, b: np.ndarray) -> Features:
    kanji = count_shared(a["letters"], b["letters"], _FIRST_KANJI)
    return {
        "shared kanji": kanji,
        "kanji added": b["kanji"] - kanji,
        "kanji lost": a["kanji"] - kanji,
        "characters added": b["characters"] - a["characters"],
        "loanword for a native word": (b["script"] == KATAKANA) & (a["script"] != KATAKANA),
        "same script": a["script"] == b["script"],
        "one kanji replaced": (kanji > 0) & (a["kanji"] == kanji + 1) & (b["kanji"] == kanji + 1),
    }


@kernel
def count_shared(first: np.ndarray, second: np.ndarray, lowest: int) -> np.ndarray:
    """How many items of each row of `first`, from `lowest` up, are in that row of `second`."""
    counts = np.zeros(len(first), np.int8)
    for n in range(len(first)):
        for i in range(first.shape[1]):
            found = False
            for j in range(second.shape[1] if first[n, i] >= lowest else 0):
                found |= first[n, i] == second[n, j]
            counts[n] += found
    return counts
