"""`ppdb query`."""

import functools
import sys
from collections.abc import Iterator
from typing import Any

import click

import ppdb
from ppdb import catalog, extras, tags
from ppdb.cli import options
from ppdb.cli.answers import Answer, Layout, write_answers
from ppdb.cli.items import checked_argument
from ppdb.cli.output import note
from ppdb.errors import InputError, ResourceError
from ppdb.io.files import STDIN
from ppdb.io.lines import read_lines
from ppdb.query.entailment import missing_labels
from ppdb.query.lookup.database import Database, stores_of
from ppdb.query.lookup.senses import named_senses
from ppdb.query.validate.requests import check_context, check_has_context
from ppdb.records import Detail, Sense
from ppdb.text import check_query, clean, fold_without_spaces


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
@click.option("--senses", is_flag=True, help="Group the list by sense, and name each group.")
@options.all_registers
@options.entailment
@options.context
@options.at
@click.option("--validate", is_flag=True, help="Add the validator's score and verdict.")
@options.output_format("table", "tsv", "jsonl")
@click.option("--one-line", is_flag=True, help="Print exactly one line for each phrase, even for a miss.")
@options.db
@options.masked_model
@options.device
@options.encoding
def query_command(
    words: tuple[str, ...],
    senses: bool,
    context: str | None,
    at: int | None,
    validate: bool,
    style: str,
    one_line: bool,
    db: str | None,
    model: str | None,
    device: str,
    encoding: str | None,
    **filters: Any,
) -> None:
    """Print a phrase's best paraphrases.

    Given no phrase, read one a line from standard input; a miss is then no failure. A second column that holds
    the phrase is that line's context.
    """
    check_has_context(at, context)
    database = ppdb.open(db)
    if words and context is not None:
        # The check tokenises, and would ask for a smaller extra than the answer needs.
        extras.require("neural", "--context")
        check_context(database, _argument(words), context, filters["lang"], at)
    finder = _Finder(database, filters, context, at, validate, device, model)
    layout = Layout(style, is_titled=not words, shows_verdicts=validate, is_one_line=one_line)
    lacks_labels = functools.cache(lambda lang: _lacks_labels(database, lang))
    named = set[str]()
    several = db is None and not catalog.configured_path() and len(catalog.databases()) > 1
    for number, (phrase, own_context) in enumerate([[_argument(words), ""]] if words else _phrases(encoding), 1):
        lang = filters["lang"] or database.language_of(phrase)
        if several and (path := database.info(lang)["path"]) not in named:
            named.add(path)
            note(f"using {path}")
        if senses:
            stores_of(database).require_senses_and_frequencies(stores_of(database).held(lang), "--senses")
        try:
            found, sentence = finder.find(check_query(phrase), own_context)
        except InputError as error:
            if words:
                raise
            note(f"warning: standard input, line {number}: {error}")
            write_answers(phrase, lang, [], layout, error=str(error))
            sys.stdout.flush()
            continue
        write_answers(phrase, lang, found, layout, _senses(database, phrase, lang, found) if senses else ())
        is_explained = not found and filters["entailment"] and lacks_labels(lang)
        if not is_explained and (words or style == "table" and phrase.strip()):
            if sentence is None and (held := _held_back(database, phrase, lang, len(found), filters)):
                note(held)
            elif not found:
                note(_miss(database, phrase, filters))
        if sentence is not None and found and all(one.judged and one.judged.verdict != "supported" for one in found):
            note(f"no paraphrase of {phrase!r} is likely to be right in that sentence")
        sys.stdout.flush()
        if words and not found:
            sys.exit(1)


class _Finder:
    """Answers each phrase from the list or from the validator, which is made only when it is needed."""

    def __init__(
        self,
        database: Database,
        filters: dict[str, Any],
        context: str | None,
        at: int | None,
        validate: bool,
        device: str,
        model: str | None,
    ) -> None:
        self._database = database
        self._filters = filters
        self._context, self._at = context, at
        self._validates = validate
        self._validator = functools.cache(lambda: ppdb.Validator(database, device=device, model=model))
        self._asks_for_model = validate or context is not None
        if self._asks_for_model:
            self._validator()
        self._lacks_model = False
        self._warn_once = functools.cache(lambda message: note(f"warning: {message}"))

    def find(self, phrase: str, own_context: str) -> tuple[list[Answer], str | None]:
        """The answers, and the sentence that they were ranked for."""
        if not phrase.strip():
            return [], None
        if own_context and not self._asks_for_model:
            return self._in_second_column(phrase, own_context)
        if own_context:
            return self._ranked(phrase, own_context), own_context
        if self._context is not None:
            return self._ranked(phrase, self._context, self._at), self._context
        return self._listed(phrase), None

    def _in_second_column(self, phrase: str, column: str) -> tuple[list[Answer], str | None]:
        """No option asked for a model, so a column that can't serve as a context never costs the line its answer."""
        text, wanted = fold_without_spaces(column), fold_without_spaces(phrase)
        if wanted in text and wanted != text and not self._lacks_model:
            try:
                extras.require("neural", "a context")
                check_context(self._database, phrase, column, self._filters["lang"])
                return self._ranked(phrase, column), column
            except ResourceError as error:
                self._lacks_model = True
                note(f"warning: the second column is ignored, since {error}")
            except InputError:
                pass
        if not self._lacks_model:
            self._warn_once("a second column is ignored unless it is a sentence that holds its line's phrase")
        return self._listed(phrase), None

    def _ranked(self, phrase: str, sentence: str, at: int | None = None) -> list[Answer]:
        details = {clean(item.text): item for item in _long_list(self._database, phrase, self._filters)}
        ranked = self._validator().rank(phrase, sentence, at=at, **self._filters)
        return [
            Answer(_unlisted(one.paraphrase) if one.is_proposed else details[one.paraphrase], one) for one in ranked
        ]

    def _listed(self, phrase: str) -> list[Answer]:
        found = self._database.details(phrase, **self._filters)
        if not self._validates:
            return list(map(Answer, found))
        pairs = [(phrase, item.text) for item in found]
        return list(map(Answer, found, self._validator().validate_many(pairs, lang=self._filters["lang"])))


def _senses(database: Database, phrase: str, lang: str, found: list[Answer]) -> list[Sense]:
    stores = stores_of(database)
    return named_senses(stores, stores.find(phrase, lang), [one.item for one in found])


def _unlisted(text: str) -> Detail:
    return Detail(
        text, 0.0, (), (), "", statistical=0.0, neural=0.0, dictionary=0.0, pivots=(), counts=(0, 0, 0), sense=0
    )


def _long_list(database: Database, phrase: str, filters: dict[str, Any]) -> list[Detail]:
    loosened: dict[str, Any] = {**filters, "k": None, "min_score": 0}
    return database.details(phrase, **loosened)


def _argument(words: tuple[str, ...]) -> str:
    phrase = checked_argument(" ".join(words))
    if not phrase.strip():
        raise InputError('the phrase is empty; give one, as in: ppdb query "creepy"')
    return phrase


def _phrases(encoding: str | None) -> Iterator[list[str]]:
    if sys.stdin and sys.stdin.isatty():
        note("type one phrase a line; Ctrl-D ends")
    return ([*line.split("\t", 2), ""][:2] for line in read_lines(STDIN, encoding))


def _quoted(phrase: str) -> str:
    return repr(phrase if len(phrase) <= 60 else phrase[:60] + "...")


def _held_back(database: Database, phrase: str, lang: str, shown: int, filters: dict[str, Any]) -> str | None:
    """What to say if the database's cut made the list shorter than was asked."""
    wants_long_list = filters["min_score"] is not None or filters["entailment"]
    if wants_long_list or shown == filters["k"] or not stores_of(database).has_probabilities(lang):
        return None
    loosened: dict[str, Any] = {**filters, "k": None, "min_score": 0}
    count = len(database.paraphrases(phrase, **loosened)) - shown
    if not count:
        return None
    remedy = f"--min-score 0 shows {'it' if count == 1 else 'them'}"
    if shown:
        return f"held back {count} more, less likely to be good; {remedy}"
    return f"no paraphrase of {_quoted(phrase)} is likely to be good; held back {count}, and {remedy}"


def _lacks_labels(database: Database, lang: str) -> bool:
    """Say so, if the file that answers for the language has no entailment labels."""
    message = missing_labels(stores_of(database), lang)
    if message:
        note(message)
    return message is not None


def _miss(database: Database, phrase: str, filters: dict[str, Any]) -> str:
    shown, lang = _quoted(phrase), filters["lang"]
    if filters["simpler"] and database.paraphrases(phrase, 1, lang, min_score=filters["min_score"]):
        return f"no paraphrase of {shown} is simpler than it; leave out --simpler to see them all"
    if database.paraphrases(phrase, 1, lang, min_score=0, all_registers=True):
        return f"no paraphrase of {shown} passes the filters; loosen them, or add --all-registers"
    near = database.suggest(phrase, lang=lang)
    return f"no paraphrases for {shown}" + (f"; near entries: {', '.join(near)}" if near else "")
