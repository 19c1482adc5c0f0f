"""The validator: can a paraphrase stand in for a phrase?"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Unpack

from ppdb.batching import batches
from ppdb.choices import check_count
from ppdb.errors import InputError
from ppdb.query.database import Database, Filters
from ppdb.query.evidence import Case, Features, measure
from ppdb.query.examples import SUBSTITUTION, Sentences, Slot, checked, example
from ppdb.query.sapphire.vectors import ContextualVectors
from ppdb.records import SENTENCE_MODEL, EncoderSettings, Example, Validation
from ppdb.tables import packaged_rows
from ppdb.text import key
from ppdb.tokenizers import tokenizer

SUPPORTED, UNSUPPORTED, NO_EVIDENCE = "supported", "unsupported", "no evidence"
# The models in validator.tsv: for a pair with no example, with stored examples, and with the user's sentence.
BARE, EXAMPLES, CONTEXT = "bare", "examples", "context"
# A context reorders at least this many of the listed paraphrases.
RERANKED = 20
MAX_PHRASE_WORDS = 100

_LAYER = 12
_SUBSTITUTIONS = 2
# The encoder sees this many tokens of a context on each side of the phrase.
_WINDOW = 10
_BATCH_PAIRS = 500


class Validator:
    """Judges pairs by re-aligning them inside example sentences from `db`. The model is loaded once."""

    def __init__(self, db: Database, *, device: str = "auto") -> None:
        self._db = db
        self._vectors = ContextualVectors(EncoderSettings(SENTENCE_MODEL, _LAYER, device))

    def validate(
        self, phrase: str, paraphrase: str, context: str | None = None, *, lang: str | None = None
    ) -> Validation:
        """Judge any pair, listed or not: in general, or in `context`, a sentence that holds the phrase."""
        return next(self.validate_many([(phrase, paraphrase, context)], lang=lang))

    def validate_many(self, items: Iterable[Sequence[str | None]], *, lang: str | None = None) -> Iterator[Validation]:
        """The same for many `(phrase, paraphrase)` or `(phrase, paraphrase, context)`, in batches."""
        for case, model, features, examples in self._measured(items, lang):
            score = round(apply(weights()[model], features), 6)
            verdict = NO_EVIDENCE if model == BARE else SUPPORTED if score >= 0.5 else UNSUPPORTED
            yield Validation(case.phrase, case.paraphrase, score, verdict, examples)

    def rank(
        self, phrase: str, context: str, k: int = 10, lang: str | None = None, **filters: Unpack[Filters]
    ) -> list[Validation]:
        """The phrase's listed paraphrases, the best in `context` first. The filters are those of a lookup."""
        check_count("-k", k)
        check_context(self._db, phrase, context, lang)
        listed = self._db.paraphrases(phrase, max(k, RERANKED), lang, **filters)
        judged = self.validate_many([(phrase, item.text, context) for item in listed], lang=lang)
        return sorted(judged, key=lambda found: -found.score)[:k]

    def _measured(
        self, items: Iterable[Sequence[str | None]], lang: str | None
    ) -> Iterator[tuple[Case, str, Features, list[Example]]]:
        for batch in batches(items, _BATCH_PAIRS):
            contexts = [item[2] if len(item) > 2 else None for item in batch]
            cases = [self._case(item, context, lang) for item, context in zip(batch, contexts)]
            for case, context, (features, examples) in zip(cases, contexts, measure(self._vectors, cases)):
                model = CONTEXT if context is not None else EXAMPLES if examples else BARE
                yield case, model, features | self._listing(case), examples

    def _case(self, item: Sequence[str | None], context: str | None, lang: str | None) -> Case:
        phrase, paraphrase = check_pair(item)
        lang = self._db._held(lang or self._db.language_of(phrase))
        if context is not None:
            slot = check_context(self._db, phrase, context, lang)
            return Case(phrase, paraphrase, lang, [example(SUBSTITUTION, slot, slot.filled(paraphrase))], slot)
        sentences = Sentences(self._db, lang)
        examples = sentences.corpus_pairs(phrase, paraphrase, 1) + sentences.substitutions(
            phrase, paraphrase, _SUBSTITUTIONS
        )
        return Case(phrase, paraphrase, lang, examples)

    def _listing(self, case: Case) -> Features:
        """A few sentences are thin evidence, so the pair's standing in the database counts too."""
        listed = self._db.paraphrases(case.phrase, None, case.lang, all_registers=True)
        scores = {key(text, case.lang): score / (listed[0].score or 1) for text, score in listed}
        return {"share of the best score": scores.get(key(case.paraphrase, case.lang), 0.0)}


def check_pair(item: Sequence[str | None]) -> tuple[str, str]:
    if isinstance(item, str) or not 2 <= len(item) <= 3:
        raise InputError("an item is not a pair; give a phrase, a paraphrase and, if you like, a context")
    phrase, paraphrase = checked(item[0] or ""), checked(item[1] or "")
    if any(text.count(" ") >= MAX_PHRASE_WORDS or len(text) > 10 * MAX_PHRASE_WORDS for text in (phrase, paraphrase)):
        raise InputError(f"a phrase is over {MAX_PHRASE_WORDS} words long; give phrases, not paragraphs")
    return phrase, paraphrase


def check_context(db: Database, phrase: str, context: str, lang: str | None) -> Slot:
    """The first place where the context has the phrase as whole tokens, with the tokens around it."""
    lang = db._held(lang or db.language_of(phrase))
    words, wanted = tokenizer(lang)(context).words, key(checked(phrase), "ja")
    folded = [key(word, "ja") for word in words]
    for start in range(len(words)):
        end, text = start, ""
        while end < len(words) and len(text) < len(wanted) and wanted.startswith(text):
            end, text = end + 1, text + folded[end]
        if text == wanted:
            first = max(start - _WINDOW, 0)
            return Slot(tuple(words[first : end + _WINDOW]), (start - first, end - first))
    raise InputError(f"the context doesn't hold {phrase!r}; give the phrase just as the sentence has it")


@cache
def weights() -> dict[str, Features]:
    header, *rows = packaged_rows(__package__, "validator.tsv")
    return {name: {row[0]: float(row[n]) for row in rows if row[n]} for n, name in enumerate(header) if n}


def apply(model: Features, features: Features) -> float:
    logit = model["bias"] + sum(model.get(name, 0) * value for name, value in features.items())
    return 1 / (1 + math.exp(-logit))
