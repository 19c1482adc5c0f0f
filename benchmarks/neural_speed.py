"""The neural aligner's speed on Tatoeba beside the simalign package's, and what the quicker settings cost in AER.

python -m benchmarks.neural_speed [speed] [error]
"""

import sys
import time
from functools import partial

from simalign import SentenceAligner

from benchmarks import fusion
from benchmarks.data import raw_pairs
from benchmarks.report import row, table
from ppdb.builders.align.neural import align_pairs
from ppdb.lang import language
from ppdb.neural.encoder import ALIASES, Encoder, resolve
from ppdb.records import EncoderSettings

_PAIRS = 400
# The last is the default, which is int8 or bfloat16 if the processor has one of them.
_LABSE = [
    EncoderSettings("labse", None, "cpu", "float32"),
    EncoderSettings("labse", 5, "cpu", "float32"),
    EncoderSettings("labse", None, "cpu", "auto"),
]
_MBERT = [EncoderSettings("mbert", 8, "cpu", precision) for precision in ("float32", "auto")]


def _name(settings):
    _, layer, _, precision = resolve(settings)
    return f"{settings.model}, layer {layer}, {precision}"


def _timed(align, pairs):
    align(pairs[:10])
    start = time.perf_counter()
    return align(pairs), len(pairs) / (time.perf_counter() - start)


def speed():
    pairs = [
        tuple(tuple(language(lang).tokenize(text).words) for lang, text in zip(("ja", "en"), pair))
        for pair in raw_pairs("tatoeba", _PAIRS)
    ]
    peer = SentenceAligner(ALIASES["mbert"], matching_methods="a")
    theirs, rate = _timed(lambda some: [peer.get_word_aligns(*map(list, pair))["inter"] for pair in some], pairs)
    table("aligner", "pairs a second", "pairs with the package's links")
    row("the simalign package", f"{rate:.1f}", "")
    for settings in _MBERT + _LABSE:
        ours, rate = _timed(partial(align_pairs, Encoder(settings)), pairs)
        links = [list(zip(flat[::2], flat[1::2])) for flat in ours["simalign"].to_pylist()]
        same = sum(one == other for one, other in zip(links, theirs))
        row(_name(settings), f"{rate:.1f}", f"{same} of {len(pairs)}" if settings in _MBERT else "")


def error():
    corpus = fusion.Corpus("kftt-test")
    table("`fused` on kftt-test", "AER with endings")
    for settings in _LABSE:
        row(_name(settings), f"{corpus.error('kftt-test', corpus.encoded(settings)):.1f}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("speed", "error"):
        {"speed": speed, "error": error}[part]()
