"""What two phrases' own words say of them, with no model and no database."""

import math
from collections.abc import Set

from ppdb.lang import Language
from ppdb.lang.records import Analysis
from ppdb.query.sapphire.wording import bigrams

# The frequency that stands for a word that wordfreq lacks.
_RAREST = 1e-8


def wording_features(known: Language, phrase: str, paraphrase: str) -> dict[str, float]:
    keys = known.key(phrase), known.key(paraphrase)
    a, b = map(known.analyse, keys)
    return {
        "shared words": _jaccard(set(a.words), set(b.words)),
        "shared content": _jaccard(set(a.content), set(b.content)),
        "shared letters": _jaccard(*map(bigrams, keys)),
        "same content": a.content == b.content,
        "adds content": set(a.content) < set(b.content),
        "drops content": set(a.content) > set(b.content),
        "other negation": a.negations != b.negations,
        "other negating affix": bool(a.affix) != bool(b.affix),
        "other numbers": a.numbers != b.numbers,
        "other particles": a.particles != b.particles,
        "other slot": a.slot != b.slot,
        "other inflection": a.inflected != b.inflected,
        "other class of first word": a.classes[:1] != b.classes[:1],
        "other class of last word": a.classes[-1:] != b.classes[-1:],
        "same last letter": keys[0][-1:] == keys[1][-1:],
        "same last two letters": keys[0][-2:] == keys[1][-2:],
        "other case": phrase[0].isupper() != paraphrase[0].isupper(),
        "length ratio": abs(math.log(len(phrase) / len(paraphrase))),
        **{f"phrase's {name}": value for name, value in _alone(known, a).items()},
        **{f"paraphrase's {name}": value for name, value in _alone(known, b).items()},
    }


def _alone(known: Language, phrase: Analysis) -> dict[str, float]:
    return {
        "words": math.log1p(len(phrase.words)),
        "content words": math.log1p(len(phrase.content)),
        "loose end": phrase.dangling,
        "rarest word": math.log(min(map(known.frequency, phrase.words), default=0) + _RAREST),
    }


def _jaccard(a: Set[str], b: Set[str]) -> float:
    return len(a & b) / (len(a | b) or 1)
