"""`ppdb sapphire`."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import click

import ppdb
from ppdb.choices import PRESETS, WORD_LINKS
from ppdb.cli import options
from ppdb.cli.items import answer_lines
from ppdb.cli.output import write_json, write_table
from ppdb.cli.paths import INPUT
from ppdb.drawing import Figure, write_page
from ppdb.errors import InputError
from ppdb.io.links import format_links
from ppdb.records import PhraseAlignment
from ppdb.text import split_tokens

if TYPE_CHECKING:
    from ppdb.query.sapphire.aligner import Sapphire

_CHUNK_MARK = "|"
_SETTINGS: list[Callable[[Any], Any]] = [
    click.option("--preset", type=click.Choice(PRESETS), default="best", show_default=True),
    click.option(
        "--vectors",
        type=INPUT,
        metavar="FILE",
        help="Static vectors as fastText or word2vec text, in place of --model.",
    ),
    click.option(
        "--db", type=INPUT, metavar="FILE", help="A database whose paraphrases are evidence for links. Default: none."
    ),
    click.option("--links", type=click.Choice(WORD_LINKS), help="How words are linked. Default: hungarian."),
    click.option("--lambda", "link_threshold", type=float, help="A link's least cosine (paper) or probability (best)."),
    click.option("--delta", "phrase_threshold", type=float, help="The least score of a phrase pair."),
    click.option("--alpha", "length_bias", type=float, help="The bias towards longer phrases."),
]


def aligner_options(command: options.Command) -> options.Command:
    """The arguments of `make_aligner`."""
    command = options.encoder(command)
    for option in reversed(_SETTINGS):
        command = option(command)
    return command


def make_aligner(db: str | None, **settings: Any) -> "Sapphire":
    """Unlike the other commands, these never open the default database, which would change their results unasked."""
    return ppdb.Sapphire(db=None if db is None else ppdb.open(db), **settings)


@click.command("sapphire")
@click.argument("sentences", nargs=-1, metavar="[A B]")
@click.option("--tokenized", is_flag=True, help="The sentences are already split on spaces.")
@click.option("--chunked", is_flag=True, help="They are tokenised, with a | token between chunks that stay whole.")
@options.lang
@options.output_format("table", "links", "jsonl")
@options.html
@options.encoding
@aligner_options
def sapphire_command(
    sentences: tuple[str, ...],
    tokenized: bool,
    chunked: bool,
    lang: str | None,
    style: str,
    html: str | None,
    encoding: str | None,
    **settings: Any,
) -> None:
    """Align the phrases of two sentences in one language.

    Given no sentences, read a pair a line from standard input, separated by a tab.
    """
    aligner = make_aligner(**settings)
    figures = []

    def answer(rows: list[list[str]]) -> Iterator[PhraseAlignment]:
        if any(len(row) != 2 for row in rows):
            raise InputError("there are not two sentences; give two, each in quotes or with a tab between them")
        if chunked:
            return (_align_chunks(aligner, row, lang) for row in rows)
        if tokenized:
            return aligner.align_many(((split_tokens(a), split_tokens(b)) for a, b in rows), lang=lang)
        return aligner.align_many(((a, b) for a, b in rows), lang=lang)

    for number, found in enumerate(answer_lines(sentences, encoding, answer), 1):
        found = found or PhraseAlignment([], [], [], [])
        if style == "table" and number > 1:
            print()
        _write(found, style)
        if html:
            figures.append(Figure(f"pair {number}", found.a, found.b, [(pair.a, pair.b) for pair in found.pairs]))
    if html:
        write_page(html, "Phrase alignments", figures)


def _align_chunks(aligner: "Sapphire", row: list[str], lang: str | None) -> PhraseAlignment:
    a, a_starts = _read_chunks(row[0])
    b, b_starts = _read_chunks(row[1])
    return aligner.align(a, b, lang=lang, chunks=(a_starts, b_starts))


def _read_chunks(sentence: str) -> tuple[list[str], list[int]]:
    """The words, and the position of the word after each mark."""
    words: list[str] = []
    starts = []
    for token in split_tokens(sentence):
        if token == _CHUNK_MARK:
            starts.append(len(words))
        else:
            words.append(token)
    return words, starts


def _write(found: PhraseAlignment, style: str) -> None:
    if style == "links":
        print(format_links(found.links))
    elif style == "jsonl":
        write_json({**found._asdict(), "pairs": [pair._asdict() for pair in found.pairs]})
    else:
        write_table(list(_table_rows(found)))


def _table_rows(found: PhraseAlignment) -> Iterator[tuple[str, str, str]]:
    """The phrase pairs, then each sentence's unaligned words."""
    for pair in found.pairs:
        yield " ".join(found.a[slice(*pair.a)]), " ".join(found.b[slice(*pair.b)]), f"{pair.score:.2f}"
    only_in_a = _unaligned(found.a, {i for i, _ in found.links})
    if only_in_a:
        yield only_in_a, "-", ""
    only_in_b = _unaligned(found.b, {j for _, j in found.links})
    if only_in_b:
        yield "-", only_in_b, ""


def _unaligned(words: list[str], linked: set[int]) -> str:
    return " ".join(word for n, word in enumerate(words) if n not in linked)
