"""The relations stage: which phrases a dictionary makes more general, alike or opposite, such as WordNet's hypernyms.

A node is a phrase or a concept. Each relation is a sparse matrix from the phrases to the nodes that it reaches,
weighted by how common a sense it starts from. Two phrases are related as far as one's row overlaps the other's.
"""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from ppdb.builders.pivot import edges
from ppdb.builders.pivot.graph import POOLED, RELATIONS, Graph
from ppdb.builders.pivot.keys import keys_of
from ppdb.builders.rank.changes import Changes, changes
from ppdb.builders.runtime.arrays import Appender, Arrays
from ppdb.builders.runtime.groups import by_text, places_in_runs
from ppdb.builders.runtime.hashes import places_of
from ppdb.builders.runtime.ragged import Ragged, from_strings, from_texts, read_table, starts_of
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.kernels import kernel
from ppdb.lang import language
from ppdb.network import Features

# Each feature's matrices, for the phrase and for the candidate.
_FEATURES = {
    "same concept": ("senses", "senses"),
    "candidate is a hypernym": ("parents", "senses"),
    "candidate is a hyponym": ("senses", "parents"),
    "candidate is an ancestor": ("ancestors", "senses"),
    "candidate is a descendant": ("senses", "ancestors"),
    "siblings": ("parents", "parents"),
    "similar concepts": ("similar", "senses"),
    "similar to one concept": ("similar", "similar"),
    "part and whole": ("parts", "senses"),
    "antonyms": ("opposites", "senses"),
    "indirect antonyms": ("indirect", "senses"),
}
# How many levels of ancestors are followed above the parents, and what each keeps of the weight of the one below.
_LEVELS, _DECAY = 3, 0.6
_LONGEST_SHARED = 8
# How many candidates a phrase gets from each relation. These seldom share a pivot with it.
_PROPOSED = {"opposites": 5, "indirect": 6, "parents": 2, "children": 3, "similar": 3}


def relate(space: Workspace, lang: str, stage: Stage) -> Stage:
    """Besides the matrices, it saves each phrase's related candidates as `starts` and `phrases`.

    Most phrases have no sense. They share the empty row 0 of all those, and `rows` has each phrase's row.

    It also saves the `changes` between antonyms with their counts, followed by a count of 0.
    """

    def work(folder: Path) -> None:
        graph = Graph(stage.folder)
        links = _links(graph, lang)
        similar = _either_way(links[edges.SIMILAR])
        opposite = _either_way(links[edges.OPPOSITE])
        concepts = links[edges.MEANS][: len(graph)]
        senses = _with_itself(concepts, links)
        related = np.flatnonzero(np.diff(senses.indptr))
        concepts, senses = (_after_an_empty_row(matrix[related]) for matrix in (concepts, senses))
        rows = np.zeros(len(graph), np.int32)
        rows[related] = np.arange(1, len(related) + 1)
        matrices = {
            "senses": senses,
            "parents": senses @ links[edges.BROADER],
            "similar": senses @ similar,
            "parts": senses @ _either_way(links[edges.PART_OF]),
            "fields": _root_shares(senses @ links[edges.IN_FIELD]),
            "opposites": senses @ opposite,
            "indirect": senses @ (similar @ opposite + opposite @ similar),
        }
        matrices["ancestors"] = _ancestors(matrices["parents"], links[edges.BROADER])
        with Appender(folder) as files:
            for name, matrix in matrices.items():
                matrix.sort_indices()
                parts = {"starts": matrix.indptr.astype(np.int32), "nodes": matrix.indices.astype(np.int32)}
                files.add(**{f"{name}_{part}": array for part, array in (parts | {"weights": matrix.data}).items()})
            # A cross-reference between two words is as often to a contrast as to a synonym, so it proposes nothing.
            proposing = matrices | {"children": senses @ links[edges.BROADER].T, "similar": concepts @ similar}
            proposed = _proposals(graph, related, proposing)
            files.add(rows=rows, starts=proposed.starts, phrases=proposed.values)
            antonyms = opposite[: len(graph), : len(graph)].tocoo()
            opposed = [_changes(graph, antonyms.row, antonyms.col).hashes, _changes_of_contrasts(lang)]
            hashes, counts = np.unique(np.concatenate(opposed), return_counts=True)
            files.add(changes=hashes, change_counts=np.append(counts, 0))

    return space.stage(f"relations {lang}", stage.id, work)


def _links(graph: Graph, lang: str) -> dict[int, sparse.csr_array]:
    """A square matrix over the nodes for each kind of relation. The phrases come first."""
    table = read_table(graph.folder / RELATIONS)
    ends = pa.concat_arrays([table["key"].combine_chunks(), keys_of(table["other"].combine_chunks(), lang)])
    names, distinct = by_text(ends)
    is_concept = pc.starts_with(distinct, edges.CONCEPT).to_numpy(zero_copy_only=False)
    numbers = np.where(is_concept, len(graph) + np.cumsum(is_concept) - 1, graph.rows_of("phrases", "key", distinct))
    firsts, seconds = np.split(numbers[names.of_rows], 2)
    size = len(graph) + int(is_concept.sum())
    found = {}
    for kind in edges.RELATION_KINDS:
        rows = np.flatnonzero((table["channel"].to_numpy() == kind) & (firsts >= 0) & (seconds >= 0))
        # Whole numbers add up alike in any order.
        sums = sparse.csr_array((table["weight"].to_numpy()[rows], (firsts[rows], seconds[rows])), (size, size))
        found[kind] = (sums.minimum(edges.UNIT) / edges.UNIT).astype(np.float32)
    return found


def _after_an_empty_row(matrix: sparse.csr_array) -> sparse.csr_array:
    starts = np.insert(matrix.indptr, 0, 0)
    return sparse.csr_array((matrix.data, matrix.indices, starts), (matrix.shape[0] + 1, matrix.shape[1]))


def _changes(graph: Graph, firsts: np.ndarray, seconds: np.ndarray) -> Changes:
    distinct, places = np.unique(np.concatenate([firsts, seconds]), return_inverse=True)
    return changes(from_texts(graph.texts("phrases", "key", distinct)), *np.split(places.astype(np.int32), 2))


def _changes_of_contrasts(lang: str) -> np.ndarray:
    """Between the words on different sides of each of the language's own sets of contrasts."""
    contrasts = language(lang).contrasts
    lines, sides = np.array(list(contrasts.values()), int).reshape(-1, 2).T
    firsts, seconds = np.nonzero(np.equal.outer(lines, lines) & np.not_equal.outer(sides, sides))
    return changes(from_strings(list(contrasts)), firsts.astype(np.int32), seconds.astype(np.int32)).hashes


def _with_itself(senses: sparse.csr_array, links: dict[int, sparse.csr_array]) -> sparse.csr_array:
    """A phrase that a relation names directly, as an antonym does, is a sense of itself."""
    direct = _either_way(links[edges.SIMILAR] + links[edges.OPPOSITE])
    named = np.flatnonzero(np.diff(direct.indptr)[: senses.shape[0]])
    return senses + sparse.csr_array((np.ones(len(named), np.float32), (named, named)), senses.shape)


def _either_way(links: sparse.csr_array) -> sparse.csr_array:
    return links.maximum(links.T).tocsr()


def _root_shares(matrix: sparse.csr_array) -> sparse.csr_array:
    """The dot product of two such rows is Bhattacharyya's coefficient."""
    return (sparse.diags_array(1 / np.maximum(matrix.sum(1), 1e-9)) @ matrix).sqrt().tocsr().astype(np.float32)


def _ancestors(parents: sparse.csr_array, broader: sparse.csr_array) -> sparse.csr_array:
    levels = [parents @ broader]
    while len(levels) < _LEVELS:
        levels.append(np.float32(_DECAY) * levels[-1] @ broader)
    return sum(levels[1:], levels[0])


def _proposals(graph: Graph, related: np.ndarray, matrices: dict[str, sparse.csr_array]) -> Ragged:
    """The strongest of each relation, where a well attested candidate counts for more. `related` have the rows."""
    is_listed = graph["tags"][related] & edges.UNLISTED == 0
    attested = np.insert(np.log1p(graph["totals"][related, POOLED]) * is_listed, 0, 0)
    members = (sparse.diags_array(attested) @ matrices["senses"]).T.tocsr()
    codes = []
    for name, most in _PROPOSED.items():
        paths = (matrices[name] @ members).tocoo()
        order = np.lexsort((paths.col, -paths.data, paths.row))
        order = order[(paths.row != paths.col)[order] & (paths.data[order] > 0)]
        best = order[places_in_runs(paths.row[order]) < most]
        codes.append(paths.row[best].astype(np.int64) << 32 | paths.col[best])
    pairs = np.unique(np.concatenate(codes))
    lengths = np.bincount(pairs >> 32, minlength=len(attested))
    return Ragged(related[pairs.astype(np.int32) - 1].astype(np.int32), starts_of(lengths))


def relation_features(graph: Graph, relations: Arrays, phrases: np.ndarray, others: np.ndarray) -> Features:
    firsts, seconds = relations["rows"][phrases], relations["rows"][others]
    have_senses = (firsts > 0) & (seconds > 0)
    both = np.flatnonzero(have_senses)
    firsts, seconds = firsts[both], seconds[both]

    def overlap(first: str, second: str) -> np.ndarray:
        values = np.zeros(len(phrases), np.float32)
        values[both] = overlaps(*_matrix(relations, first), firsts, *_matrix(relations, second), seconds)
        return values

    # A weight is the product of two senses' own, so it is mostly small.
    found = {name: np.log10(1 + 100 * overlap(*matrices)) for name, matrices in _FEATURES.items()}
    found |= {
        "unrelated concepts": have_senses & (sum(found.values()) == 0),
        "same field": overlap("fields", "fields"),
    }
    spelt = _changes(graph, phrases, others)
    antonyms = relations["change_counts"][places_of(spelt.hashes, relations["changes"])]
    return found | {
        "shared start": np.minimum(spelt.shared_start, _LONGEST_SHARED),
        "shared end": np.minimum(spelt.shared_end, _LONGEST_SHARED),
        "spelt as antonyms are": antonyms > 0,
        "antonyms spelt so": np.log1p(antonyms),
    }


def _matrix(relations: Arrays, name: str) -> tuple[Ragged, np.ndarray]:
    return Ragged(relations[f"{name}_nodes"], relations[f"{name}_starts"]), relations[f"{name}_weights"]


@kernel
def overlaps(
    a: Ragged, a_weights: np.ndarray, a_rows: np.ndarray, b: Ragged, b_weights: np.ndarray, b_rows: np.ndarray
) -> np.ndarray:
    """The dot product of each pair of rows of two sparse matrices, whose columns are in order."""
    found = np.zeros(len(a_rows), np.float32)
    for n in range(len(found)):
        i, i_end, j, j_end = a.starts[a_rows[n]], a.starts[a_rows[n] + 1], b.starts[b_rows[n]], b.starts[b_rows[n] + 1]
        while i < i_end and j < j_end:
            first, second = a.values[i], b.values[j]
            if first == second:
                found[n] += a_weights[i] * b_weights[j]
            i += first <= second
            j += second <= first
    return found
