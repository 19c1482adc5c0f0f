"""The routes that only read the database. One that takes over a millisecond runs in a thread."""

from typing import Annotated, Any
from urllib.parse import unquote_to_bytes

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from pydantic_core import to_json

from ppdb import extras, tags
from ppdb.errors import DatabaseError, ResourceError
from ppdb.query.entailment import missing_labels
from ppdb.query.lookup import entries
from ppdb.query.lookup.database import Database, stores_of
from ppdb.query.lookup.senses import named_senses
from ppdb.query.lookup.stores import Stores
from ppdb.query.serve import answers, completion
from ppdb.query.serve.examples import drawable
from ppdb.query.serve.limits import LIMITS
from ppdb.query.serve.questions import CompleteQuestion, ExplainQuestion, LookupQuestion
from ppdb.query.serve.routing import Serving, api_router
from ppdb.query.validate import examples
from ppdb.records import Detail
from ppdb.store.corrections import ADD, BLOCK
from ppdb.version import VERSION

router = api_router()


@router.get("/ping")
async def ping() -> answers.Nothing:
    """Answers while the server runs."""
    return answers.Nothing()


def _described_parameters() -> list[dict[str, Any]]:
    schema = LookupQuestion.model_json_schema()
    return [
        {"name": name, "in": "query", "required": name in schema["required"], "schema": field}
        for name, field in schema["properties"].items()
    ]


# It reads its own parameters and writes its own JSON, since FastAPI would take several times as long as the lookup.
@router.get("/lookup", response_model=answers.Lookup, openapi_extra={"parameters": _described_parameters()})
async def lookup(request: Request) -> Response:
    """A phrase's paraphrases and their scores. A miss is an empty list."""
    db: Database = request.app.state.served.db
    asked = _lookup_question(request.scope["query_string"])
    listed = db.paraphrases(asked.phrase, asked.k, asked.lang, **asked.filters())
    answer = {
        "phrase": asked.phrase,
        "paraphrases": [{"text": text, "score": score} for text, score in listed],
        "suggestions": [] if listed else await _account_for_miss(db, asked),
    }
    return Response(to_json(answer), media_type="application/json")


def _lookup_question(query: bytes) -> LookupQuestion:
    fields: dict[str, Any] = {}
    for pair in query.replace(b"+", b" ").split(b"&"):
        name, _, encoded = pair.partition(b"=")
        value = unquote_to_bytes(encoded).decode("utf-8", "replace")
        if name == b"entailment":
            fields.setdefault("entailment", []).append(value)
        elif name:
            fields[name.decode("latin-1")] = value
    try:
        return LookupQuestion.model_validate(fields)
    except ValidationError as error:
        raise RequestValidationError([{**one, "loc": ("query", *one["loc"])} for one in error.errors()]) from None


async def _account_for_miss(db: Database, asked: LookupQuestion) -> list[str]:
    """Suggestions if the phrase has no entry, and an error if no phrase could pass the filter by label."""
    if not (asked.suggest or asked.entailment):
        return []
    stores = stores_of(db)
    found = stores.find(asked.phrase, asked.lang)
    if asked.entailment and (message := await run_in_threadpool(missing_labels, stores, found.lang)):
        raise DatabaseError(message)
    if found.key or not asked.suggest:
        return []
    return await run_in_threadpool(db.suggest, asked.phrase, lang=asked.lang)


@router.get("/details")
async def details(asked: Annotated[LookupQuestion, Query()], served: Serving) -> answers.Details:
    """A lookup, with each paraphrase's tags, evidence and pivots."""
    db = served.db
    listed, listing = await _listing(db, asked)
    return answers.Details(**vars(listing), paraphrases=_details(stores_of(db), asked.phrase, listing.lang, listed))


@router.get("/senses")
async def senses(asked: Annotated[LookupQuestion, Query()], served: Serving) -> answers.Senses:
    """The same as `details`, in groups by sense."""
    db = served.db
    listed, listing = await _listing(db, asked)
    stores, lang = stores_of(db), listing.lang
    has_senses = stores.has_senses_and_frequencies(lang)
    if has_senses:
        named = named_senses(stores, stores.find(asked.phrase, lang), listed)
        groups = [(sense.name, sense.pivots, sense.paraphrases) for sense in named]
    else:
        groups = [("", (), listed)] if listed else []
    found = [answers.Sense(name, pivots, _details(stores, asked.phrase, lang, own)) for name, pivots, own in groups]
    return answers.Senses(**vars(listing), has_senses=has_senses, senses=found)


async def _listing(db: Database, asked: LookupQuestion) -> tuple[list[Detail], answers.Listing]:
    stores, filters = stores_of(db), asked.filters()
    found = stores.find(asked.phrase, asked.lang)
    listed = entries.details(stores, found, None, **filters)
    whole = entries.details(stores, found, None, **filters | {"min_score": 0})
    suggestions = [] if listed else await _account_for_miss(db, asked)
    listing = answers.Listing(asked.phrase, found.lang, bool(found.key), len(whole) - len(listed), suggestions)
    return listed[: asked.k], listing


def _details(stores: Stores, phrase: str, lang: str, listed: list[Detail]) -> list[answers.Detail]:
    return [
        answers.Detail(
            **item._asdict(),
            relation=tags.RELATIONS.get(item.entailment, ""),
            is_added=stores.correction(lang, phrase, item.text) == ADD,
        )
        for item in listed
    ]


@router.get("/complete")
def complete(asked: Annotated[CompleteQuestion, Query()], served: Serving) -> answers.Completions:
    """The commonest entries that begin with a prefix, as normalised. Without `lang` they are of every language."""
    found = completion.complete(stores_of(served.db), asked.prefix, asked.lang, asked.k)
    return answers.Completions(asked.prefix, [answers.Completion(one.key, one.lang) for one in found])


@router.get("/explain")
def explain(asked: Annotated[ExplainQuestion, Query()], served: Serving) -> answers.Explanation:
    """Why a pair is listed: its rank, evidence and pivots, and aligned example sentences. It needs no model."""
    db = served.db
    found, stores = examples.explain(db, asked.phrase, asked.paraphrase, asked.lang), stores_of(db)
    lang, score = found.lang, found.detail.score if found.detail else 0.0
    correction = stores.correction(lang, found.phrase, found.paraphrase)
    return answers.Explanation(
        phrase=found.phrase,
        paraphrase=found.paraphrase,
        lang=lang,
        rank=found.rank,
        detail=_details(stores, found.phrase, lang, [found.detail])[0] if found.detail else None,
        examples=[drawable(example, lang, score) for example in found.examples],
        is_added=correction == ADD,
        is_blocked=correction == BLOCK,
    )


@router.get("/info")
def info(served: Serving) -> answers.Info:
    """The languages, what this install and this database can do, and the limits on a request."""
    stores, install = stores_of(served.db), ""
    try:
        extras.require("neural", "a model")
    except ResourceError as error:
        install = str(error).rpartition("; ")[2]
    return answers.Info(
        version=VERSION,
        languages=[_language(stores, lang) for lang in stores.paths],
        features=answers.Features(not install, install, bool(served.add_file), bool(served.block_file)),
        models=answers.ModelState(served.models.has_answered, served.model_turns.queued),
        limits=LIMITS,
        warnings=[served.warning] if served.warning else [],
    )


def _language(stores: Stores, lang: str) -> answers.Language:
    meta = stores.meta(lang)
    sources = meta.get("sources", ())
    return answers.Language(
        code=lang,
        phrases=meta["languages"][lang]["phrases"],
        pairs=meta["languages"][lang]["pairs"],
        path=str(stores.paths[lang]),
        method=meta.get("method", ""),
        has_senses=stores.has_senses_and_frequencies(lang),
        has_probabilities=stores.has_probabilities(lang),
        sources=[answers.Source(one["name"], one.get("credit", ""), one.get("licence", "")) for one in sources],
    )
