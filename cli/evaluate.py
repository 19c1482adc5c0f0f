"""`ppdb eval`."""

import warnings
from typing import Any

import click

import ppdb
from ppdb.choices import ROWS
from ppdb.cli import options
from ppdb.cli.output import note, write_json, write_table, write_tsv
from ppdb.cli.paths import INPUT
from ppdb.cli.sapphire import aligner_options, make_aligner
from ppdb.query.evaluate import Evaluation

_format = options.output_format("table", "tsv", "jsonl")


@click.group("eval")
def eval_command() -> None:
    """Score paraphrases, word links or phrase alignments against a gold file."""


@eval_command.command("paraphrases")
@click.argument("gold", type=INPUT)
@options.k
@options.lang
@options.min_score
@click.option("--rows", type=click.Choice(ROWS), default="all", show_default=True, help="Which lines of GOLD.")
@_format
@options.db
@options.encoding
def paraphrases_command(db: str | None, style: str, **settings: Any) -> None:
    """MRR, precision, recall and F1 of the top k.

    Each line of GOLD has a phrase and its accepted paraphrases, separated by tabs. Lines with the same phrase are
    merged.
    """
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        result = ppdb.evaluate_paraphrases(ppdb.open(db), **settings)
    for warning in caught:
        note(f"warning: {warning.message}")
    _write(result, style)


@eval_command.command("links")
@click.argument("predicted", type=INPUT)
@click.argument("gold", type=INPUT)
@_format
@options.encoding
def links_command(style: str, **settings: Any) -> None:
    """AER, precision, recall and F1 of word links.

    In GOLD, 1-2 is a sure link, and 1?2 or 1p2 a possible one. PREDICTED may be - for standard input.
    """
    _write(ppdb.evaluate_links(**settings), style)


@eval_command.command("sapphire")
@click.argument("gold", type=INPUT, nargs=-1, required=True)
@click.option(
    "--tune-on", type=INPUT, multiple=True, metavar="FILE", help="Run the grid search on this gold file; repeatable."
)
@_format
@options.encoding
@aligner_options
def sapphire_command(
    gold: tuple[str, ...], tune_on: tuple[str, ...], style: str, encoding: str | None, **settings: Any
) -> None:
    """Precision, recall and F1 of SAPPHIRE's phrase alignments, counted in word pairs.

    GOLD is a TSV of two tokenised sentences and their links, a MultiMWA file, or MSR RTE's three files.
    """
    _write(ppdb.evaluate_sapphire(make_aligner(**settings), gold, tune_on=tune_on, encoding=encoding), style)


def _write(result: Evaluation, style: str) -> None:
    if style == "jsonl":
        measures = {name: measure._asdict() for name, measure in result.measures.items()}
        write_json({**measures, "rows": result.rows, "signature": result.signature})
    elif style == "tsv":
        for name, measure in result.measures.items():
            write_tsv(name, *measure)
        write_tsv("signature", result.signature)
    else:
        rows = [(name, f"{m.value:.4f}  (95%: {m.low:.4f} to {m.high:.4f})") for name, m in result.measures.items()]
        write_table([*rows, ("rows", str(result.rows)), ("signature", result.signature)])
