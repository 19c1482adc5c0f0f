"""The speed of each stage beside its peers. It needs the `benchmarks` extra.

python -m benchmarks.scale [statistical] [encoder] [extraction] [runners]
"""

import subprocess
import sys
import tempfile
import time
from itertools import chain, islice
from pathlib import Path

import ppdb
from benchmarks import peers
from benchmarks.alignment import measures
from benchmarks.cost import command
from benchmarks.data import raw_pairs, token_pairs, write_sides
from benchmarks.report import row, table
from ppdb.builders.align.neural import CHUNK_PAIRS, align_pairs
from ppdb.builders.runtime.workspace import Workspace
from ppdb.io.files import sha256
from ppdb.io.lines import read_lines
from ppdb.io.links import parse_links
from ppdb.lang import language

FLOAT32 = ppdb.EncoderSettings(device="cpu", precision="float32")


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


def extraction(folder):
    files = write_sides(folder / "tatoeba", tokenized(raw_pairs("tatoeba")))
    ours(files, folder, 0)
    table("on Tatoeba", "time")
    row("`ppdb phrases`", f"{run('phrases', *files, folder / 'links', output=folder / 'table'):.1f} s")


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
    for part in sys.argv[1:] or ("statistical", "encoder", "extraction", "runners"):
        with tempfile.TemporaryDirectory() as scratch:
            globals()[part](Path(scratch))
