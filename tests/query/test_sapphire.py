import gzip
import json
import pickle
from itertools import combinations, pairwise, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ppdb
from ppdb.choices import WORD_LINKS
from ppdb.query.sapphire.candidates import phrase_candidates, word_links
from ppdb.query.sapphire.gold import read_pairs
from ppdb.query.sapphire.graph import STEPS, graph_of, read_graph_network
from ppdb.query.sapphire.greedy import greedy_boxes
from ppdb.query.sapphire.lattice import best_path
from ppdb.query.sapphire.link_model import _link_above, link_probabilities
from ppdb.query.sapphire.listed import ParaphraseLists
from ppdb.query.sapphire.similarity import Similarity
from tests.samples import write_lines

GROUPS = ["the", "cat kitten", "sleeps naps", "new", "york", "today", "loudly"]
span = st.tuples(st.integers(0, 6), st.integers(1, 2)).map(lambda two: (two[0], two[0] + two[1]))


@pytest.fixture
def vectors(tmp_path):
    """Words of a group have a cosine of 0.8, and others 0."""
    words = [(n, word) for n, group in enumerate(GROUPS) for word in group.split()]
    rows = [np.concatenate([2 * np.eye(len(GROUPS))[n], np.eye(len(words))[m]]) for m, (n, _) in enumerate(words)]
    lines = [f"{len(rows)} {len(rows[0])}", *(" ".join([word, *map(str, row)]) for (_, word), row in zip(words, rows))]
    (tmp_path / "v.vec.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    return tmp_path / "v.vec.gz"


def slow_best_mean(boxes, scores):
    def before(a, b):
        return a[1] <= b[0] and a[3] <= b[2]

    means = []
    for size in range(1, len(boxes) + 1):
        for path in combinations(range(len(boxes)), size):
            stops = [(0, 0, 0, 0), *(boxes[n] for n in path), (99, 99, 99, 99)]
            steps = list(zip(stops, stops[1:]))
            maximal = not any(before(a, box) and before(box, b) for a, b in steps for box in boxes)
            if np.argmax(scores) in path and maximal and all(before(*step) for step in steps):
                means.append((np.mean(scores[list(path)]), list(path)))
    return max(means)


@settings(max_examples=300)
@given(st.sets(st.tuples(span, span), min_size=1, max_size=9), st.integers(0, 2**32 - 1))
def test_the_lattice_search_equals_brute_force(spans, seed):
    boxes = sorted(a + b for a, b in spans)
    scores = np.random.default_rng(seed).uniform(-1, 1, len(boxes))
    assert best_path(np.array(boxes), scores) == slow_best_mean(boxes, scores)[1]


def slow_candidates(links):
    for (i, j), (k, m) in product(links, links):
        rows, columns = {i, k}, {j, m}
        while True:
            top, bottom, left, right = min(rows), max(rows), min(columns), max(columns)
            beside = [
                (r, c)
                for r, c in links
                if (r in (top - 1, bottom + 1) and left <= c <= right)
                or (c in (left - 1, right + 1) and top <= r <= bottom)
            ]
            if not beside:
                yield top, bottom + 1, left, right + 1
                break
            rows, columns = rows | {r for r, _ in beside}, columns | {c for _, c in beside}


@given(st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=8))
def test_candidates_equal_algorithm_1(links):
    matrix = np.array([[(i, j) in links for j in range(6)] for i in range(6)])
    assert list(map(tuple, phrase_candidates(matrix).tolist())) == sorted(set(slow_candidates(links)))


def test_a_score_is_the_mean_pooled_cosine_less_the_length_penalty():
    a, b = np.random.default_rng(0).normal(size=(2, 5, 8))
    x, y = a[1:4].mean(0), b[3:5].mean(0)
    expected = x @ y / np.linalg.norm(x) / np.linalg.norm(y) - 0.1 / 5
    assert Similarity(a, b).scores(np.array([[1, 4, 3, 5]]), 0.1) == pytest.approx([expected])


def test_a_large_alpha_joins_new_york(vectors):
    def spans(alpha):
        aligner = ppdb.Sapphire("paper", vectors=vectors, link_threshold=0.6, phrase_threshold=0.6, length_bias=alpha)
        return [pair.a for pair in aligner.align("cat New York", "kitten new york").pairs]

    assert (0, 1) in spans(0) and spans(0.4) == [(0, 1), (1, 3)]


def test_best_crosses_where_the_paper_cannot_and_both_leave_words_unaligned(vectors):
    a, b = "today the cat sleeps loudly", "the kitten naps today"
    assert ppdb.Sapphire(vectors=vectors).align(a, b).links == [(0, 3), (1, 0), (2, 1), (3, 2)]
    pairs = ppdb.Sapphire("paper", vectors=vectors, link_threshold=0.6, phrase_threshold=0.6).align(a, b).pairs
    assert [pair.b for pair in pairs] == sorted(pair.b for pair in pairs) and max(pair.a[1] for pair in pairs) < 5


@pytest.mark.parametrize("preset, links", list(product(["paper", "best"], ["hungarian", "grow-diag-final"])))
def test_one_repeated_word_does_not_hang_and_phrases_do_not_overlap(vectors, preset, links):
    found = ppdb.Sapphire(preset, vectors=vectors, links=links).align(["cat"] * 100, ["cat"] * 100)
    for side in range(2):
        assert sorted(n for pair in found.pairs for n in range(*pair[side])) == list(range(100))


@pytest.mark.parametrize("preset", ["paper", "best"])
def test_chunks_stay_whole(run, vectors, preset):
    pair = ["the cat | sleeps", "kitten | naps loudly"]
    result = run(
        "sapphire",
        *pair,
        "--chunked",
        "--preset",
        preset,
        "--vectors",
        vectors,
        "--delta",
        0.5,
        "--lambda",
        0.5,
        "--format",
        "jsonl",
    )
    assert {tuple(found["a"]) for found in json.loads(result.stdout)["pairs"]} in ({(0, 2), (2, 3)}, {(0, 3)})


def test_output_keeps_step_with_standard_input(run, vectors):
    lines = ["cat\tkitten", "", "cat", "cat " * 500 + "\tcat", "the cat\tcat"]
    result = run("sapphire", "--vectors", vectors, "--format", "links", input="\n".join(lines))
    assert (result.exit_code, result.stdout) == (0, "0-0\n\n\n\n1-0\n")
    assert "line 3" in result.stderr and "line 4" in result.stderr


def test_bad_input(tmp_path, refused, vectors):
    assert "empty" in refused("sapphire", "cat", " ", "--vectors", vectors)
    assert "cannot read" in refused("sapphire", "a", "b", "--vectors", tmp_path / "none.vec")
    assert "line 2" in refused("sapphire", "a", "b", "--vectors", write_lines(tmp_path / "x", ["a 1 2", "b 1"]))
    assert "cannot load" in refused("sapphire", "a", "b", "--model", tmp_path)


def test_the_page_holds_text_as_text(tmp_path, run, vectors):
    run(
        "sapphire",
        "<script>x</script> cat",
        "kitten",
        "--tokenized",
        "--vectors",
        vectors,
        "--html",
        tmp_path / "p.html",
    )
    page = (tmp_path / "p.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page and page.count("<path") == 1


def test_the_grid_search_finds_settings_that_fit_the_gold(tmp_path, vectors):
    gold = [write_lines(tmp_path / "gold", ["cat loudly today\tkitten today\t2-1"])]
    aligner = ppdb.Sapphire("paper", vectors=vectors, link_threshold=0.5, phrase_threshold=0.5)
    plain, tuned = (ppdb.evaluate_sapphire(aligner, gold, tune_on=files) for files in ((), gold))
    assert plain.measures["f1"].value < tuned.measures["f1"].value == 1


def test_the_papers_selection_of_msr_rte(data):
    files = [[data / f"monolingual/msr-rte/RTE2_{part}_{who}.align.txt" for who in "ABC"] for part in ("dev", "test")]
    assert [len(read_pairs(three)) for three in files] == [487, 441]


def test_the_real_model_in_both_languages():
    aligner = ppdb.Sapphire()
    assert {(1, 1), (3, 3)} <= set(aligner.align("She bought a car.", "She purchased an automobile.").links)
    assert (2, 2) in aligner.align("彼は車を買った。", "彼は自動車を購入した。").links


def test_a_word_that_is_not_utf8_is_left_out_of_the_vectors(tmp_path, run):
    (tmp_path / "vec").write_bytes(b"car 1 0\ncaf\xc3 0 1\nauto 1 0\n")
    result = run("sapphire", "car", "auto", "--vectors", tmp_path / "vec", "--preset", "paper", "--format", "links")
    assert result.stdout == "0-0\n" and "first on line 2" in result.stderr and "--encoding" not in result.stderr


@pytest.mark.parametrize(
    "first_lines",
    [["3 2", "New York 1 1"], ["New York 1 1"], ["dog 1 1", ". . . 1 1"], ["3 2", "Windows 10 1 1"], ["a Nan 1 1"]],
)
def test_a_vectors_word_may_have_spaces(tmp_path, first_lines):
    aligner = ppdb.Sapphire(vectors=write_lines(tmp_path / "space.vec", [*first_lines, "big 0 1", "large 0 1"]))
    word = first_lines[-1].removesuffix(" 1 1")
    assert aligner.align([word, "big"], ["large", word]).links in ([(0, 1), (1, 0)], [(1, 0), (0, 1)])


@pytest.mark.parametrize(
    "lines", [["a 1 2", "b 1 2 3"], ["2 2", "a 1 2", "b 0.1 0.2 0.3"], ["2 2", "a 1 2", "0.1 0.2"]]
)
def test_a_line_with_the_wrong_count_of_numbers_is_refused(tmp_path, refused, lines):
    assert f"line {len(lines)}" in refused("sapphire", "a", "b", "--vectors", write_lines(tmp_path / "x.vec", lines))


@pytest.mark.parametrize("header", ["2 1", "2 300"])
def test_a_header_that_is_out_of_date_is_passed_over(tmp_path, header):
    aligner = ppdb.Sapphire(vectors=write_lines(tmp_path / "x.vec", [header, "big 0.1 0.9", "large 0.1 0.9"]))
    assert aligner.align("big", "large").links == [(0, 0)]


def test_best_joins_a_phrasal_verb_in_a_gap(tmp_path):
    words = "he died last night .".split()
    lines = [" ".join([word, *map(str, row)]) for word, row in zip(words, np.eye(len(words)))]
    aligner = ppdb.Sapphire(vectors=write_lines(tmp_path / "v.vec", [*lines, "passed 0 1 0 0 0", "away 0 1 0 0 0"]))
    assert ((1, 3), (1, 2)) in [pair[:2] for pair in aligner.align("he passed away last night .", words).pairs]


@given(st.integers(1, 7), st.integers(1, 7), st.integers(0, 2**32 - 1), st.sampled_from(WORD_LINKS))
@settings(deadline=None)
def test_phrases_never_overlap_and_each_holds_a_link_that_reaches_lambda(rows, columns, seed, method):
    chance = np.random.default_rng(seed)
    probabilities, threshold = chance.random((rows, columns)) ** 2, chance.random()
    similarity = Similarity(chance.normal(size=(rows, 3)), chance.normal(size=(columns, 3)))
    boxes = greedy_boxes(probabilities, similarity, method, threshold).tolist()
    assert all(probabilities[top:bottom, left:right].max() >= threshold for top, bottom, left, right in boxes)
    for spans in ([box[:2] for box in boxes], [box[2:] for box in boxes]):
        assert all(first[1] <= second[0] for first, second in pairwise(sorted(spans)))
    for i, j in np.argwhere(word_links(probabilities, method, threshold)):
        assert any(top <= i < bottom and left <= j < right for top, bottom, left, right in boxes)


@given(st.integers(1, 6), st.integers(1, 6), st.integers(0, 2**32 - 1))
def test_a_cells_neighbours_are_counted_from_its_weaker_word(height, width, seed):
    strengths = np.random.default_rng(seed).random((height, width))
    cells = np.nonzero(strengths > 0.4)
    numbers = {cell: number for number, cell in enumerate(zip(*cells))}
    graph = graph_of(cells, strengths)
    for (i, j), number in numbers.items():
        order = -1 if strengths[i].max() > strengths[:, j].max() else 1
        assert graph.words[number].tolist() == [i, height + j][::order]
        around = [numbers.get((i + down, j + right), -1) for down, right in STEPS[:, ::order]]
        assert graph.neighbours[number].tolist() == around


def test_the_graph_network_gives_each_pair_what_it_gave_in_a_training_batch():
    torch = pytest.importorskip("torch")
    from benchmarks.graph_network import Model, Part, joined

    chance, parts = np.random.default_rng(0), []
    for shape in (5, 7), (1, 1), (6, 3):
        strengths = chance.random(shape)
        cells = np.nonzero(strengths >= np.median(strengths))
        values = chance.normal(size=(len(cells[0]), 3)).astype(np.float32)
        parts.append(Part(values, graph_of(cells, strengths), strengths[cells] > 0.8))
    model, batch = Model(3, 2).eval(), joined(parts)
    mean, spread = np.float32([[1, 0, -1], [2, 1, 0.5]])
    with torch.no_grad():
        expected = model((batch.values - mean) / spread, batch.graph).softmax(1).numpy()
    network = model.exported("xyz", ["link", "none"], np.full(3, -9), np.full(3, 9), mean, spread)
    found = [network.predict(dict(zip("xyz", part.values.T)), part.graph) for part in parts]
    assert np.vstack(found) == pytest.approx(expected, abs=1e-5)


def test_the_link_above_equals_a_walk_down_the_rows():
    links, unlinked = (np.random.default_rng(0).random((2, 40, 5)) * 2 - 0.5).clip(0, 1)
    expected = np.zeros(links.shape)
    for row in range(1, len(links)):
        expected[row] = np.maximum(links[row - 1], expected[row - 1] * unlinked[row - 1] * 0.9)
    assert _link_above(links, unlinked) == pytest.approx(expected, abs=1e-9)


def test_a_pair_may_have_no_likely_cell():
    network, strengths = read_graph_network("second"), np.zeros((2, 3))
    features = dict.fromkeys(network.ends.features[:-1], np.zeros(0))
    assert network.predict(features, graph_of(np.nonzero(strengths), strengths)).shape == (0, 2)


def test_principal_components_are_read_only_from_mberts_usual_layer_and_in_english():
    words = "the police came".split(), "police arrived".split()
    ((_, usual),) = ppdb.Sapphire()._compare([words])
    ((_, lower),) = ppdb.Sapphire(encoder=ppdb.EncoderSettings(layer=1))._compare([words])
    assert lower.mbert_vectors is None
    unknown = Similarity(usual.mbert_vectors[:3], usual.mbert_vectors[3:])
    for lang, is_same in ("en", False), ("de", True):
        assert np.allclose(link_probabilities(words, usual, lang), link_probabilities(words, unknown, lang)) == is_same


# With a database

# The vectors know neither noun, and the words around them are in another order.
UNKNOWN_NOUNS = ["today", "the", "cat", "sleeps", "loudly", "car"], ["automobile", "kitten", "naps", "today"]


def released(folder, name):
    (folder / "old.ppdb").write_bytes(
        gzip.decompress((Path(__file__).parents[1] / f"data/{name}.ppdb.gz").read_bytes())
    )
    return folder / "old.ppdb"


@pytest.fixture
def imported(tmp_path):
    """Its scores are no probabilities."""
    rows = ["car\tautomobile\t0.001", "automobile\tcar\t0.001", "car\tauto\t0.0005", "automobile\tauto\t0.0005"]
    path = write_lines(tmp_path / "pairs.tsv", [f"en\t{row}" for row in [*rows, "pass away\tdie\t0.002"]])
    return ppdb.import_file(path, tmp_path / "imported.ppdb", format="tsv").path


@pytest.mark.parametrize("kind", ["format-1", "format-2", "format-3", "imported"])
def test_any_database_links_words_that_the_vectors_lack(tmp_path, vectors, imported, kind):
    path = imported if kind == "imported" else released(tmp_path, kind)
    assert (5, 0) not in ppdb.Sapphire(vectors=vectors).align(*UNKNOWN_NOUNS).links
    aligner = ppdb.Sapphire(vectors=vectors, db=ppdb.open(path))
    found = aligner.align(*UNKNOWN_NOUNS)
    assert (5, 0) in found.links
    assert list(pickle.loads(pickle.dumps(aligner)).align_many([UNKNOWN_NOUNS])) == [found]


def test_a_listed_phrase_is_evidence_for_each_of_its_words_in_any_form(imported):
    evidence = ParaphraseLists(ppdb.open(imported)).evidence((["He", "Passed", "away"], ["he", "died"]), "en")
    assert evidence.a_lists_b.phrases.tolist() == [[0, 0], [0, 1], [0, 1]]
    assert not evidence.a_lists_b.words.any() and not evidence.b_lists_a.phrases.any()


def test_a_japanese_phrase_is_looked_up_without_spaces(tmp_path):
    db = ppdb.open(released(tmp_path, "format-3"))
    lists, words = ParaphraseLists(db), (["車", "を", "買っ", "た"], ["自動車", "を", "購入", "し", "た"])
    listed = lists.evidence(words, lists.language_of(words)).a_lists_b
    assert listed.words[0, 0] == 1 and (listed.words + listed.phrases)[2, 2] > 0


def test_the_commands_read_a_database_only_if_it_is_given(tmp_path, monkeypatch, run, vectors, imported):
    monkeypatch.setenv("PPDB_PATH", str(imported))
    a, b = map(" ".join, UNKNOWN_NOUNS)
    aligning = "sapphire", a, b, "--vectors", vectors, "--format", "links"
    assert "5-0" not in run(*aligning).stdout and "5-0" in run(*aligning, "--db", imported).stdout
    gold = write_lines(tmp_path / "gold", [f"{a}\t{b}\t5-0"])
    scoring = "eval", "sapphire", gold, "--vectors", vectors, "--format", "jsonl"
    plain, listed, tuned = (
        json.loads(run(*scoring, *more).stdout)
        for more in ([], ["--db", imported], ["--db", imported, "--tune-on", gold])
    )
    assert (plain["recall"]["value"], listed["recall"]["value"], tuned["recall"]["value"]) == (0, 1, 1)
    assert "|db:" not in plain["signature"] and "|db:" in listed["signature"]


def test_a_database_that_cannot_serve_is_refused(refused, vectors, imported):
    command = "sapphire", "a", "b", "--vectors", vectors, "--db", imported
    assert "reads no database" in refused(*command, "--preset", "paper")
    assert "only en" in refused(*command, "--lang", "de")
    with pytest.raises(ppdb.InputError, match="open database"):
        ppdb.Sapphire(vectors=vectors, db=imported)
    with ppdb.open(imported) as db:
        aligner = ppdb.Sapphire(vectors=vectors, db=db)
    with pytest.raises(ppdb.DatabaseError, match="closed"):
        aligner.align("car", "automobile")


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_odd_tokens_are_aligned_like_any_other(tmp_path, vectors, lang):
    db = ppdb.open(released(tmp_path, "format-3"))
    odd = ["", " ", "'", "-", "\u200b", "\ud83d", "\0", "x" * 2000, "cat"]
    assert (8, 8) in ppdb.Sapphire(vectors=vectors, db=db).align(odd, odd, lang=lang).links
