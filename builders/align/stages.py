"""Which aligners a corpus goes through, and in what order."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ppdb.builders.align.budget import Budget
from ppdb.builders.align.listed import listed_pairs
from ppdb.builders.align.lone_links import lone_links
from ppdb.builders.align.statistical import align_statistically, fusion_for
from ppdb.builders.corpus.bitext import Bitext
from ppdb.builders.corpus.pairs import LanguagePair
from ppdb.builders.corpus.reading import Text
from ppdb.builders.pivot import edges
from ppdb.builders.runtime.ragged import read_table
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.records import EncoderSettings


class Links(NamedTuple):
    """Where one aligner's links are, and the origin of the edges that are made from them."""

    stage: Stage
    column: str
    origin: int


class Alignment(NamedTuple):
    """One language pair's text, aligned."""

    languages: LanguagePair
    bitext: Bitext
    by_aligner: list[Links]
    # The stage whose links the examples show.
    best: Stage
    # The encoder's own stage, if it ran.
    neural: Stage | None


def align_corpus(
    space: Workspace,
    text: Text,
    follows_paper: bool,
    encoder: EncoderSettings | None,
    budget: Budget,
    dictionaries: Sequence[Stage] = (),
) -> Alignment:
    """The paper runs IBM model 2 and the encoder apart. We run an HMM, and again with the encoder as its prior."""
    languages, bitext = text.parallel.languages, text.bitext
    name = "-".join(languages)
    listed = listed_pairs(space, languages, bitext, dictionaries)

    def first_links(aligner: str) -> Stage:
        """The user's own links stand in for the statistical ones."""
        return (
            bitext.stage if text.parallel.linked else align_statistically(space, name, bitext, aligner, listed=listed)
        )

    first = first_links("ibm2" if follows_paper else "hmm")
    if not encoder:
        return Alignment(languages, bitext, [Links(first, "links", edges.STATISTICAL)], first, None)

    # Every method orders the pairs by the HMM's links, so that one can reuse what the encoder did for another.
    lone = lone_links(space, languages, bitext, first_links("hmm"), listed)
    neural = _align_neurally(space, name, bitext, encoder, budget, lone)
    if follows_paper:
        by_aligner = [Links(first, "links", edges.STATISTICAL), Links(neural, "pmi", edges.NEURAL)]
        return Alignment(languages, bitext, by_aligner, first, neural)

    fused = align_statistically(space, name, bitext, "fused", neural=neural, listed=listed)
    statistical = first if text.parallel.linked else fused
    own = _pmi_or_fused(space, name, neural, fused) if fusion_for(neural).counts_own_links else fused
    by_aligner = [Links(statistical, "links", edges.STATISTICAL), Links(own, "links", edges.NEURAL)]
    return Alignment(languages, bitext, by_aligner, fused, neural)


def _align_neurally(
    space: Workspace, name: str, bitext: Bitext, encoder: EncoderSettings, budget: Budget, lone: Stage
) -> Stage:
    from ppdb.builders.align.neural import align_neurally
    from ppdb.neural.encoder import forget_encoder

    with space.model_turn:
        try:
            return align_neurally(space, name, bitext, encoder, budget, lone=lone)
        finally:
            forget_encoder()


def _pmi_or_fused(space: Workspace, name: str, neural: Stage, fused: Stage) -> Stage:
    """PMI-Align's links for the pairs that the encoder saw, and the fused ones for the rest."""

    def work(folder: Path) -> None:
        space.fill("pmi", _pmi_or_fused_shard, folder, list(zip(neural.shards(), fused.shards())), threads=True)

    return space.stage(f"pmi {name}", (neural.id, fused.id), work)


def _pmi_or_fused_shard(output: Path, neural: Path, fused: Path) -> None:
    links = read_table(fused)["links"]
    pmi = read_table(neural, ["pmi"])["pmi"].cast(links.type)
    pq.write_table(pa.table({"links": pc.coalesce(pmi, links)}), output)
