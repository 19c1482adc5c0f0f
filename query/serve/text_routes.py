"""The routes that take a text. Most need a model."""

from collections.abc import Callable
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from fastapi import Request

from ppdb import extras
from ppdb.errors import InputError
from ppdb.lang import language
from ppdb.lang.records import Place
from ppdb.query.augment.editing import Rewritten, applied, edits_for
from ppdb.query.lookup.database import Database, stores_of
from ppdb.query.serve import answers, questions
from ppdb.query.serve.examples import drawable
from ppdb.query.serve.limits import LIMITS
from ppdb.query.serve.models import AugmentOrder, Models
from ppdb.query.serve.routing import Serving, api_router
from ppdb.query.serve.served import Served
from ppdb.records import Paraphrase, Substitution
from ppdb.store.corrections import ADD
from ppdb.text import language_code

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

router = api_router(413, 415, 501, 503)


@router.post("/find")
def find(asked: questions.FindQuestion, served: Serving) -> answers.Matches:
    """Every known phrase in a text, overlapping ones too. It needs no model."""
    db = served.db
    lang = _language_of_text(db, asked.text, asked.lang)
    return answers.Matches(lang, [answers.Match(*match) for match in db.find(asked.text, lang)])


@router.post("/replace")
def replace(asked: questions.ReplaceQuestion, served: Serving) -> answers.Rewritten:
    """Put a paraphrase into a text, with the capital, article and possessive that it needs there. It needs no model."""
    text, start, end = asked.text, asked.start, asked.end
    if not start < end <= len(text):
        raise InputError(f"{start}:{end} is no span of a text of {len(text)} code points; check `start` and `end`")
    known = language(_language_of_text(served.db, text, asked.lang))
    edits = edits_for(text, known, Place(start, end), Paraphrase(asked.paraphrase, 1.0))
    return _rewritten(applied(text, sorted(edits)))


@router.post("/context")
async def context(asked: questions.ContextQuestion, served: Serving, request: Request) -> answers.Ranking:
    """A phrase's paraphrases, ranked for one use of it in a text. It needs a model."""
    stores = stores_of(served.db)
    lang, options = stores.find(asked.phrase, asked.lang).lang, {"at": asked.at, **asked.filters()}
    ranked = await _ask(served, request, Models.rank, asked.phrase, asked.context, asked.k, lang, **options)
    judged = [
        answers.Judged(
            text=one.paraphrase,
            score=one.score,
            is_proposed=one.is_proposed,
            verdict=one.verdict,
            relation=one.relation,
            is_added=stores.correction(lang, asked.phrase, one.paraphrase) == ADD,
        )
        for one in ranked
    ]
    return answers.Ranking(asked.phrase, lang, judged)


@router.post("/substitute")
async def substitute(asked: questions.SubstituteQuestion, served: Serving, request: Request) -> answers.Substitutions:
    """Each span of a text that can be replaced, with its substitutes. It needs a model."""
    lang = _language_of_text(served.db, asked.text, asked.lang)
    spans = await _ask(served, request, Models.substitute, asked.text, asked.k, lang, **asked.filters())
    return answers.Substitutions(asked.text, lang, list(map(_substitution, spans)))


@router.post("/validate")
async def validate(asked: questions.ValidateQuestion, served: Serving, request: Request) -> answers.Validation:
    """Whether a paraphrase, listed or not, can stand in for a phrase. It needs a model."""
    lang = stores_of(served.db).find(asked.phrase, asked.lang).lang
    found = await _ask(served, request, Models.validate, asked.phrase, asked.paraphrase, asked.context, lang, asked.at)
    examples = [drawable(example, lang, found.score) for example in found.examples]
    return answers.Validation(
        found.phrase, found.paraphrase, lang, found.score, found.verdict, found.relation, examples
    )


@router.post("/sapphire")
async def sapphire(asked: questions.SapphireQuestion, served: Serving, request: Request) -> answers.Alignment:
    """Align the phrases of two sentences in one language, which the database need not hold. It needs a model."""
    found = await _ask(served, request, Models.align, asked.a, asked.b, asked.lang and language_code(asked.lang))
    return answers.Alignment(found.a, found.b, [answers.PhrasePair(*pair) for pair in found.pairs], found.links)


@router.post("/augment")
async def augment(asked: questions.AugmentQuestion, served: Serving, request: Request) -> answers.Rewrites:
    """Rewrite a text with paraphrases. An equal request gets an equal answer. Two of its options need a model."""
    db = served.db
    settings = asked.model_dump(by_alias=True, exclude={"text", "n", "distinct", "keep"})
    settings["lang"] = _language_of_text(db, asked.text, asked.lang)
    order = AugmentOrder(asked.text, asked.n, asked.distinct, asked.keep, settings)
    if not (asked.validates or asked.contextual):
        rewrites = await served.augment_turns.take(request, partial(order.rewrites, db))
    elif len(asked.text) > LIMITS.substitute_text:
        raise InputError(f"a model rewrites up to {LIMITS.substitute_text:,} code points at once; split the text up")
    else:
        rewrites = await _ask(served, request, Models.augment, order)
    return answers.Rewrites(list(map(_rewritten, rewrites)))


async def _ask(
    served: Served,
    request: Request,
    method: Callable[Concatenate[Models, Arguments], Result],
    *arguments: Arguments.args,
    **options: Arguments.kwargs,
) -> Result:
    extras.require("neural", request.scope["path"])
    return await served.model_turns.take(
        request, lambda: served.models.call(served.db.contents, method, *arguments, **options)
    )


def _language_of_text(db: Database, text: str, lang: str | None) -> str:
    stores = stores_of(db)
    return stores.held(lang or stores.language_of_text(text))


def _substitution(span: Substitution) -> answers.Substitution:
    substitutes = [answers.Substitute(*one, proposed) for one, proposed in zip(span.substitutes, span.is_proposed)]
    return answers.Substitution(span.start, span.end, span.text, substitutes)


def _rewritten(found: Rewritten) -> answers.Rewritten:
    return answers.Rewritten(found.text, [answers.Edit(*edit) for edit in found.edits])
