"""What libraries know of many languages: stop words, number words, word frequencies and lemmas."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.util import find_spec

from ppdb.lang.codes import library_code

_NUMBERS = (*range(101), *range(200, 1001, 100), 10**6, 2 * 10**6, 10**9, 2 * 10**9)
# Few of a language's hundred commonest words have content.
COMMONEST = 100


@cache
def stop_words(code: str) -> frozenset[str]:
    """Stopwords ISO's list. It has the function words and the negations, and some very common other words."""
    import stopwordsiso

    # Its Norwegian list has Nynorsk too, unlike the other libraries' lists.
    own = library_code("no" if code == "nn" else code, stopwordsiso.langs())
    return frozenset(stopwordsiso.stopwords(own) if own else ())


def commonest_words(code: str) -> frozenset[str]:
    """The top of wordfreq's list. The base install has none."""
    if not find_spec("wordfreq"):
        return frozenset()
    import wordfreq

    own = _wordfreq_code(code)
    return frozenset(map(as_written, wordfreq.top_n_list(own, COMMONEST, wordlist="small")) if own else ())


def as_written(word: str) -> str:
    """A word of wordfreq's, whose case folding takes away Greek's final sigma."""
    return f"{word[:-1]}ς" if word.endswith("σ") else word


@cache
def number_words(code: str) -> frozenset[str]:
    """The cardinals that are one word, in each gender and case, as the Unicode locale data (CLDR) spells them."""
    from unicode_rbnf import RbnfEngine

    own = library_code(code, RbnfEngine.get_supported_languages())
    if not own:
        return frozenset()
    engine = RbnfEngine.for_language(own)
    spelt = (text for number in _NUMBERS for text in engine.format_number(number).text_by_ruleset.values())
    # The last word of "two million" is a number, and so is that of "twenty and one".
    return frozenset(text.replace("\xad", "").lower().split()[-1] for text in spelt if text.strip())


@lru_cache(1 << 16)
def frequency(word: str, code: str) -> float:
    """wordfreq keeps one spelling of a word: case-folded, Serbian in Latin letters, Arabic without its vowels."""
    from wordfreq.preprocess import preprocess_text

    own = _wordfreq_code(code)
    if not own:
        return 0.0
    return frequencies(code).get(preprocess_text(word, own), 0.0)  # type: ignore[arg-type]  # It takes a code too.


@cache
def frequencies(code: str) -> Mapping[str, float]:
    """wordfreq's share of running text for each word. It is empty for a language that wordfreq lacks."""
    import wordfreq

    own = _wordfreq_code(code)
    return wordfreq.get_frequency_dict(own) if own else {}


@cache
def _wordfreq_code(code: str) -> str | None:
    import wordfreq

    return library_code(code, wordfreq.available_languages())


@cache
def lemma_table(code: str) -> Mapping[str, str]:
    """Simplemma's lemma for each form. It is empty for a language that Simplemma lacks."""
    from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY

    own = _simplemma_code(code)
    return LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary(own) if own else {}


def _simplemma_code(code: str) -> str | None:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return library_code(code, SUPPORTED_LANGUAGES)


def paradigm(code: str, lemma: str) -> list[str]:
    """The lemma's other forms in that table."""
    return _paradigms(code).get(lemma, "").split()


@cache
def _paradigms(code: str) -> dict[str, str]:
    """A lemma's forms are one string, which takes a third of the memory of a list."""
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    found: dict[str, str] = defaultdict(str)
    if own := _simplemma_code(code):
        for form, lemma in DefaultDictionaryFactory(0).get_dictionary(own).items():
            if form != lemma and " " not in form:
                found[lemma] += f" {form}"
    return found
