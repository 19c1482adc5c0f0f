"""`ppdb align` and `ppdb phrases`."""

from typing import Any

import click

from ppdb import extras
from ppdb.choices import ALIGNERS, MATCHINGS, SYMMETRIZATIONS
from ppdb.cli import options
from ppdb.cli.output import write_json
from ppdb.cli.paths import INPUT
from ppdb.drawing import Figure, write_page


@click.command("align")
@click.argument("src", type=INPUT)
@click.argument("trg", type=INPUT)
@click.option("--aligner", type=click.Choice(ALIGNERS), default="hmm", show_default=True)
@click.option("--tokenized", is_flag=True, help="The text is already split on spaces.")
@click.option(
    "--train", type=INPUT, nargs=2, multiple=True, metavar="SRC TRG", help="More text for the statistical model."
)
@click.option("--languages", nargs=2, metavar="SRC TRG", help="Whose tokenisers to use. Default: detected.")
@click.option(
    "--symmetrize",
    type=click.Choice(SYMMETRIZATIONS),
    help="Default: grow-diag-final for the IBM models, posterior for hmm and fused.",
)
@click.option("--matching", type=click.Choice(MATCHINGS), default="argmax", show_default=True, help="For simalign.")
@options.neural_pairs("all")
@options.output_format("links", "jsonl")
@options.html
@options.workers
@options.encoding
@options.encoder
def align_command(src: str, trg: str, style: str, neural_pairs: Any, html: str | None, **settings: Any) -> None:
    """Print the word links of each line of SRC and TRG, as 0-0 1-2 ...

    Positions count tokens from 0; --format jsonl prints the tokens too.
    """
    extras.require("build", "aligning")
    from ppdb.builders.align.files import Options, aligned_shards

    if neural_pairs == "all":
        neural_pairs = None
    pairs: list[Any] = []
    for shard in aligned_shards(src, trg, Options(**settings, neural_pairs=neural_pairs, progress=True)):
        if html:
            pairs.extend(shard.alignments())
        if style == "jsonl":
            for pair in shard.alignments():
                write_json(pair._asdict())
        else:
            print("\n".join(shard.lines()))
    if html:
        figures = (
            Figure(f"line {number}", pair.src, pair.trg, [((i, i + 1), (j, j + 1)) for i, j in pair.links])
            for number, pair in enumerate(pairs, 1)
        )
        write_page(html, "Word alignments", figures)


@click.command("phrases")
@click.argument("src", type=INPUT)
@click.argument("trg", type=INPUT)
@click.argument("links", type=INPUT)
@options.encoding
def phrases_command(src: str, trg: str, links: str, encoding: str | None) -> None:
    """Print the Moses phrase table of tokenised text and its word links."""
    extras.require("build", "extracting phrases")
    from ppdb.builders.phrases.moses import table_batches

    for lines in table_batches(src, trg, links, encoding):
        print("\n".join(lines))
