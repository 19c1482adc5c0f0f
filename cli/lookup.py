"""`ppdb query`."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

import ppdb
from ppdb import catalog, extras, tags
from ppdb.cli import options
from ppdb.cli.answers import Answer, Layout, write_answers
from ppdb.cli.items import checked_argument
from ppdb.cli.output import note
from ppdb.errors import InputError
from ppdb.io.files import STDIN
from ppdb.io.lines import read_lines
from ppdb.query.lookup.database import Database, stores_of
from ppdb.query.validate.requests import check_context
from ppdb.records import Detail
from ppdb.text import check_query, clean

if TYPE_CHECKING:
    from ppdb.query.validate.validator import Validator


@click.command("query")
@click.argument("words", nargs=-1, metavar="[PHRASE]")
@options.k
@options.lang
@click.option(
    "--min-score",
    type=click.FloatRange(0, 1),
    help="Leave out lower scores; 0 shows the whole list. Default: those with a fair chance of being good.",
)
@click.option("--pos", type=click.Choice(list(tags.PARTS_OF_SPEECH)), help="Only this part of speech.")
@options.simpler
@click.option("--senses", is_flag=True, help="Group the list by sense, and name each group by its pivots.")
@options.all_registers
@options.entailment
@options.context
@click.option("--validate", is_flag=True, help="Add the validator's score and verdict.")
@options.output_format("table", "tsv", "jsonl")
@options.db
@options.masked_model
@options.device
@options.encoding
def query_command(
    words: tuple[str, ...],
    senses: bool,
    context: str | None,
    validate: bool,
    style: str,
    db: str | None,
    model: str | None,
    device: str,
    encoding: str | None,
    **filters: Any,
) -> None:
    """Print a phrase's best paraphrases.

    Given no phrase, read one a line from standard input; a miss is then no failure. With --validate or
    --context, a second column is that line's context.
    """
    database, named = ppdb.open(db), set[str]()
    several = db is None and not catalog.configured_path() and len(catalog.databases()) > 1
    if words and context is not None:
        # The check tokenises, and would ask for a smaller extra than the answer needs.
        extras.require("neural", "--context")
        check_context(database, _argument(words), context, filters["lang"])
    validator = ppdb.Validator(database, device=device, model=model) if validate or context is not None else None
    layout = Layout(style, is_titled=not words, shows_verdicts=validate, shows_senses=senses)
    for number, (phrase, own_context) in enumerate([[_argument(words), ""]] if words else _phrases(encoding), 1):
        lang = filters["lang"] or database.language_of(phrase)
        if several and (path := database.info(lang)["path"]) not in named:
            named.add(path)
            note(f"using {path}")
        if senses:
            stores_of(database).require_senses_and_frequencies(stores_of(database).held(lang), "--senses")
        sentence = (own_context or context) if validator else None
        try:
            found = _answers(database, validator, check_query(phrase), sentence, filters)
        except InputError as error:
            if words:
                raise
            note(f"warning: standard input, line {number}: {error}")
            continue
        write_answers(phrase, lang, found, layout)
        if words or style == "table" and phrase.strip():
            if sentence is None and (held := _held_back(database, phrase, len(found), filters)):
                note(held)
            elif not found:
                note(_miss(database, phrase, filters))
        if words and not found:
            sys.exit(1)
        if sentence is not None and found and all(one.judged and one.judged.verdict != "supported" for one in found):
            note(f"no paraphrase of {phrase!r} is likely to be right in that sentence")
        sys.stdout.flush()


def _answers(
    database: Database, validator: "Validator | None", phrase: str, context: str | None, filters: dict[str, Any]
) -> list[Answer]:
    """In a context, the order is the validator's."""
    if validator and context is not None and phrase.strip():
        listed = _long_list(database, phrase, filters)
        details = {clean(item.text): item for item in listed}
        return [Answer(details[one.paraphrase], one) for one in validator.rank(phrase, context, **filters)]
    found = database.details(phrase, **filters)
    if validator:
        pairs = [(phrase, item.text) for item in found]
        return list(map(Answer, found, validator.validate_many(pairs, lang=filters["lang"])))
    return list(map(Answer, found))


def _long_list(database: Database, phrase: str, filters: dict[str, Any]) -> list[Detail]:
    loosened: dict[str, Any] = {**filters, "k": None, "min_score": 0}
    return database.details(phrase, **loosened)


def _argument(words: tuple[str, ...]) -> str:
    phrase = checked_argument(" ".join(words))
    if not phrase.strip():
        raise InputError('the phrase is empty; give one, as in: ppdb query "creepy"')
    return phrase


def _phrases(encoding: str | None) -> Iterator[list[str]]:
    if sys.stdin.isatty():
        note("type one phrase a line; Ctrl-D ends")
    return ([*line.split("\t", 2), ""][:2] for line in read_lines(STDIN, encoding))


def _quoted(phrase: str) -> str:
    return repr(phrase if len(phrase) <= 60 else phrase[:60] + "...")


def _held_back(database: Database, phrase: str, shown: int, filters: dict[str, Any]) -> str | None:
    """What to say if the database's cut made the list shorter than was asked."""
    if filters["min_score"] is not None or shown == filters["k"]:
        return None
    count = len(_long_list(database, phrase, filters)) - shown
    if not count:
        return None
    remedy = f"--min-score 0 shows {'it' if count == 1 else 'them'}"
    if shown:
        return f"held back {count} more, less likely to be good; {remedy}"
    return f"no paraphrase of {_quoted(phrase)} is likely to be good; held back {count}, and {remedy}"


def _miss(database: Database, phrase: str, filters: dict[str, Any]) -> str:
    shown, lang = _quoted(phrase), filters["lang"]
    stores = stores_of(database)
    if filters["entailment"] and stores.lacks_entailment_labels(stores.find(phrase, lang).lang):
        return "this database has no entailment labels; rebuild it with ppdb build, by --method best or statistical"
    if filters["simpler"] and database.paraphrases(phrase, 1, lang, min_score=filters["min_score"]):
        return f"no paraphrase of {shown} is simpler than it; leave out --simpler to see them all"
    if database.paraphrases(phrase, 1, lang, min_score=0, all_registers=True):
        return f"no paraphrase of {shown} passes the filters; loosen them, or add --all-registers"
    near = database.suggest(phrase, lang=lang)
    return f"no paraphrases for {shown}" + (f"; near entries: {', '.join(near)}" if near else "")
