"""Fuzz one parser, starting from the tests' samples. It stops at any error that isn't ours, and saves that input.

python -m benchmarks.fuzz PARSER [SECONDS]
"""

import contextlib
import functools
import gzip
import io
import json
import re
import sys
import tempfile
import zipfile
from itertools import chain
from pathlib import Path

import atheris

import ppdb
from ppdb.builders.corpus import filtering, given_links, pairs, papers
from ppdb.builders.corpus.downloads import opus_index
from ppdb.builders.corpus.formats import messages, xlsx
from ppdb.builders.dictionary import dictd_entries, jmdict, licences, table, wikdict
from ppdb.builders.imports import formats
from ppdb.builders.imports.reader import PairReader
from ppdb.builders.plan import inspect_inputs, parallels_of
from ppdb.io import own_lists
from ppdb.io.files import open_bytes
from ppdb.query import evaluate
from ppdb.query.augment.files.protected import read_protected
from ppdb.query.augment.files.records import Request
from ppdb.query.augment.files.rewriting import rewrite_file
from ppdb.query.sapphire import gold, vectors
from tests import samples
from tests.builders import dictionary_samples
from tests.builders.test_corpus import FORMS
from tests.ppdb.test_own_lists import SYNONYM_LISTS, THESAURUS
from tests.query import test_augment_labels as training_files

# Only the parsers, by how their modules' names begin: numba can't compile a kernel that has been instrumented.
INSTRUMENTED = (
    *(f"ppdb.builders.corpus.{name}" for name in ("formats", "given_links", "heads", "pairs", "papers", "recognising")),
    *("ppdb.builders.dictionary", "ppdb.builders.imports.f", "ppdb.builders.imports.reader"),
    *("ppdb.io", "ppdb.store", "ppdb.query.augment", "ppdb.query.sapphire.gold", "ppdb.query.context.untouched"),
)
CHOICES = [("ja", "en")]
GIZA = "# Sentence pair (1)\na b\nNULL ({ }) c ({ 1 }) d ({ 2 })\n"
MSR = "# sentence pair 1\na b\nNULL ({ / / }) c ({ p1 / / }) d ({ 2 / / })\n"
PARAPHRASES = [
    "[NN] ||| car ||| auto ||| PPDB2.0Score=3.5 p(e|f)=1.2 ||| 0-0 ||| Equivalence",
    "執筆 者 ||| 作者 ||| 0.25 ||| author, writer",
    "執筆 者 ||| 作者 ||| 0.25 0.5 ||| 57 1 5",
    "車 ||| do n't ||| 0.5 0.1 0.5 0.2 ||| 0-0 ||| 2 2 1 ||| |||",
    "en\tcar\t'=auto\t0.5",
]
FULL_ROW = json.dumps(
    {
        "lang": "en",
        "phrase": "car",
        "paraphrase": "auto",
        "score": 0.5,
        "pos": ["noun"],
        "counts": [1, 0, 0],
        "sense": 1,
    }
    | {"opposites": [{"text": "x"}], "database": json.dumps({"method": "best", "cut": {"floor": 0.3, "margin": 0.4}})}
)


def read_corpus(path):
    (parallel,) = parallels_of(inspect_inputs(CHOICES, [path], [], pairs.ReadOptions()), CHOICES, {})
    list(filtering.PairFilter(parallel.languages, None).rows(parallel.feeds))


def read_jmdict(path):
    with open_bytes(path) as stream:
        for chunk in jmdict.chunks(stream, "x"):
            jmdict.convert(path.with_name("edges"), chunk, "x", ["ja", "en"])


def read_paraphrases(path):
    for pair in PairReader(path, None, None, skip_malformed=True):
        formats.detokenized(pair.phrase, "en"), formats.detokenized(pair.paraphrase, "ja")


def read_dictionary(*paths):
    """Any of the published formats, or a glossary."""
    given = inspect_inputs([("fr", "en"), ("de", "en")], [], [*paths], pairs.ReadOptions())
    for found in given.published:
        for call in found.format.calls(found, ["fr", "de", "en"]):
            list(found.format.find_edges(*call))
    for _, found in given.dictionaries:
        list(table.table_edges(found))


def read_among(files):
    """For a format of several files. An input's first byte says which of them the rest replaces."""

    def read(path):
        content = path.read_bytes() or b"\0"
        with tempfile.TemporaryDirectory() as folder:
            for number, (name, usual) in enumerate(files.items()):
                Path(folder, name).write_bytes(content[1:] if content[0] % len(files) == number else usual)
            read_dictionary(*sorted(Path(folder).iterdir()))

    return read, [bytes([number]) + content for number, content in enumerate(files.values())]


def dictd_files():
    with tempfile.TemporaryDirectory() as folder:
        entries, index = dictionary_samples.write_dictd(Path(folder), "fra-eng")
        return {"fra-eng.dict": gzip.decompress(entries.read_bytes()), index.name: index.read_bytes()}


def read_workbook_parts(path):
    """A change to a zip file seldom passes its checksums, so the input is the XML of a sheet or of its strings."""
    content, packed = path.read_bytes(), path.with_suffix(".xlsx")
    with zipfile.ZipFile(io.BytesIO(WORKBOOK)) as usual, zipfile.ZipFile(packed, "w") as changed:
        wanted = "sharedStrings" if b"<sst" in content else "xl/workbook" if b"<workbook" in content else "sheet1.xml"
        for name in usual.namelist():
            changed.writestr(name, content if wanted in name else usual.read(name))
    try:
        for sheet in xlsx.sheet_names(packed):
            list(xlsx.read_rows(packed, sheet))
    finally:
        packed.unlink()


def workbook_parts():
    with zipfile.ZipFile(io.BytesIO(WORKBOOK)) as workbook:
        return [workbook.read(name) for name in workbook.namelist() if re.search("Strings|workbook.xml$|sheet1", name)]


def read_texts(path):
    """A message's ICU and markup, a dictd entry, a licence, and OPUS's codes."""
    text = papers.decoded(path.read_bytes())
    list(messages.message_pairs(*text.partition("\t")[::2]))
    list(dictd_entries.entry_senses(text, ("fr", "en")))
    list(wikdict.find_edges([text], ("fr", "en"), ["fr"]))
    licences.licence_in(text)
    papers.licence_line([papers.Paper("README", text), papers.Paper("LICENSE", text)])
    opus_index.language_of(text[:20], ["zh", "en"])


def read_lists(path):
    """Links, gold files, word vectors, and the phrases that `augment` protects."""
    readers = [
        lambda: gold.read_pairs([path]),
        lambda: evaluate.read_gold(path, "all"),
        lambda: list(given_links.with_links([("a b", "c d")], path, None)),
        lambda: vectors.StaticVectors(path),
        lambda: list(read_protected(str(path), None)),
    ]
    for read in readers:
        with contextlib.suppress(ppdb.Error):
            read()


def read_synonyms(path):
    """Every use of a synonym list. A line that is appended must be one that can be removed."""
    for read in (own_lists.read_added, own_lists.read_blocked, functools.partial(own_lists.read_added, replacing=True)):
        with contextlib.suppress(ppdb.Error):
            read(path)
    if own_lists.append_line(path, ["a, b", "c"]):
        assert own_lists.remove_line(path, ["a, b", "c"])


@functools.cache
def augmenter():
    (path := Path(SCRATCH.name, "old.ppdb")).write_bytes(OLD)
    return ppdb.Augmenter(ppdb.open(path), rate=1, lang="en", add=training_files.OWN)


def rewrite_as(style, *suffixes):
    def rewrite(path):
        batches = rewrite_file(augmenter(), Request(str(path), style), None, len, epoch=0, n=2, distinct=False)
        for record, rewrites in chain.from_iterable(batches):
            record.written(rewrites)

    named = (text for name, text in training_files.FILES.items() if name.endswith(suffixes or ""))
    return rewrite, encoded(*(next(training_files.before_and_after(text)) for text in named))


def read_database(path):
    db = ppdb.open(path)
    for lang in db.languages:
        for phrase in list(db.phrases(lang))[::10]:
            for item in db.details(phrase, 1, lang):
                ppdb.explain(db, phrase, item.text, lang)
    ppdb.verify(path)


def encoded(*texts):
    return [text.encode() for text in texts]


def forms_named(*parts):
    return [content for name, content in FORMS.items() if any(part in name for part in parts)]


OLD = gzip.decompress((Path(samples.__file__).parent / "data/format-1.ppdb.gz").read_bytes())
WORKBOOK = forms_named("xlsx")[0]
SCRATCH = tempfile.TemporaryDirectory()
WORDNET = {name: text.encode() for name, text in dictionary_samples.wordnet_files().items()}
MESSAGES = [
    "{n, plural, one {# a :term:`b <c>`} other {**d** %s}}\t{n, plural, other {[e](f)}}",
    "License: <a href=x>GPL</a>",
]
PARSERS = {
    "tables": (read_corpus, forms_named("tsv", "csv", "txt", "align", "json", "nested")),
    "tmx": (read_corpus, forms_named("tmx")),
    "translations": (read_corpus, forms_named("xlf", "tbx", ".po", "xlsx")),
    "archives": (read_corpus, [*forms_named("zip", "tar", "parquet"), gzip.compress(FORMS["crawl.tar"])]),
    "jmdict": (read_jmdict, encoded(samples.JMDICT)),
    "workbook": (read_workbook_parts, workbook_parts()),
    "dictionaries": (
        read_dictionary,
        encoded(dictionary_samples.DING, dictionary_samples.TEI, dictionary_samples.CEDICT),
    ),
    "dictd": read_among(dictd_files()),
    "wordnet": read_among(WORDNET),
    "texts": (read_texts, encoded(*MESSAGES, "canapé /kanape/ <n>\n1. sofa, couch\n see: {divan}")),
    "import": (read_paraphrases, encoded(*PARAPHRASES, FULL_ROW, "en,car,auto,0.5")),
    "synonyms": (read_synonyms, encoded(*SYNONYM_LISTS.values(), THESAURUS)),
    "training": rewrite_as(None),
    "json": rewrite_as("json", ".json", ".jsonl"),
    "conll": rewrite_as("conll", ".conll", ".conllu", ".train", ".txt", ".bio", ".bmes"),
    "rasa": rewrite_as("rasa", ".yml"),
    "lists": (read_lists, encoded(GIZA, MSR, "0-0 1?1", "a b\tc d\t0-0", "1 2\na 0.5 1", "/[A-Z]+/")),
    # A file with checksums fails them at once, so the one without goes further.
    "database": (read_database, [OLD]),
}


def main(name, seconds=180):
    read, seeds = PARSERS[name]
    for module in [module for name, module in sys.modules.items() if name.startswith(INSTRUMENTED)]:
        for value in vars(module).values():
            for function in vars(value).values() if isinstance(value, type) else [value]:
                if getattr(function, "__module__", None) == module.__name__ and hasattr(function, "__code__"):
                    atheris.instrument_func(function)
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch) / "seeds").mkdir()
        for number, seed in enumerate(seeds):
            (folder / str(number)).write_bytes(seed)
        runs = iter(range(sys.maxsize))

        def attempt(content):
            (path := Path(scratch) / f"input-{next(runs)}").write_bytes(content)
            with contextlib.suppress(ppdb.Error):
                read(path)
            path.unlink()

        # The first calls load tables, which would count as a hang.
        for seed in seeds:
            attempt(seed)
        atheris.Setup(
            [name, str(folder), f"-max_total_time={seconds}", "-timeout=20", "-verbosity=0", "-print_final_stats=1"],
            attempt,
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
