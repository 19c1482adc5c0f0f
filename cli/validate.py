"""`ppdb validate` and `ppdb explain`."""

import sys
from collections.abc import Iterator

import click

import ppdb
from ppdb.cli import options
from ppdb.cli.items import answer_lines, checked_argument
from ppdb.cli.output import labels, note, write_json, write_table, write_tsv
from ppdb.drawing import Figure, write_page
from ppdb.lang import language
from ppdb.query.lookup.database import stores_of
from ppdb.query.validate.examples import correction_of
from ppdb.query.validate.requests import check_request
from ppdb.records import Example, Explanation, Validation
from ppdb.store.corrections import Correction

_SOURCES = {"translation": "same translation", "pivot": "same pivot", "substitution": "substitution"}


@click.command("validate")
@click.argument("pair", nargs=-1, metavar="[PHRASE PARAPHRASE]")
@options.context
@options.at
@options.lang
@options.output_format("table", "tsv", "jsonl")
@options.db
@options.masked_model
@options.device
@options.encoding
def validate_command(
    pair: tuple[str, ...],
    context: str | None,
    at: int | None,
    lang: str | None,
    style: str,
    db: str | None,
    model: str | None,
    device: str,
    encoding: str | None,
) -> None:
    """Judge whether PARAPHRASE can stand in for PHRASE, listed or not. Exit 1 unless it is supported.

    Given no pair, read one a line from standard input, separated by a tab; a third column is its context.
    """
    if len(pair) not in (0, 2):
        raise ppdb.InputError("there are not two phrases; give a phrase and a paraphrase, each in quotes")
    database = ppdb.open(db)
    if pair:
        check_request(database, list(map(checked_argument, pair)), context, lang, at)
    validator = ppdb.Validator(database, device=device, model=model)
    if lang:
        lang = stores_of(database).held(lang)

    def item(row: list[str]) -> list[object]:
        """--at is of --context, and not of a line's own."""
        if len(row) < 2:
            return [*row]
        return [*row[:3]] if row[2:] and row[2] else [*row[:2], context, at]

    def answer(rows: list[list[str]]) -> Iterator[Validation]:
        return validator.validate_many(map(item, rows), lang=lang)

    for found in answer_lines(pair, encoding, answer):
        if found is None:
            print("null" if style == "jsonl" else "")
        elif style == "jsonl":
            write_json({**found._asdict(), "examples": list(map(example_json, found.examples))})
        elif style == "tsv":
            write_tsv(*found[:4])
        else:
            write_table([(found.phrase, found.paraphrase, f"{found.score:.3f}", found.verdict, found.relation)])
            _write_examples(found.examples, lang or database.language_of(found.phrase))
        if pair and found and found.verdict != "supported":
            sys.stdout.flush()
            sys.exit(1)


def example_json(example: Example) -> dict[str, object]:
    return {**example._asdict(), "pairs": [pair._asdict() for pair in example.pairs]}


@click.command("explain")
@click.argument("phrase")
@click.argument("paraphrase")
@options.lang
@options.output_format("table", "jsonl")
@options.html
@options.db
def explain_command(
    phrase: str, paraphrase: str, lang: str | None, style: str, html: str | None, db: str | None
) -> None:
    """Show why PARAPHRASE is listed for PHRASE. Exit 1 if it isn't."""
    database = ppdb.open(db)
    found = ppdb.explain(database, checked_argument(phrase), checked_argument(paraphrase), lang)
    correction = correction_of(database, found)
    facts = _facts(found, correction)
    if style == "jsonl":
        detail = found.detail and found.detail._asdict()
        record = {**found._asdict(), "detail": detail, "examples": list(map(example_json, found.examples))}
        write_json(record | {"correction": correction.fields()} if correction else record)
    elif found.detail:
        write_table(facts)
        _write_examples(found.examples, found.lang)
        if found.examples and database.info(found.lang)["format"] < 3:
            note("this database is from an older ppdb, and lacks the sentences' translations; rebuild it to see them")
    if html:
        write_page(html, f"{found.phrase} → {found.paraphrase}", map(_figure, found.examples), facts)
    if not found.detail:
        why = f": it is {correction.reason}" if correction else "; ppdb validate judges any pair"
        note(f"{found.paraphrase!r} is not listed for {found.phrase!r}{why}")
        sys.exit(1)


def _facts(found: Explanation, correction: Correction | None) -> list[tuple[str, str]]:
    corrected = [("correction", correction.reason)] if correction else []
    if not (detail := found.detail):
        return [("rank", "not listed"), *corrected]
    facts = [
        ("rank", f"{found.rank}, with a score of {detail.score:.3g}"),
        *corrected,
        ("tags", labels(detail)),
    ]
    facts.append(("pivots", ", ".join(detail.pivots)))
    for name, count in zip(("statistical", "neural", "dictionary"), detail.counts):
        support = "shared translations" if name == "dictionary" else "times with the same pivot"
        facts.append((name, f"p = {getattr(detail, name):.3g}; {support}: {count:,}"))
    return [fact for fact in facts if fact[1]]


def _caption(example: Example) -> str:
    source = _SOURCES[example.kind]
    return f"{source} ({example.pivot})" if example.pivot else source


def _figure(example: Example) -> Figure:
    from difflib import SequenceMatcher

    runs = SequenceMatcher(None, example.a, example.b, autojunk=False).get_matching_blocks()[:-1]
    same = [((i, i + size), (j, j + size)) for i, j, size in runs]
    caption = " = ".join([_caption(example), *example.translations])
    return Figure(caption, example.a, example.b, same, (example.a_span, example.b_span))


def _write_examples(examples: list[Example], lang: str) -> None:
    if not examples:
        print("  the database has no example sentence for either phrase")
    for example in examples:
        write_table([(f"  {_caption(example)}:",)])
        sentences = _marked(example.a, example.a_span, lang), _marked(example.b, example.b_span, lang)
        write_table([(f"    {sentence}",) for sentence in sentences])
        write_table([(f"    = {translation}",) for translation in example.translations])


def _marked(words: list[str], span: tuple[int, int], lang: str) -> str:
    """The sentence, with the span in brackets."""
    tokens = language(lang).spaced(words)
    start, end = span
    before, inside, after = "".join(tokens[:start]), "".join(tokens[start:end]), "".join(tokens[end:])
    space = " " if inside.startswith(" ") else ""
    return f"{before}{space}[{inside.strip()}]{after}"
