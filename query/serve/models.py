"""What runs in the models' process. It reads pickled jobs from standard input until that ends."""

import os
import pickle
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import ppdb
from ppdb.errors import Error
from ppdb.query.augment.editing import Rewritten, Span
from ppdb.query.lookup.database import Database
from ppdb.query.serve.overlay import Contents, CorrectedDatabase
from ppdb.records import EncoderSettings, PhraseAlignment, Substitution, Validation

if TYPE_CHECKING:
    from ppdb.query.context.scorer import Scorer


class Job(NamedTuple):
    method: Callable[..., Any]
    arguments: tuple[Any, ...]
    options: dict[str, Any]
    # None if they are the last job's.
    contents: Contents | None
    device: str
    model: str | None


class Models:
    """Each is loaded when it is first needed, and kept. Those who use the same one share it."""

    def __init__(self, db: CorrectedDatabase, device: str, model: str | None) -> None:
        self.db = db
        self._device, self._model = device, model

    @cached_property
    def _validator(self) -> "ppdb.Validator":
        return ppdb.Validator(self.db, device=self._device, model=self._model)

    @cached_property
    def _substituter(self) -> "ppdb.Substituter":
        return ppdb.Substituter(self.db, device=self._device, model=self._model)

    @cached_property
    def _aligner(self) -> "ppdb.Sapphire":
        return ppdb.Sapphire(encoder=EncoderSettings(device=self._device))

    @cached_property
    def _scorer(self) -> "Scorer":
        from ppdb.query.context.scorer import Scorer

        return Scorer(self.db, self._device, self._model)

    def check_settings(self) -> None:
        from ppdb.neural.devices import choose_device

        choose_device(self._device)
        if self._model:
            self._scorer.model(self.db.languages[0])

    def rank(self, phrase: str, context: str, k: int, lang: str, **options: Any) -> list[Validation]:
        return self._validator.rank(phrase, context, k, lang, **options)

    def validate(self, phrase: str, paraphrase: str, context: str | None, lang: str, at: int | None) -> Validation:
        return self._validator.validate(phrase, paraphrase, context, lang=lang, at=at)

    def substitute(self, text: str, k: int, lang: str, **filters: Any) -> list[Substitution]:
        return self._substituter.substitute(text, k, lang, **filters)

    def align(self, a: str, b: str, lang: str | None) -> PhraseAlignment:
        return self._aligner.align(a, b, lang=lang)

    def augment(self, order: "AugmentOrder") -> list[Rewritten]:
        # An augmenter lasts for one request, so its models are held here.
        self._scorer.model(order.settings["lang"])
        self._scorer.entailment_model(order.settings["lang"])
        return order.rewrites(self.db, device=self._device, model=self._model)


class AugmentOrder(NamedTuple):
    text: str
    n: int
    distinct: bool
    keep: list[Span]
    # An `Augmenter`'s arguments.
    settings: dict[str, Any]

    def rewrites(self, db: Database, **models: Any) -> list[Rewritten]:
        augmenter = ppdb.Augmenter(db, **self.settings, **models)
        return next(augmenter.rewrite_many([self.text], n=self.n, distinct=self.distinct, keep=[self.keep]))


class _Worker:
    def __init__(self) -> None:
        self._models: Models | None = None
        self._unread: Contents | None = None

    def run(self, job: Job) -> object:
        """The result, or the exception."""
        self._unread = job.contents or self._unread
        try:
            return job.method(self._current_models(job), *job.arguments, **job.options)
        except Error as error:
            return error
        except Exception as error:
            # Another library's exception might not pickle, or would make the server import that library.
            return RuntimeError("".join(traceback.format_exception(error)))

    def _current_models(self, job: Job) -> Models:
        if self._unread and self._models:
            self._models.db.reopen(self._unread)
        elif self._unread:
            self._models = Models(CorrectedDatabase(self._unread), job.device, job.model)
        self._unread = None
        assert self._models
        return self._models


def work() -> None:
    worker = _Worker()
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt), open(os.dup(1), "wb") as results:
        # Whatever a library prints must stay out of the results.
        os.dup2(2, 1)
        while True:
            pickle.dump(worker.run(pickle.load(sys.stdin.buffer)), results)
            results.flush()
