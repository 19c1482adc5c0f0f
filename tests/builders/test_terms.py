"""A database carries the terms of its files and of the libraries whose data it holds."""

import io
import tarfile
import zipfile
from pathlib import Path

import pytest

import ppdb
from ppdb.builders.corpus.papers import papers_among, whole_terms
from ppdb.io.files import contents
from ppdb.lang.credits import library_sources
from tests.builders.dictionary_samples import DING

LICENCE = "Our terms\n\nThis text is for non-commercial use only.\nこのデータは研究目的にのみ利用できます。"


def write_tar(path, members):
    with tarfile.open(path, "w:gz") as tar:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
    return path


def terms_of(tmp_path, members):
    return whole_terms(papers_among(contents(write_tar(tmp_path / "x.tgz", {"x.tsv": b"a\tb", **members}))))


def test_a_users_archives_bring_their_papers(tmp_path, corpus, run):
    members = {f"data/{path.name}": path.read_bytes() for path in corpus}
    archive = write_tar(tmp_path / "corpus.tar.gz", members | {"data/LICENSE.md": LICENCE.encode()})
    with zipfile.ZipFile(tmp_path / "words.zip", "w") as words:
        words.writestr("de-en.txt", DING)
        words.writestr("COPYING", "Share it \x1b[2Jalike.")
    options = ["--method", "statistical", "--workers", 1, "--dictionary", words.filename]
    said = run("build", "--lang", "ja", archive, *options).stderr
    assert "corpus.tar.gz has this licence: Our terms: This text is for non-commercial use only." in said
    info = run("info").stdout
    assert LICENCE in info and "[COPYING]\nShare it  [2Jalike." in info


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932", "euc-jp"])
def test_a_paper_is_read_as_it_was_saved(tmp_path, encoding):
    saved = LICENCE.replace("\n", "\r\n").encode(encoding)
    assert terms_of(tmp_path, {"LICENSE": saved}) == f"[LICENSE]\n{LICENCE}"


def test_papers_are_stored_once_and_a_cut_is_marked(tmp_path):
    assert terms_of(tmp_path, {"a/LICENSE": b"Free.", "b/LICENSE": b"Free."}) == "[a/LICENSE]\nFree."
    terms = terms_of(tmp_path, {f"{n}/README": b"%d\n" % n * 500_000 for n in range(5)})
    assert len(terms) < 300_000 and "0\n0\n" in terms and terms.endswith("see the original.]")


def test_a_build_credits_the_libraries_whose_data_it_holds(built, run):
    info = run("info", "--db", built).stdout
    assert all(said in info for said in ("Brad Jascob", "Permission is hereby granted", "ICOT", "Google Books Ngrams"))
    assert "Simplemma" not in info


@pytest.mark.parametrize(
    "lang, packages, said",
    [
        ("de", ["simplemma", "wordfreq"], "Open Database License"),
        ("hr", ["simplemma", "wordfreq"], "Wiktionary"),
        ("ru", ["pymorphy3-dicts-ru", "wordfreq"], "creativecommons.org/licenses/by-sa/3.0"),
        ("zh", ["opencc", "wordfreq"], "Apache License"),
        ("ko", ["kiwipiepy_model", "wordfreq"], "Apache License"),
    ],
)
def test_each_language_names_its_own_libraries(lang, packages, said):
    sources = library_sources([lang, "xx"])
    assert [source.name.split()[0] for source in sources] == packages
    assert said in sources[0].terms


def test_a_file_without_terms_shows_what_it_has(run):
    path = ppdb.fetch(Path(__file__).parents[1] / "data/format-1.ppdb.gz").path
    assert run("info", "--db", path, "--terms").stdout.endswith("(CC BY-SA)\n")
