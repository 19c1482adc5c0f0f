"""Aligning two files line by line."""

import tempfile
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ppdb import extras
from ppdb.builders import bitext as bitexts
from ppdb.builders.align.endings import link_endings
from ppdb.builders.align.statistical import align_statistically
from ppdb.builders.ragged import read_ragged
from ppdb.builders.sources.corpus import SAMPLE_LINES
from ppdb.builders.sources.detect import guess_language
from ppdb.builders.workspace import Stage, Workspace
from ppdb.choices import ALIGNERS, MATCHINGS, SYMMETRIZATIONS, check_choice, check_count
from ppdb.errors import InputError
from ppdb.files import STDIN, StrPath, read_in_step
from ppdb.records import EncoderSettings, Link
from ppdb.text import language_code, split_tokens
from ppdb.tokenizers import tokenizer

# The HMM's time grows with the cube of the length, so a longer pair is aligned in pieces along the diagonal.
_PIECE_WORDS = 500

TokenPair = tuple[list[str], list[str]]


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
    """Align line n of `src` with line n of `trg`, for every n.

    `train` adds text for the statistical model only. `neural_pairs` (None: all) bounds the pairs that `fused`
    shows to the encoder. Raw text is tokenised for `languages`, which are guessed if not given.
    """
    _check(aligner, symmetrize, matching, neural_pairs, (src, trg))
    lines = list(read_in_step(src, trg, encoding=encoding))
    more = (
        []
        if aligner in ("pmi", "simalign")
        else [row for two in train for row in read_in_step(*two, encoding=encoding)]
    )
    with tempfile.TemporaryDirectory(prefix="ppdb-") as scratch:
        space = Workspace(Path(scratch), workers, progress)
        tokens = _tokenized(space, lines + more, tokenized, languages)
        pieces = [list(_pieces(pair)) for pair in tokens[: len(lines)]]
        wanted = [pair for parts in pieces for _, pair in parts]
        if not wanted:
            return [Alignment(*pair, []) for pair in tokens[: len(lines)]]
        extra = (pair for whole in tokens[len(lines) :] for _, pair in _pieces(whole))
        bitext = bitexts.from_tokens(space, chain(wanted, extra))
        stage, column = None, aligner
        if aligner in ("pmi", "simalign", "fused"):
            from ppdb.builders.align.neural import align_neurally
            from ppdb.encoder import resolve

            settings = resolve(encoder or EncoderSettings())
            stage = align_neurally(space, "words", bitext, settings, neural_pairs, matching, len(wanted))
        if aligner not in ("pmi", "simalign"):
            shards = -(-len(wanted) // bitexts.SHARD_PAIRS)
            stage, column = (align_statistically(space, "words", bitext, aligner, symmetrize, stage, shards), "links")
        assert stage is not None
        rows = link_rows(stage, column)
        links = [[(top + i, left + j) for (top, left), _ in parts for i, j in next(rows)] for parts in pieces]
    if aligner in ("hmm", "fused") and symmetrize in (None, "posterior"):
        links = [link_endings(*pair, found) for pair, found in zip(tokens, links)]
    return [Alignment(*pair, found) for pair, found in zip(tokens, links)]


def _check(
    aligner: str, symmetrize: str | None, matching: str, neural_pairs: int | None, paths: tuple[StrPath, StrPath]
) -> None:
    check_choice("aligner", aligner, ALIGNERS)
    check_choice("matching", matching, MATCHINGS)
    check_count("--neural-pairs", neural_pairs)
    if symmetrize:
        check_choice("symmetrisation", symmetrize, SYMMETRIZATIONS)
    if paths == (STDIN, STDIN):
        raise InputError("both sides can't come from standard input; give one of them as a file")
    if aligner in ("pmi", "simalign") and (symmetrize or neural_pairs is not None):
        raise InputError(f"--symmetrize and --neural-pairs don't apply to {aligner}; leave them out, or use fused")
    if aligner in ("pmi", "simalign", "fused"):
        extras.require("neural", f"the {aligner} aligner", "use --aligner hmm")


def _tokenized(
    space: Workspace, lines: list[tuple[str, ...]], tokenized: bool, languages: tuple[str, str] | None
) -> list[TokenPair]:
    if tokenized:
        return [(split_tokens(src), split_tokens(trg)) for src, trg in lines]
    sample = list(islice(filter(all, lines), SAMPLE_LINES))
    codes = [language_code(languages[n]) if languages else guess_language([row[n] for row in sample]) for n in range(2)]
    step = bitexts.SHARD_PAIRS
    calls = [(lines[first : first + step], codes) for first in range(0, len(lines), step)]
    return list(chain.from_iterable(space.map("tokenise", _tokenize, calls)))


def _tokenize(lines: list[tuple[str, ...]], languages: list[str]) -> list[TokenPair]:
    return [(tokenizer(languages[0])(src).words, tokenizer(languages[1])(trg).words) for src, trg in lines]


def _pieces(pair: TokenPair) -> Iterator[tuple[Link, TokenPair]]:
    """The pair's pieces that have words on both sides, each with the positions at which it starts."""
    count = -(-max(map(len, pair)) // _PIECE_WORDS)
    for n in range(count):
        (top, bottom), (left, right) = ((len(side) * n // count, len(side) * (n + 1) // count) for side in pair)
        if top < bottom and left < right:
            yield (top, left), (pair[0][top:bottom], pair[1][left:right])


def link_rows(stage: Stage, column: str) -> Iterator[list[Link]]:
    for shard in stage.shards():
        links = read_ragged(shard, column)[0]
        for n in range(len(links.starts) - 1):
            flat = links.row(n).tolist()
            yield list(zip(flat[::2], flat[1::2]))
