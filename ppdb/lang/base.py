"""What is asked of a language, answered for any language that puts spaces between its words."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from importlib.util import find_spec
from typing import NamedTuple

from ppdb import tags
from ppdb.lang import boundaries, libraries, moses, spaced_places, stems, wordlists
from ppdb.lang.records import (
    ALONE_ONLY,
    BARRIER,
    GLUE_LEFT,
    GLUE_RIGHT,
    MAY_BE_UNLINKED,
    NOT_FIRST,
    NOT_LAST,
    TRIM_FIRST,
    TRIM_LAST,
    Agreement,
    Analysis,
    Gloss,
    Place,
    TokenRule,
    Tokens,
    WordClass,
)
from ppdb.text import clean, fold

MULTILINGUAL_MASKED_MODEL = "FacebookAI/xlm-roberta-base"
# Patterns stay text until they are used, since compiling them would slow a lookup's start.
HAN_OR_KANA = "[\u3005-\u3007\u3041-\u30fa\u30fc\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f]"
_PLAIN_GLOSS = r"[\w--_]+([ '·-][\w--_]+)*"
_VOWEL = "[aeiouhàâèéêìîòôœù]"


class _Roles(NamedTuple):
    """The words that the analysis of every phrase looks for."""

    negations: frozenset[str]
    without_content: frozenset[str]
    particles: frozenset[str]
    numbers: frozenset[str]
    marked: frozenset[str]
    pointing: frozenset[str]


class Language:
    """Subclasses add what is known about one language."""

    # What stands between two words.
    space = " "
    # About how many of its `units` make a word.
    units_in_a_word = 1
    # A pattern for the letters that tell it from the other languages of a database, if it has such.
    own_script: str | None = None
    # The module that finds its words, which the extra named for its code installs.
    segmenter: str | None = None
    # Whether a short word loses its vowel before another, and stands apart with its apostrophe: l'eau.
    elides = False
    capitalises_nouns = False
    # Its negations, if it has no words.tsv.
    negations: tuple[str, ...] = ()
    # Whether its words.tsv has all its function words and numbers, so that no library's are added.
    has_full_lists = False
    # Whether a paraphrase that has no known form to match is listed as a lemma, after those that have.
    lists_lemmas = False
    # Whether each of JMdict's glosses in it is a whole sense, with commas between its synonyms.
    has_listed_glosses = False
    # Whether a dictionary's word may be taken apart wrongly, so that its slot is no evidence against it.
    splits_headwords = False
    # The classes of word that may nearly always come before a phrase without being a part of it: to make sure.
    usual_before: tuple[WordClass, ...] = (WordClass.TO, WordClass.MODAL)
    # The most tokens in a trimmed phrase.
    longest = 4
    # How many endings may follow a phrase in the form that a user types.
    typed_endings = 0
    # The parts of speech that a translation gives uninflected, whatever the form of the word.
    translated_bare = tags.VERB
    # The share of a word's dictionary senses that must have a register before the word has it. A dictionary marks its
    # headwords, so a gloss needs more.
    marked_share = 0.75
    # Whether the sentence encoder adds to its static vectors.
    gains_from_encoder = True
    # The masked language model that judges a paraphrase in a sentence.
    masked_model = MULTILINGUAL_MASKED_MODEL
    # The context scorer has weights that were fitted for this language and that model.
    has_context_weights = False
    # The entailment model that judges a pair, in a sentence or with none.
    entailment_model = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
    # Where it has vetted swaps, the score that another pair needs. About half of those below it are wrong.
    sure_score: float | None = None

    def __init__(self, code: str) -> None:
        self.code = code
        # What a lower-case word shares with its inflections.
        self.base: Callable[[str], str] = lru_cache(1 << 17)(self._base)
        self.word_class: Callable[[str], int] = lru_cache(1 << 17)(self._word_class)

    # Script, keys and spacing

    def key(self, phrase: str) -> str:
        """The form under which a phrase is stored. Changing it changes the file format."""
        return fold(phrase)

    def key_in_format_2(self, phrase: str) -> str:
        """The same in formats 1 and 2."""
        return fold(phrase)

    def other_keys(self, phrase: str) -> list[str]:
        """What else the user may mean, if its key has no entry."""
        return []

    def lower(self, text: str) -> str:
        return text.lower()

    def capitalised(self, text: str) -> str:
        return text[:1].upper() + text[1:]

    def looks_like(self, text: str) -> bool:
        """Whether its script alone shows a sentence to be in this language."""
        return self.is_in_own_script(text)

    def is_in_own_script(self, text: str) -> bool:
        return bool(self.own_script and not text.isascii() and re.search(self.own_script, text))

    def is_lexical(self, token: str) -> bool:
        """Whether a token has a letter that the language writes with."""
        return bool(re.search(r"[^\W\d_]", token)) and not re.search(HAN_OR_KANA, token)

    def units(self, text: str) -> list[tuple[int, int]]:
        """The stretches of raw text at whose edges a phrase may begin and end. It needs no tokeniser."""
        return boundaries.word_spans(text, self.elides)

    def is_whole(self, text: str, start: int, end: int) -> bool:
        """Whether a stretch is whole words, where spaces don't show it."""
        return True

    def glue(self, token: str) -> int:
        """On which sides a token is written without a space."""
        closes = token[0] in ".,;:!?%)]" and not token[-1].isalnum()
        opens = token in "([$¿¡"
        return (GLUE_LEFT if closes else 0) | (GLUE_RIGHT if opens else 0) | self._apostrophe_glue(token)

    def _apostrophe_glue(self, token: str) -> int:
        return GLUE_RIGHT if len(token) > 1 and token.endswith("'") else 0

    def spaced(self, tokens: Sequence[str]) -> list[str]:
        """Each token with the space, if any, that people write before it."""
        written, before = [], GLUE_RIGHT
        for token in tokens:
            glue = self.glue(token)
            written.append(token if before & GLUE_RIGHT or glue & GLUE_LEFT else " " + token)
            before = glue
        return written

    def detokenize(self, tokens: Sequence[str]) -> str:
        """Another tool's tokens, as people write them."""
        return "".join(self.spaced(tokens))

    # Tokens

    def tokenize(self, text: str) -> Tokens:
        return moses.tokenize(clean(text), self.code, self.elides)

    @cached_property
    def has_segmenter(self) -> bool:
        return bool(self.segmenter and find_spec(self.segmenter))

    def check_corpus(self, texts: Sequence[str]) -> None:
        """Refuse sentences whose words can't be found."""

    def tokenize_corpus(self, text: str) -> Tokens:
        """The same for a line of a corpus, which another tool may have split already."""
        return self.tokenize(text)

    def tag_tokens(self, words: list[str]) -> Tokens:
        """Tag clean tokens that another tool made."""
        return moses.with_starts(words)

    def split_phrase(self, phrase: str) -> list[str]:
        """A paraphrase's tokens, as it is written."""
        return phrase.split(" ")

    # Function words

    def words(self, *roles: str) -> frozenset[str]:
        """Its words in any of these roles, which `wordlists` explains."""
        return _words(self, roles)

    def frequency(self, word: str) -> float:
        """A word's share of running text in general, or 0. It needs the build extra."""
        return libraries.frequency(word, self.code)

    @cached_property
    def grammar_words(self) -> frozenset[str]:
        """The words that carry grammar rather than content."""
        return self.words(*wordlists.GRAMMAR_ROLES)

    @cached_property
    def function_words(self) -> frozenset[str]:
        """The words that are never replaced on their own. Where lists may be incomplete, it errs towards too many."""
        if self.has_full_lists:
            return self.closed_class_words
        found = self.closed_class_words | self.keys_of(libraries.stop_words(self.code))
        if not self.grammar_words:
            # Some languages have no stop list, and some stop lists lack even "not".
            found |= self.keys_of(libraries.commonest_words(self.code))
        return found

    @cached_property
    def closed_class_words(self) -> frozenset[str]:
        """Its function words alone. A stop list also has words such as "good" and "year", so it is a last resort."""
        found = self.grammar_words or wordlists.function_words(self.code)
        if not found and not self.has_full_lists:
            found = self.keys_of(libraries.stop_words(self.code) or libraries.commonest_words(self.code))
        return found | self.words(*wordlists.FUNCTION_ROLES)

    def keys_of(self, words: frozenset[str]) -> frozenset[str]:
        """The keys of a library's words, in each script that the language is written in."""
        return frozenset(map(self.key, words))

    @cached_property
    def contrasts(self) -> dict[str, wordlists.Contrast]:
        """The contrasting words, and their base forms too."""
        listed = wordlists.contrasts(self.code)
        return {"".join(self.analyse(word).content): place for word, place in listed.items()} | listed

    def is_content(self, key: str) -> bool:
        """Whether a phrase has no function word and no number. It needs no tokeniser."""
        words = self._words_of(key)
        return self.closed_class_words.isdisjoint(words) and self.words("number", "subordinator").isdisjoint(words)

    def is_fixed(self, word: str) -> bool:
        """Whether a lower-case word is a negation or a number, which no rewrite may touch."""
        return word in self.words("negation", "number")

    # Phrases

    def token_rule(self, text: str, tag: str) -> TokenRule:
        word, flags = self.lower(text), 0
        if word in self.words("article", "auxiliary"):
            flags = TRIM_FIRST | TRIM_LAST
        elif word in self.words("genitive"):
            flags = TRIM_FIRST
        elif not any(map(str.isalnum, word)):
            flags = BARRIER
        elif word in self.words("subject"):
            flags = ALONE_ONLY
        elif word in self.words("conjunction"):
            flags = TRIM_FIRST | TRIM_LAST
        is_elided = word.endswith("'") and len(word) > 1
        if is_elided and not flags & TRIM_LAST:
            flags |= NOT_LAST
        return TokenRule(flags, (text,) * 4, 0, self._verbatim_flags(word), self.word_class(word))

    def _verbatim_flags(self, word: str) -> int:
        if not any(map(str.isalnum, word)):
            return BARRIER
        flags = MAY_BE_UNLINKED if word in self.grammar_words or word in self.words("negation") else 0
        if word in self.words("subject"):
            flags |= ALONE_ONLY
        if word in self.words("article") or word.endswith("'"):
            flags |= NOT_LAST
        if word in self.words("coordinator"):
            flags |= NOT_FIRST | NOT_LAST
        return flags

    def _word_class(self, word: str) -> int:
        if not any(map(str.isalnum, word)):
            return WordClass.EDGE
        roles = (role for role in wordlists.GRAMMAR_ROLES if word in self.words(role))
        return WordClass[next(roles, "other").upper()]

    def gloss(self, text: str) -> Gloss:
        """What a dictionary's wording is, once its notes are removed."""
        is_phrase = text.count(" ") < self.longest and boundaries.pattern(_PLAIN_GLOSS).fullmatch(text)
        return Gloss(text, is_definition=not is_phrase)

    def analyse(self, key: str) -> Analysis:
        words = self._words_of(key)
        roles = self._roles
        is_negated = not roles.negations.isdisjoint(words)
        content = [self.base(word) for word in words if word not in roles.without_content]
        return Analysis(
            length=key.count(" ") + 1,
            content=content,
            particles=" ".join(filter(roles.particles.__contains__, words) if content else words),
            negations=int(is_negated),
            numbers=tuple([word for word in words if word in roles.numbers or word[0].isdigit()]),
            tag=0 if roles.marked.isdisjoint(words) else self._register(words),
            dangling=len(words) > 1 and (words[0] in self.grammar_words or words[-1] in self.grammar_words),
            is_span=" " in key or not content or is_negated and "'" in key,
            words=words,
            classes=list(map(self.word_class, words or [key])),
            only_points=key in roles.pointing,
        )

    @cached_property
    def _roles(self) -> _Roles:
        return _Roles(
            negations=self.words("negation"),
            without_content=self.grammar_words | self.words("negation"),
            particles=self.words("particle"),
            numbers=self.words("number"),
            marked=self.words(*tags.REGISTERS),
            pointing=self.words("article", "subject"),
        )

    def _register(self, words: list[str]) -> int:
        return sum(bit for name, bit in tags.REGISTERS.items() if not self.words(name).isdisjoint(words))

    def names(self, text: str, analysis: Analysis) -> Sequence[str]:
        """The proper names in a phrase as it is usually written."""
        return analysis.names

    def _words_of(self, key: str) -> list[str]:
        """An elided word, such as the l' of l'eau, stands apart."""
        words = key.replace("-", " ").split()
        if "'" not in key or not self.elides:
            return words
        return [part for word in words for part in _without_elision(word)]

    def _base(self, word: str) -> str:
        return stems.stem(word, self.code)

    # Inflection

    def forms(self, text: str, tag: int, rare_too: bool = False) -> dict[str, str]:
        """The phrase's inflected forms by name, as far as they are sure. `tag` says how it is used."""
        return {}

    def headword_forms(self, text: str, tag: int, rare_too: bool) -> dict[str, str]:
        """Those of its forms that get entries of their own."""
        return self.forms(text, tag, rare_too)

    def is_plural(self, key: str) -> bool:
        """Whether a noun is surely the form that `forms` names "plural", of another noun."""
        return False

    def beside(self, text: str, tag: int, phrase_tag: int) -> str:
        """How to write a paraphrase so that it can stand in for an uninflected phrase with `phrase_tag`."""
        return text

    # Rewriting a sentence

    def places(self, text: str, known: set[tuple[int, int]]) -> Iterator[Place]:
        """Of the `known` stretches, those that are safe to replace: here, content words that end their phrase."""
        for stretch in self.free_stretches(text, known):
            is_content = all(
                boundaries.is_word(word) and word not in self.function_words and not self.is_fixed(word)
                for word in stretch.words
            )
            if is_content and (not boundaries.is_word(stretch.after) or stretch.after in self.function_words):
                yield stretch.place

    def free_stretches(self, text: str, known: set[tuple[int, int]]) -> Iterator[spaced_places.Stretch]:
        spans = boundaries.word_spans(text, self.elides)
        words = [self.key(text[start:end]) for start, end in spans]
        for stretch in spaced_places.free_stretches(text, spans, words, known, self.capitalises_nouns):
            yield stretch._replace(place=self._after_elision(stretch)) if self.elides else stretch

    def _after_elision(self, stretch: spaced_places.Stretch) -> Place:
        """l' needs a vowel after it, and le a consonant."""
        previous = stretch.before[-1]
        if previous.endswith("'"):
            return stretch.place._replace(pattern=f"(?i){_VOWEL}.*")
        if f"{previous[:-1]}'" in self.function_words:
            return stretch.place._replace(pattern=f"(?i)(?!{_VOWEL}).*")
        return stretch.place

    def spans(self, text: str, known: set[tuple[int, int]]) -> Iterator[Place]:
        """Of the `known` stretches, those that a model may be asked about: whole words and phrases, and no names."""
        for place, words, _, _ in self.free_stretches(text, known):
            if any(word in self.words("number") or not boundaries.is_word(word.strip("'")) for word in words):
                continue
            if len(words) == 1:
                is_span = words[0] not in self.function_words
            else:
                # "the answer" has no paraphrase that "answer" lacks.
                is_led = words[0] in self.words("article", "subject", "pronoun", "conjunction")
                is_span = not is_led or "_".join(words[:2]) in self.words("idiom")
            if is_span:
                yield place

    def vetted_places(self, text: str, least: float = 0) -> Iterator[Place]:
        """The phrases of its swaps.tsv that stand in a setting which suits them, with at least this precision."""
        return iter(())

    def agreement(self, text: str, start: int, paraphrase: str) -> Agreement | None:
        """What must change before the paraphrase when it is put in at `start`."""
        return None

    def agreement_after(self, text: str, end: int, paraphrase: str) -> Agreement | None:
        """What must change after the phrase that ends at `end`, when the paraphrase takes its place."""
        return None

    def are_related(self, phrase: str, paraphrase: str) -> bool:
        """Whether two words have one root, and so mostly differ in grammar or scope: eye and eyeball."""
        return " " not in paraphrase and (paraphrase.startswith(phrase[:4]) or phrase.startswith(paraphrase))


@cache
def _words(known: Language, roles: tuple[str, ...]) -> frozenset[str]:
    found = wordlists.words(known.code, *roles)
    if "negation" in roles:
        found |= set(known.negations)
    if "number" in roles and not known.has_full_lists:
        # The word for "one" is often the article too.
        found |= known.keys_of(libraries.number_words(known.code)) - known.grammar_words
    return found


@lru_cache(1 << 16)
def _without_elision(word: str) -> list[str]:
    return [part for part in re.split(f"^({boundaries.ELIDED})", word) if part]
