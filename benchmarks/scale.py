"""The speed of each stage beside its peers, and how a build grows. It needs the `benchmarks` extra.

python -m benchmarks.scale [statistical] [encoder] [fused] [extraction] [growth] [runners]
"""

import random
import re
import subprocess
import sys
import tempfile
import time
from itertools import chain, islice
from pathlib import Path

import ppdb
from benchmarks import peers
from benchmarks.alignment import measures
from benchmarks.cost import command, measured
from benchmarks.data import TATOEBA, raw_pairs, token_pairs, write_sides
from benchmarks.report import row, table
from ppdb.builders.align.neural import CHUNK_PAIRS, align_pairs
from ppdb.builders.runtime.workspace import Workspace
from ppdb.io.files import sha256
from ppdb.io.lines import read_lines
from ppdb.io.links import parse_links
from ppdb.lang import language

FLOAT32 = ppdb.EncoderSettings(device="cpu", precision="float32")
BUDGET = 1000


def tokenized(pairs):
    return [
        tuple(tuple(language(lang).tokenize(text).words) for lang, text in zip(("ja", "en"), pair)) for pair in pairs
    ]


def run(*words, output):
    """A command's seconds, from starting Python to its last line of output."""
    with open(output, "w") as file:
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "ppdb", *map(str, words)], stdout=file, check=True)
    return time.perf_counter() - start


def ours(files, folder, scored, *options):
    seconds = run("align", *files, "--tokenized", *options, output=folder / "links")
    return seconds, [[parse_links(line, "")[0] for line in islice(read_lines(folder / "links"), scored)]]


def statistical(folder):
    """A peer's AER is that of its best symmetrisation."""
    test = token_pairs("kftt-test")
    ours(write_sides(folder / "compile", test), folder, 0)
    tatoeba = write_sides(folder / "tatoeba", tokenized(raw_pairs("tatoeba")))
    kyoto = write_sides(folder / "kyoto", test + token_pairs("kyoto-100k"))
    table("aligner", "Tatoeba", "kyoto-100k", "AER on kftt-test")
    for name, align in (("ppdb `hmm`", ours), ("eflomal", peers.eflomal), ("fast_align", peers.fast_align)):
        (short, _), (long, links) = align(tatoeba, folder, 0), align(kyoto, folder, len(test))
        row(name, f"{short:.1f} s", f"{long:.1f} s", min(measures(one, "kftt-test")["aer"] for one in links))


def encoder(folder):
    """Both run on every core, by turns. Only the FLOPs of the layers' weights count, on subwords and not padding."""
    import torch

    from ppdb.neural.encoder import Encoder, one_thread_each

    model, space = Encoder(FLOAT32), Workspace(folder)
    config = model.model.config
    width, inner = config.hidden_size, config.intermediate_size
    flops = 2 * config.num_hidden_layers * (4 * width * width + 2 * width * inner)
    left, right, product = torch.randn(1536, width), torch.randn(inner, width), torch.empty(1536, inner)

    laid_out = torch.ops.mkldnn._reorder_linear_weight(right, len(left))

    def bare(multiply):
        start = time.perf_counter()
        for _ in range(100):
            multiply()
        return 100 * 2 * left.numel() * inner / flops / (time.perf_counter() - start)

    def limits():
        return [
            bare(lambda: torch.mm(left, right.T, out=product)),
            bare(lambda: torch.ops.mkldnn._linear_pointwise(left, laid_out, None, "none", [], "")),
        ]

    def chunk(pairs):
        torch.set_num_threads(1)
        return align_pairs(model, pairs)

    table("text", "subwords a second", "a bare `torch.mm`", "a bare oneDNN multiply")
    for name, pairs in (("Tatoeba", raw_pairs("tatoeba", 2000)), ("Kyoto", raw_pairs("kyoto", 600))):
        pairs, size = tokenized(pairs), CHUNK_PAIRS["cpu"]
        chunks = [pairs[n : n + size] for n in range(0, len(pairs), size)]
        sentences = [list(words) for some in chunks for words in set(chain.from_iterable(some))]
        subwords = sum(map(len, model.tokenizer(sentences, is_split_into_words=True)["input_ids"]))
        align_pairs(model, pairs[:20])
        before, start = limits(), time.perf_counter()
        with one_thread_each():
            list(space.map("", chunk, [(some,) for some in chunks], threads=True))
        speed = subwords / (time.perf_counter() - start)
        means = [(first + last) / 2 for first, last in zip(before, limits())]
        row(name, round(speed), *(f"{limit:.0f} ({speed / limit:.0%})" for limit in means))


def fused(folder):
    """The simalign package is timed on a sample, since all of it takes hours."""
    from simalign import SentenceAligner

    from ppdb.neural.encoder import ALIASES

    test = token_pairs("kftt-test")
    pairs = test + token_pairs("kyoto-100k")
    order = random.Random(0).sample(range(len(pairs)), len(pairs))
    places = {number: place for place, number in enumerate(order)}
    files = write_sides(folder / "shuffled", (pairs[n] for n in order))
    table("aligner", "pairs shown to mBERT", "time", "AER on kftt-test")
    options = ("--aligner", "fused", "--neural-pairs", BUDGET, "--precision", "float32", "--device", "cpu")
    seconds, (links,) = ours(files, folder, len(pairs), *options)
    links = [links[places[n]] for n in range(len(test))]
    row("`fused`", BUDGET, f"{seconds:.0f} s", measures(links, "kftt-test")["aer"])
    found = ppdb.align(*write_sides(folder / "test", test), "pmi", tokenized=True, encoder=FLOAT32)
    row("`pmi`", "all", "", measures([one.links for one in found], "kftt-test")["aer"])
    peer, start = SentenceAligner(ALIASES["mbert"], matching_methods="a"), time.perf_counter()
    for n in order[:100]:
        peer.get_word_aligns(*pairs[n])
    row("simalign package", "all", f"{(time.perf_counter() - start) * len(pairs) / 100:,.0f} s, projected", "")


def extraction(folder):
    """A build's phrases are scored as its graphs are made, so those count too."""
    stages = measured(folder / "tatoeba.ppdb", *TATOEBA, "--method", "statistical").stages
    files = write_sides(folder / "tatoeba", tokenized(raw_pairs("tatoeba")))
    ours(files, folder, 0)
    table("on Tatoeba", "time")
    for name in ("tokenise", "extract", "graph"):
        row(name, f"{sum(seconds for stage, seconds in stages.items() if stage.startswith(name)):.1f} s")
    row("`ppdb phrases`", f"{run('phrases', *files, folder / 'links', output=folder / 'table'):.1f} s")


def varied(size):
    """Kyoto's pairs, again and again. Each round respells its long words and renumbers its years."""
    pairs = raw_pairs("kyoto")
    for number in range(size):
        turn, (ja, en) = number // len(pairs), pairs[number % len(pairs)]
        if turn:
            ja = re.sub("[\u30a1-\u30fa\u30fc]{3,}|[\u4e00-\u9fff]{4,}", rf"\g<0>{'ヌネヒヘミ'[turn % 5]}", ja)
            en = re.sub("[A-Za-z]{8,}|[A-Z][a-z]{5,}", rf"{'bdgkz'[turn % 5]}o\g<0>", en)
            ja, en = (re.sub(r"\d{4}", rf"{turn}\g<0>", side) + f" {turn}" for side in (ja, en))
        yield ja, en


def growth(folder):
    table("pairs", "words", "time", "memory", "work folder", "database")
    for size in (200_000, 2_000_000):
        files, path = write_sides(folder / "varied", varied(size)), folder / f"{size}.ppdb"
        words = len({word for line in read_lines(files[1]) for word in re.findall(r"\w+", line.lower())})
        cost = measured(path, *files, "--method", "statistical", "--memory", "4G")
        row(
            size,
            words,
            f"{cost.seconds:.0f} s",
            *(f"{size:.1f} GB" for size in (cost.memory, cost.disk, cost.database)),
        )


def runners(folder):
    from distributed import LocalCluster

    corpus = [*write_sides(folder / "sample", raw_pairs("tatoeba", 25_000)), "--method", "statistical"]

    def export(name, *options, killed_after=()):
        words = command(folder / f"{name}.ppdb", folder / name, *corpus, *options)
        for stage in killed_after:
            with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as build:
                next(line for line in build.stderr if line.startswith(stage))
                time.sleep(0.5)
                build.kill()
        subprocess.run(words, check=True)
        run("export", "--db", folder / f"{name}.ppdb", "--format", "jsonl", output=folder / "export")
        row(name, sha256(folder / "export")[:16])

    table("25,000 Tatoeba pairs", "the export's SHA-256")
    export("1 worker", "--workers", "1")
    export("2 workers", "--workers", "2")
    export("killed three times", "--workers", "1", killed_after=("number", "extract", "pivot"))
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        export("Dask", "--scheduler", cluster.scheduler_address)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("statistical", "encoder", "fused", "extraction", "growth", "runners"):
        with tempfile.TemporaryDirectory() as scratch:
            globals()[part](Path(scratch))
