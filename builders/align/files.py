"""Aligning two files line by line."""

import tempfile
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ppdb import extras
from ppdb.builders.align.budget import Budget
from ppdb.builders.align.statistical import align_statistically
from ppdb.builders.corpus import bitext as bitexts
from ppdb.builders.corpus.bitext import SIDES
from ppdb.builders.corpus.formats.readers import SAMPLE_LINES
from ppdb.builders.runtime.ragged import Ragged, read_ragged, read_table, starts_of
from ppdb.builders.runtime.workspace import Stage, Workspace, shards_in
from ppdb.choices import ALIGNERS, MATCHINGS, SYMMETRIZATIONS, check_choice, check_count
from ppdb.errors import InputError
from ppdb.io.files import StrPath
from ppdb.io.lines import read_in_step
from ppdb.lang import language
from ppdb.lang.identify import guess_language
from ppdb.lang.ja.endings import link_endings
from ppdb.lang.records import Tokens
from ppdb.public import public
from ppdb.records import EncoderSettings, Link
from ppdb.text import language_code

# Time and memory grow with the square of the length, so a longer pair is aligned in pieces along the diagonal.
_PIECE_WORDS = 500
_ONLY_NEURAL = ("pmi", "simalign")
_NEURAL = (*_ONLY_NEURAL, "fused")


@public
class Alignment(NamedTuple):
    """A sentence pair's tokens, and the links between their positions."""

    src: list[str]
    trg: list[str]
    links: list[Link]


def align(
    src: StrPath,
    trg: StrPath,
    aligner: str = "hmm",
    *,
    tokenized: bool = False,
    train: Sequence[tuple[StrPath, StrPath]] = (),
    languages: tuple[str, str] | None = None,
    symmetrize: str | None = None,
    matching: str = "argmax",
    neural_pairs: int | None = None,
    encoder: EncoderSettings | None = None,
    encoding: str | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> list[Alignment]:
    """Link the words of each line of one file to those of the same line of another.

    Args:
        src: A file with a sentence on each line.
        trg: Their translations.
        aligner: "ibm1", "ibm2" or "hmm"; or "simalign", "pmi" or "fused", which need the neural extra.
        tokenized: The text is already split on spaces.
        train: More pairs of files, which only the statistical model learns from.
        languages: Whose tokenisers raw text gets. By default they are guessed.
        symmetrize: How the two directions are combined: "posterior" (the HMM's default), "intersection",
            "grow-diag-final" (the IBM models') or "grow-diag-final-and".
        matching: SimAlign's "argmax", "itermax" or "match".
        neural_pairs: The most pairs that "fused" shows to the encoder. The default is all.
        encoder: Which model to use, and on which device.
        encoding: The files' encoding, if it is neither UTF-8 nor UTF-16 with a BOM.
        workers: How many cores to use. The default is all.
        progress: Show progress on standard error.

    >>> first = ppdb.align("corpus.ja", "corpus.en", workers=1)[0]
    >>> first.src, first.trg, first.links
    (['医者', 'は', ...], ['The', 'doctor', ...], [...(0, 1), ...])
    """
    options = Options(
        aligner=aligner,
        tokenized=tokenized,
        train=train,
        languages=languages,
        symmetrize=symmetrize,
        matching=matching,
        neural_pairs=neural_pairs,
        encoder=encoder,
        encoding=encoding,
        workers=workers,
        progress=progress,
    )
    return [alignment for shard in aligned_shards(src, trg, options) for alignment in shard.alignments()]


class Options(NamedTuple):
    """The arguments of `align`, after its two files."""

    aligner: str = "hmm"
    tokenized: bool = False
    train: Sequence[tuple[StrPath, StrPath]] = ()
    languages: tuple[str, str] | None = None
    symmetrize: str | None = None
    matching: str = "argmax"
    neural_pairs: int | None = None
    encoder: EncoderSettings | None = None
    encoding: str | None = None
    workers: int | None = None
    progress: bool = False


class Text(NamedTuple):
    """The text to align, which fills the first `wanted` shards, and after it the text that is only trained on."""

    tokens: Stage
    bitext: bitexts.Bitext
    wanted: int


class AlignedShard(NamedTuple):
    """Some lines' lists of tokens, and their flat `i, j, i, j, ...` links."""

    src: pa.Array
    trg: pa.Array
    links: Ragged

    def alignments(self) -> Iterator[Alignment]:
        for src, trg, flat in zip(self.src.to_pylist(), self.trg.to_pylist(), self.links.arrow().to_pylist()):
            yield Alignment(src, trg, list(zip(flat[::2], flat[1::2])))

    def lines(self) -> list[str]:
        """As `0-0 1-2`."""
        src = pa.array(self.links.values[0::2]).cast(pa.string())
        trg = pa.array(self.links.values[1::2]).cast(pa.string())
        links = pa.LargeListArray.from_arrays(self.links.starts // 2, pc.binary_join_element_wise(src, trg, "-"))
        return pc.binary_join(links, " ").to_pylist()


def aligned_shards(src: StrPath, trg: StrPath, options: Options) -> Iterator[AlignedShard]:
    """`align` as a stream."""
    _check(options)
    if options.aligner in _NEURAL:
        from ppdb.neural.encoder import check_model, resolve

        encoder = resolve(options.encoder or EncoderSettings())
        check_model(encoder)
        options = options._replace(encoder=encoder)
    with tempfile.TemporaryDirectory(prefix="ppdb-") as scratch:
        space = Workspace(Path(scratch), options.workers, options.progress)
        text = read_text(space, src, trg, options)
        if text is None:
            return
        by_posterior = options.aligner in ("hmm", "fused") and options.symmetrize in (None, "posterior")
        yield from align_text(space, text, options, endings=by_posterior)


def read_text(space: Workspace, src: StrPath, trg: StrPath, options: Options) -> Text | None:
    """Tokenise and number the two files, and the text to train on. None if the files are empty."""
    bitexts.write_rows(space, space.root, read_in_step(src, trg, encoding=options.encoding))
    wanted = len(shards_in(space.root))
    if not wanted:
        return None
    if options.aligner not in _ONLY_NEURAL:
        more = (read_in_step(*files, encoding=options.encoding) for files in options.train)
        bitexts.write_rows(space, space.root, chain.from_iterable(more), wanted)
    tokens = _tokenize(space, shards_in(space.root), options.tokenized, options.languages)
    return Text(tokens, bitexts.number(space, "words", tokens), wanted)


def align_text(space: Workspace, text: Text, options: Options, endings: bool) -> Iterator[AlignedShard]:
    """Run the aligner, with an encoder whose settings are resolved. `endings` adds the links of `link_endings`."""
    neural = None
    if options.aligner in _NEURAL and options.encoder:
        from ppdb.builders.align.neural import align_neurally

        neural = align_neurally(
            space, "words", text.bitext, options.encoder, Budget(options.neural_pairs), options.matching, text.wanted
        )
    if neural and options.aligner in _ONLY_NEURAL:
        linked = neural
        column = options.aligner
    else:
        linked = align_statistically(
            space, "words", text.bitext, options.aligner, options.symmetrize, neural, text.wanted
        )
        column = "links"
    shards = zip(text.tokens.shards()[: text.wanted], linked.shards())
    calls = [(tokens, links, column, endings) for tokens, links in shards]
    yield from space.map("write", _join_pieces, calls, threads=True)


def _check(options: Options) -> None:
    aligner = options.aligner
    check_choice("aligner", aligner, ALIGNERS)
    check_choice("matching", options.matching, MATCHINGS)
    check_count("--neural-pairs", options.neural_pairs)
    if options.symmetrize:
        check_choice("symmetrisation", options.symmetrize, SYMMETRIZATIONS)
    if aligner in _ONLY_NEURAL and (options.symmetrize or options.neural_pairs is not None):
        raise InputError(f"--symmetrize and --neural-pairs don't apply to {aligner}; leave them out, or use fused")
    if aligner in _NEURAL:
        extras.require("neural", f"the {aligner} aligner", "use --aligner hmm")


def _tokenize(space: Workspace, shards: list[Path], tokenized: bool, languages: tuple[str, str] | None) -> Stage:
    codes = None
    if languages and not tokenized:
        codes = [language_code(name) for name in languages]
    elif not tokenized:
        sample = read_table(shards[0]).to_pydict()
        codes = [guess_language([text for text in sample[side] if text][:SAMPLE_LINES]) for side in SIDES]

    def work(folder: Path) -> None:
        space.fill("tokenise", _tokenize_shard, folder, [(shard, codes) for shard in shards], threads=tokenized)

    return space.stage("tokenise", None, work)


def _tokenize_shard(output: Path, shard: Path, languages: list[str] | None) -> None:
    """A row is a piece of the line whose number is in `line`."""
    table = read_table(shard)
    sides = []
    for n, side in enumerate(SIDES):
        if languages:
            sentences = (language(languages[n]).tokenize(text).words for text in table[side].to_pylist())
            sides.append(bitexts.token_lists([Tokens(words, [""] * len(words)) for words in sentences]))
        else:
            sides.append(bitexts.split_lists(table[side]))
    pq.write_table(_cut_into_pieces(sides), output)


def _cut_into_pieces(sides: list[pa.Array]) -> pa.Table:
    """Cut both sides of a line into the same number of even pieces, of at most `_PIECE_WORDS` tokens."""
    line_starts = [side.offsets.to_numpy().astype(np.int64) for side in sides]
    longer_lengths = np.diff(line_starts).max(0)
    piece_counts = np.maximum(1, np.ceil(longer_lengths / _PIECE_WORDS).astype(np.int64))
    # For each piece, its line and its place among that line's pieces.
    lines = np.repeat(np.arange(len(piece_counts)), piece_counts)
    places = np.arange(len(lines)) - starts_of(piece_counts)[lines]
    columns = {"line": lines}
    for name, side, starts in zip(SIDES, sides, line_starts):
        tokens_before = np.diff(starts)[lines] * places // piece_counts[lines]
        cuts = np.append(starts[lines] + tokens_before, starts[-1])
        columns[name] = pa.ListArray.from_arrays(pa.array(cuts, pa.int32()), side.values)
    return pa.table(columns)


def _join_pieces(tokens: Path, linked: Path, column: str, endings: bool) -> AlignedShard:
    """Put each line's pieces together again."""
    table = read_table(tokens)
    (links,) = read_ragged(linked, column)
    # The row of each line's first piece, and then the number of rows.
    first_pieces = np.flatnonzero(np.diff(table["line"].to_numpy(), prepend=-1, append=-1))
    # Of each side: all its tokens, where each line starts among them, and where each link ends among them.
    texts, line_starts, link_ends = [], [], []
    for n, side in enumerate(SIDES):
        pieces = table[side].combine_chunks()
        piece_starts = starts_of(pieces.value_lengths().to_numpy())
        # A token's first character only says how it is spaced.
        texts.append(pc.utf8_slice_codeunits(pieces.flatten(), 1))
        line_starts.append(piece_starts[first_pieces])
        link_ends.append(np.repeat(piece_starts[:-1], links.lengths // 2) + links.values[n::2])
    ends = np.stack(link_ends)
    if endings:
        ends = link_endings(texts, line_starts, ends)
    lines = np.searchsorted(line_starts[0], ends[0], "right") - 1
    flat = np.stack([ends[n] - line_starts[n][lines] for n in range(2)], 1).ravel()
    src, trg = map(pa.LargeListArray.from_arrays, line_starts, texts)
    link_counts = np.bincount(lines, minlength=len(src))
    return AlignedShard(src, trg, Ragged(flat, 2 * starts_of(link_counts)))
