"""Options that several commands share."""

import functools
from collections.abc import Callable
from typing import Any

import click

from ppdb.choices import PRECISIONS
from ppdb.cli.items import checked_argument
from ppdb.cli.paths import INPUT, OUTPUT
from ppdb.errors import InputError
from ppdb.records import EncoderSettings
from ppdb.tags import ENTAILMENTS

Command = Callable[..., None]


def check_k(context: click.Context, parameter: click.Parameter, k: int | None) -> int | None:
    if k is not None and not 1 <= k < 1 << 63:
        raise InputError("-k is out of range; give a whole number from 1 to 2^63 - 1")
    return k


def _check_context(context: click.Context, parameter: click.Parameter, sentence: str | None) -> str | None:
    return None if sentence is None else checked_argument(sentence)


db = click.option("--db", type=INPUT, metavar="FILE", help="The database. Default: $PPDB_PATH, else your data folder.")
lang = click.option("--lang", metavar="CODE", help="The phrases' language. Default: detected.")
k = click.option("-k", type=int, callback=check_k, default=10, show_default=True, help="Paraphrases for each phrase.")
min_score = click.option("--min-score", type=click.FloatRange(0, 1), default=0.0, help="Leave out lower scores.")
encoding = click.option(
    "--encoding", metavar="NAME", help="The input's encoding. Default: UTF-8, or UTF-16 with a BOM."
)
device = click.option("--device", default="auto", show_default=True, help="auto, cpu, cuda, cuda:1 or mps.")
context = click.option(
    "--context",
    metavar="SENTENCE",
    callback=_check_context,
    help="Judge for this sentence, which holds the phrase.",
)
at = click.option(
    "--at", type=int, metavar="N", help="The use of the phrase that starts at this character of --context, from 0."
)
masked_model = click.option(
    "--model",
    type=INPUT,
    metavar="NAME",
    help="The masked language model's Hugging Face name or folder. Default: the language's.",
)
html = click.option("--html", type=OUTPUT, metavar="FILE", help="Also draw the alignments on a web page.")
simpler = click.option("--simpler", is_flag=True, help="Only wording that is more frequent than the phrase.")
all_registers = click.option(
    "--all-registers", is_flag=True, help="Include archaic, vulgar and derogatory paraphrases."
)
entailment = click.option(
    "--entailment", type=click.Choice(list(ENTAILMENTS)), multiple=True, help="Only this PPDB 2.0 label; repeatable."
)
force = click.option("--force", is_flag=True, help="Replace a database that was built from other inputs.")
workers = click.option("--workers", type=click.IntRange(1), help="Cores to use. Default: all.")


def output_format(*names: str) -> Callable[[Command], Command]:
    return click.option("--format", "style", type=click.Choice(names), default=names[0], show_default=True)


def neural_pairs(default: str) -> Callable[[Command], Command]:
    def convert(context: click.Context, parameter: click.Parameter, value: str | None) -> int | str | None:
        if value is None or value == "all":
            return value
        if not value.isdecimal():
            raise click.BadParameter("give a number or 'all'")
        return int(value)

    explanation = f"How many sentence pairs the encoder sees. Default: {default}."
    return click.option("--neural-pairs", metavar="N|all", callback=convert, help=explanation)


def encoder(command: Command) -> Command:
    """Four options, which reach the command as one `encoder`."""

    @click.option(
        "--model",
        type=INPUT,
        metavar="NAME",
        default="auto",
        help="labse, mbert, minilm, xlmr, a Hugging Face name or a folder. Default: mbert; in a best build, labse, or "
        "minilm for the starter on a CPU.",
    )
    @click.option(
        "--layer",
        type=click.IntRange(1),
        help="The encoder's layer. Default: 6 of labse or minilm, else two thirds up.",
    )
    @device
    @click.option("--precision", type=click.Choice(PRECISIONS), default="auto", show_default=True)
    @functools.wraps(command)
    def gathered(**options: Any) -> None:
        settings = EncoderSettings(*(options.pop(name) for name in EncoderSettings._fields))
        command(encoder=settings, **options)

    return gathered
