"""Drawing phrases as users meet them: by how often a text has them."""

import random
import re
from collections import Counter
from functools import cache
from io import BytesIO

from benchmarks.data import DATA
from benchmarks.lexicons import workspace
from ppdb.builders.corpus import starter
from ppdb.builders.phrases.moses import MAX_LENGTH
from ppdb.io.lines import read_lines
from ppdb.lang import language
from ppdb.text import CLOSING_MARKS, OPENING_MARKS

# A phrase is drawn with a weight of its count to this power.
POWER = 0.6
_COUNTED_SENTENCES = 15_000
_STARTER = "starter:"


def column(name, number):
    return [line.split("\t")[number] for line in read_lines(DATA / "corpora" / name)]


def count_runs(lang, sentences):
    """How often the sentences have each word, and each run of several. Names, numbers and function words are left out.

    Both are counted by key.
    """
    known, words, runs = language(lang), Counter(), Counter()
    for sentence in sentences:
        tokens = known.tokenize(sentence)
        is_plain = [_is_plain(known, *token) for token in zip(*tokens)]
        for start, word in enumerate(tokens.words):
            words[known.key(word)] += is_plain[start] and known.is_content(known.key(word))
            for end in range(start + 1, min(start + MAX_LENGTH, len(is_plain)) if is_plain[start] else 0):
                if not is_plain[end]:
                    break
                text = known.key(known.detokenize(tokens.words[start : end + 1]))
                # A contraction is two tokens and one word.
                runs[text] += not known.space or " " in text
    return +words, +runs


@cache
def runs_in_training_text(lang):
    """No reported figure is from these texts."""
    if lang == "ja":
        sentences = [line for name in ("kyoto", "tatoeba") for line in read_lines(DATA / f"corpora/{name}.ja.xz")]
    elif lang in ("en", "de"):
        sentences = column("news.en-de.tsv.gz", lang == "de")
    else:
        return {}
    return count_runs(lang, random.Random(0).sample(sentences, _COUNTED_SENTENCES))[1]


def _is_plain(known, word, tag):
    is_capitalised = word[0].isupper() and tag != "^" and not known.capitalises_nouns
    is_name = is_capitalised or "固有名詞" in tag
    is_number = re.search(r"\d", word) or word.lower() in known.words("number") or tag.startswith("名詞,数")
    return known.is_lexical(word) and not is_name and not is_number


def in_drawn_order(counts, seed):
    """A draw without replacement: each waits an exponential time at the rate of its weight."""
    chance = random.Random(seed)
    return sorted(sorted(counts), key=lambda item: chance.expovariate(counts[item] ** POWER))


@cache
def starter_lines():
    text = starter.Starter(workspace()).members[starter.SENTENCES]
    return [line.decode().rstrip("\n").split("\t") for line in BytesIO(text)]


def _as_entry(sentence):
    return sentence.rstrip(CLOSING_MARKS).lstrip(OPENING_MARKS)


@cache
def starter_sentences(lang):
    """For the key of each of the starter's sentences, a name for it that a label can have in place of its text."""
    if lang not in starter.COLUMNS:
        return {}
    known, lines = language(lang), enumerate(starter_lines(), 1)
    return {known.key(_as_entry(fields[starter.COLUMNS[lang]])): f"{_STARTER}{number}" for number, fields in lines}


def text_of(name, lang):
    """The sentence that has this name. Any other phrase is its own name."""
    if not name.startswith(_STARTER):
        return name
    return _as_entry(starter_lines()[int(name.removeprefix(_STARTER)) - 1][starter.COLUMNS[lang]])
