"""`ppdb query` and `ppdb info`."""

import sys
from collections.abc import Iterator
from typing import Any

import click

import ppdb
from ppdb import catalog, tags
from ppdb.cli import options
from ppdb.cli.output import note, write_json, write_table, write_tsv
from ppdb.errors import InputError
from ppdb.query.database import Database
from ppdb.records import Detail


@click.command("query")
@click.argument("words", nargs=-1, metavar="[PHRASE]")
@options.k
@options.lang
@options.min_score
@click.option("--pos", type=click.Choice(list(tags.PARTS_OF_SPEECH)), help="Only this part of speech.")
@click.option("--all-registers", is_flag=True, help="Include archaic, vulgar and derogatory paraphrases.")
@options.output_format("table", "tsv", "jsonl")
@options.db
@options.encoding
def query_command(words: tuple[str, ...], style: str, db: str | None, encoding: str | None, **filters: Any) -> None:
    """Print a phrase's best paraphrases.

    Given no phrase, read one a line from standard input; a miss is then no failure.
    """
    database, named = ppdb.open(db), set[str]()
    several = db is None and not catalog.configured_path() and len(catalog.databases()) > 1
    for phrase in [_argument(words)] if words else _phrases(encoding):
        lang = filters["lang"] or database.language_of(phrase)
        found = database.details(phrase, **filters)
        if several and (path := database.info(lang)["path"]) not in named:
            named.add(path)
            note(f"using {path}")
        _write(phrase, lang, found, style, titled=not words)
        if not found and (words or style == "table" and phrase.strip()):
            note(_miss(database, phrase, filters["lang"]))
            if words:
                sys.exit(1)
        sys.stdout.flush()


def _argument(words: tuple[str, ...]) -> str:
    phrase = " ".join(words)
    if not phrase.strip():
        raise InputError('the phrase is empty; give one, as in: ppdb query "creepy"')
    if any("\ud800" <= char <= "\udfff" for char in phrase):
        raise InputError(
            "the phrase is not valid text in this locale; use a UTF-8 terminal, or pipe it in with --encoding"
        )
    return phrase


def _phrases(encoding: str | None) -> Iterator[str]:
    from ppdb.files import STDIN, read_lines

    if sys.stdin.isatty():
        note("type one phrase a line; Ctrl-D ends")
    return (line.partition("\t")[0] for line in read_lines(STDIN, encoding))


def _write(phrase: str, lang: str, found: list[Detail], style: str, titled: bool) -> None:
    if style == "jsonl":
        for item in found:
            fields = item._asdict()
            write_json({"phrase": phrase, "paraphrase": fields.pop("text"), **fields, "lang": lang})
    elif style == "tsv":
        for item in found:
            write_tsv(phrase, item.text, item.score)
    elif found:
        write_table(
            [
                [*[phrase] * titled, f"{rank:2}", item.text, _score(item.score), ", ".join(item.pos + item.register)]
                for rank, item in enumerate(found, 1)
            ]
        )


def _score(score: float) -> str:
    return f"{score:.3f}" if score >= 0.001 else f"{score:.0e}"


def _miss(database: Database, phrase: str, lang: str | None) -> str:
    shown = repr(phrase if len(phrase) <= 60 else phrase[:60] + "...")
    if database.paraphrases(phrase, 1, lang, all_registers=True):
        return f"no paraphrase of {shown} passes the filters; loosen --min-score or --pos, or add --all-registers"
    near = database.suggest(phrase, lang=lang)
    return f"no paraphrases for {shown}" + (f"; near entries: {', '.join(near)}" if near else "")


@click.command("info")
@options.db
@options.output_format("table", "jsonl")
def info_command(db: str | None, style: str) -> None:
    """Show what a database holds, how it was built, and whom to credit."""
    ppdb.open(db)
    for number, path in enumerate([db] if db or catalog.configured_path() else catalog.databases()):
        info = ppdb.open(path).info()
        if style == "jsonl":
            write_json(info)
        else:
            print(end="\n" * bool(number))
            write_table(list(_info_rows(info)))


def _info_rows(info: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield from ((name, str(info[name])) for name in ("path", "format", "signature"))
    for lang, size in info["languages"].items():
        yield lang, f"{size['phrases']:,} phrases, {size['pairs']:,} paraphrases"
    for corpus in info["corpora"]:
        kept = corpus["read"] - sum(corpus["dropped"].values())
        yield (
            "corpus",
            f"{'-'.join(corpus['languages'])}: {kept:,} pairs, {corpus['neural_pairs']:,} seen by the encoder",
        )
    for source in info["sources"]:
        terms = f"{source['credit']} ({source['licence']})" if source["credit"] else f"sha256 {source['sha256'][:16]}"
        yield "source", f"{source['name']}: {terms}"
