"""`ppdb substitute`."""

import sys
from collections.abc import Iterator
from typing import Any

import click

import ppdb
from ppdb.cli import options
from ppdb.cli.items import answer_lines
from ppdb.cli.output import note, write_json, write_table, write_tsv
from ppdb.cli.paths import OUTPUT
from ppdb.query.context.page import write_substitutions
from ppdb.records import Substitution


@click.command("substitute")
@click.argument("words", nargs=-1, metavar="[SENTENCE]")
@click.option("-k", type=int, callback=options.check_k, default=5, show_default=True, help="Substitutes for each span.")
@options.lang
@click.option(
    "--min-score",
    type=click.FloatRange(0, 1),
    default=0.6,
    show_default=True,
    help="Leave out lower scores.",
)
@options.simpler
@options.all_registers
@options.output_format("table", "tsv", "jsonl")
@click.option(
    "--html", type=OUTPUT, metavar="FILE", help="Also draw the sentences and their substitutes on a web page."
)
@options.db
@options.masked_model
@options.device
@options.encoding
def substitute_command(
    words: tuple[str, ...],
    style: str,
    html: str | None,
    db: str | None,
    model: str | None,
    device: str,
    encoding: str | None,
    **filters: Any,
) -> None:
    """Show each span of a sentence that can be replaced, with its substitutes. Exit 1 if there is none.

    A * marks a word that the model proposed and the database doesn't list.

    Given no sentence, read one a line from standard input; finding none is then no failure.
    """
    if words and not "".join(words).strip():
        raise ppdb.InputError('the sentence is empty; give one, as in: ppdb substitute "The house was creepy."')
    database = ppdb.open(db)
    if filters["lang"]:
        database.info(filters["lang"])
    substituter = ppdb.Substituter(database, device=device, model=model)

    def answer(rows: list[list[str]]) -> Iterator[tuple[str, list[Substitution]]]:
        sentences = ["\t".join(row) for row in rows]
        return zip(sentences, substituter.substitute_many(sentences, **filters))

    drawn = []
    for number, found in enumerate(answer_lines([" ".join(words)] if words else [], encoding, answer), 1):
        sentence, spans = found or ("", [])
        _write(number, sentence, spans, style, titled=not words)
        if html and sentence.strip():
            drawn.append((sentence, spans))
        if words and not spans:
            note("no span has a substitute that is sure enough; try a lower --min-score")
    if html:
        write_substitutions(html, drawn)
    if words and not spans:
        sys.exit(1)


def _write(number: int, sentence: str, spans: list[Substitution], style: str, titled: bool) -> None:
    if style == "jsonl":
        fields = [{**span._asdict(), "substitutes": [one._asdict() for one in span.substitutes]} for span in spans]
        write_json({"sentence": sentence, "spans": fields})
    elif style == "tsv":
        for span in spans:
            for text, score in span.substitutes:
                write_tsv(number, span.start, span.end, span.text, text, score)
    else:
        if titled:
            write_table([(sentence,)])
        indent = "  " if titled else ""
        write_table([(indent + span.text, ", ".join(_shown(span))) for span in spans])


def _shown(span: Substitution) -> Iterator[str]:
    for (text, score), is_proposed in zip(span.substitutes, span.is_proposed):
        yield f"{text}{'*' * is_proposed} {score:.2f}"
