"""The callable that rewrites sentences."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import zip_longest
from operator import index
from random import Random
from typing import TYPE_CHECKING, Any, overload

from ppdb import extras
from ppdb.batching import batches
from ppdb.choices import check_count
from ppdb.errors import InputError
from ppdb.lang import language
from ppdb.public import public
from ppdb.query.augment import old_pickles
from ppdb.query.augment.blocklist import Blocklist
from ppdb.query.augment.choice import Chooser, Sentence
from ppdb.query.augment.editing import Edit, Option, Passage, Rewritten, Span, applied, draw
from ppdb.query.augment.protection import Protected, Protection, in_fixed_order
from ppdb.query.augment.tagged import RewrittenTokens, Tagged
from ppdb.query.augment.tokens import as_sentence
from ppdb.query.lookup.database import Database, stores_of

if TYPE_CHECKING:
    from ppdb.query.augment.judge import Judge

BATCH_SENTENCES = 32
# To find rewrites that differ, this many are drawn for each that is wanted.
_DRAWS = 8


@public
class Augmenter:
    """Replaces words and phrases by paraphrases. It pickles, and its output depends on no process's state.

    Args:
        db: An open database.
        seed: With the sentence and the epoch, it decides every choice.
        rate: About what share of a sentence's words is replaced. Above 0, at least one is, where one can be.
        min_score: The score that a paraphrase needs. With none, a common word gets only a vetted paraphrase. With
            `contextual` it is of the score in the sentence.
        lang: The sentences' language. By default each one's script decides.
        protect: Phrases, and compiled regular expressions, to leave alone.
        block: Pairs of a phrase and a paraphrase never to use, and phrases never to put in.
        add: Your own paraphrases for each phrase.
        validate: The context scorer must support each edit in its sentence. It needs the neural extra.
        contextual: The context scorer chooses the edits, from all the database's lists. It needs that extra too.
        device: Where its model runs: "auto", or a device of torch's such as "cpu".
        model: That masked language model's Hugging Face name or folder. The default is each language's own.

    >>> augment = ppdb.Augmenter(db, min_score=0.7)
    >>> augment("The house was creepy.")
    'The house was weird.'
    """

    def __init__(
        self,
        db: Database,
        *,
        seed: int = 0,
        rate: float = 0.1,
        min_score: float | None = None,
        lang: str | None = None,
        protect: Protected | Iterable[Protected] = (),
        block: str | Iterable[tuple[str, str] | str] = (),
        add: Mapping[str, Sequence[str]] | None = None,
        validate: bool = False,
        contextual: bool = False,
        device: str = "auto",
        model: str | None = None,
    ) -> None:
        if not (0 <= rate <= 1 and 0 <= (min_score or 0) <= 1):
            raise InputError("the rate or the minimum score is out of range; give each between 0 and 1")
        protect = in_fixed_order(protect)
        blocked = [block] if isinstance(block, str) else list(block)
        blocked_phrases = sorted(one for one in blocked if isinstance(one, str))
        blocked_pairs = sorted(_pair(one) for one in blocked if not isinstance(one, str))
        add = {phrase: [texts] if isinstance(texts, str) else list(texts) for phrase, texts in (add or {}).items()}
        # All that a pickle holds. It must not vary between processes, or a `datasets` fingerprint would.
        self._arguments = {
            "db": db,
            "seed": seed,
            "rate": rate,
            "min_score": min_score,
            "lang": lang,
            "protect": protect,
            "block": [*blocked_pairs, *blocked_phrases],
            "add": add,
            "validate": validate,
            "contextual": contextual,
            "device": device,
            "model": model,
        }
        self._db = db
        self._seed = seed
        self._rate = rate
        self._lang = stores_of(db).held(lang) if lang else None
        self._protection = Protection(protect)
        self._chooser = Chooser(db, min_score, Blocklist(db, blocked_pairs, blocked_phrases), add)
        self._validate, self._contextual = validate, contextual
        self._device, self._model = device, model
        if contextual:
            extras.require("neural", "--contextual")

    def __getstate__(self) -> dict[str, Any]:
        return self._arguments

    def __setstate__(self, state: dict[str, Any]) -> None:
        Augmenter.__init__(self, **(old_pickles.arguments_in(state) if "_chooser" in state else state))

    @cached_property
    def _judge(self) -> "Judge":
        """Loaded on first use in each process."""
        extras.require("neural", "validating")
        from ppdb.query.augment.judge import Judge

        return Judge(self._db, self._device, self._model)

    @overload
    def __call__(self, text: str, epoch: int = 0) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, text: str, epoch: int = 0, *, n: int, distinct: bool = False) -> list[str]: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, text: Iterable[str], epoch: int = 0) -> list[str]: ...
    @overload
    def __call__(self, text: Iterable[str], epoch: int = 0, *, n: int, distinct: bool = False) -> list[list[str]]: ...

    def __call__(self, text: Any, epoch: int = 0, *, n: int | None = None, distinct: bool = False) -> Any:
        """A rewrite of a sentence, or a list of `n`. A batch of sentences gives a list with that for each."""
        is_batch = isinstance(text, Iterable) and not isinstance(text, str | bytes | Mapping)
        if distinct and n is None:
            raise InputError("distinct may leave a sentence with no rewrite; give n too, to get a list")
        found = self.rewrite_many(text if is_batch else [text], epoch, n=1 if n is None else n, distinct=distinct)
        results = [copies[0].text if n is None else [copy.text for copy in copies] for copies in found]
        return results if is_batch else results[0]

    def rewrite(self, text: str, epoch: int = 0, *, keep: Iterable[Span] = ()) -> Rewritten:
        """Rewrite a sentence, and say what changed.

        Args:
            text: The sentence.
            epoch: Another one gives another choice.
            keep: The start and end of each span to leave alone. The result's `moved` says where they now are.

        >>> augment = ppdb.Augmenter(db, min_score=0.7)
        >>> augment.rewrite("The house was creepy.").edits
        [Edit(start=14, end=20, old='creepy', new='weird', score=0.75)]
        >>> augment.rewrite("The house was creepy.", keep=[(14, 20)]).edits
        []
        """
        return next(self.rewrite_many([text], epoch, keep=[keep]))[0]

    def rewrite_many(
        self,
        texts: Iterable[str],
        epoch: int = 0,
        *,
        n: int = 1,
        distinct: bool = False,
        keep: Iterable[Iterable[Span]] | None = None,
    ) -> Iterator[list[Rewritten]]:
        """Yield a list of rewrites for each sentence. A model reads them in batches, and each only once.

        Args:
            texts: The sentences.
            epoch: Another one gives other choices.
            n: How many rewrites of each.
            distinct: Give only rewrites that differ from the sentence and from each other, so perhaps fewer.
            keep: For each sentence, the spans to leave alone.

        >>> augment = ppdb.Augmenter(db, min_score=0.7)
        >>> [len(found) for found in augment.rewrite_many(["The house was creepy.", "No."], n=3, distinct=True)]
        [1, 0]
        """
        check_count("n", n, 1)
        if isinstance(texts, str):
            raise InputError("rewrite_many takes several sentences; give a list, or call rewrite")
        yield from rewrite_passages(self, _passages(texts, keep), epoch, n, distinct)

    def rewrite_tokens(
        self, tokens: Sequence[str], tags: Sequence[str] | None = None, epoch: int = 0, *, inside_spans: bool = False
    ) -> RewrittenTokens:
        """Rewrite a tokenised sentence, and keep its tags in step.

        Args:
            tokens: The sentence. If it has one character a token, so has the result.
            tags: A BIO tag for each token. The default is O for all.
            epoch: Another one gives another choice.
            inside_spans: Rewrite within a tagged span too.

        >>> augment = ppdb.Augmenter(db, min_score=0.7)
        >>> rewritten = augment.rewrite_tokens(["Kyoto", "was", "creepy", "."], ["B-LOC", "O", "O", "O"])
        >>> rewritten.tokens, rewritten.tags
        (['Kyoto', 'was', 'weird', '.'], ['B-LOC', 'O', 'O', 'O'])
        """
        lang = self._language(as_sentence(tokens))
        tagged = Tagged(tokens, tags, language(lang), inside_spans)
        sentence = self._sentence(tagged.passage, lang)
        (options,) = self._options([sentence])
        return tagged.rewritten(self._edits(sentence, options, str(epoch)))

    def _language(self, text: str) -> str:
        if not isinstance(text, str):
            raise InputError(f"a sentence must be a string, not {type(text).__name__}; decode or convert it first")
        return self._lang or stores_of(self._db).language_of_text(text)

    def _sentence(self, passage: Passage, lang: str) -> Sentence:
        barred = self._protection.offsets(passage.text, language(lang))
        for span in passage.keep:
            barred.update(_offsets_of(span, passage.text))
        return Sentence(passage.text, lang, barred, passage.allows)

    def _options(self, sentences: Sequence[Sentence]) -> list[list[Option]]:
        """What may stand at each place of each sentence."""
        if not self._rate:
            return [[] for _ in sentences]
        options = list(map(self._chooser.own_options, sentences))
        if not self._contextual:
            options = [own + self._chooser.listed_options(one) for own, one in zip(options, sentences)]
        if self._validate:
            options = self._judge.supported(sentences, options)
        if self._contextual:
            proposed = self._judge.proposed(sentences, self._chooser, self._chooser.min_score)
            options = [own + others for own, others in zip(options, proposed)]
        return [sentence.permitted(own) for sentence, own in zip(sentences, options)]

    def _copies(self, sentence: Sentence, options: list[Option], epoch: int, n: int, distinct: bool) -> list[Rewritten]:
        rounds = [str(epoch * n + copy) for copy in range(n)]
        if not distinct:
            return [applied(sentence.text, self._edits(sentence, options, one)) for one in rounds]
        found: dict[str, Rewritten] = {}
        for one in [*rounds, *(f"{one}.{again}" for again in range(1, _DRAWS) for one in rounds)]:
            if len(found) == n or not options:
                break
            rewritten = applied(sentence.text, self._edits(sentence, options, one))
            if rewritten.text != sentence.text:
                found.setdefault(rewritten.text, rewritten)
        return list(found.values())

    def _edits(self, sentence: Sentence, options: list[Option], round_name: str) -> list[Edit]:
        chance = Random(f"{self._seed}\t{round_name}\t{sentence.text}".encode("utf-8", "replace"))
        return draw(sentence.text, language(sentence.lang), options, self._rate, chance, self._contextual)


def rewrite_passages(
    augmenter: Augmenter, passages: Iterable[Passage], epoch: int, n: int, distinct: bool
) -> Iterator[list[Rewritten]]:
    """`Augmenter.rewrite_many`, for the texts of a file, whose labels may forbid some edits."""
    for batch in batches(passages, BATCH_SENTENCES):
        sentences = [augmenter._sentence(passage, augmenter._language(passage.text)) for passage in batch]
        for sentence, options in zip(sentences, augmenter._options(sentences)):
            yield augmenter._copies(sentence, options, epoch, n, distinct)


def _pair(given: tuple[str, str]) -> tuple[str, str]:
    try:
        phrase, paraphrase = given
    except (TypeError, ValueError):
        raise InputError(f"{given!r} is not a pair; give block a list of (phrase, paraphrase), or of phrases") from None
    return phrase, paraphrase


def _passages(texts: Iterable[str], keep: Iterable[Iterable[Span]] | None) -> Iterator[Passage]:
    if keep is None:
        yield from map(Passage, texts)
        return
    missing: Any = object()
    for text, spans in zip_longest(texts, keep, fillvalue=missing):
        if text is missing or spans is missing or not isinstance(spans, Iterable):
            raise InputError("keep doesn't match the sentences; give one list of spans for each")
        yield Passage(text, list(spans))


def _offsets_of(span: Span, text: str) -> range:
    try:
        start, end = map(index, span)
    except (TypeError, ValueError):
        raise InputError(f"{span!r} is not a span; give keep as a list of (start, end) pairs") from None
    if not 0 <= start <= end <= len(text):
        raise InputError(f"the span {start}:{end} is not within its text of {len(text)} characters; check its offsets")
    return range(start, end)
