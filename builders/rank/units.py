"""The units stage: a fitted model tells a unit, which someone would look up, from a fragment such as "hours of"."""

from pathlib import Path

import numpy as np

from ppdb.builders.pivot import edges, pivoting
from ppdb.builders.rank import models
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.builders.rank.neighbours import AFTER, BEFORE
from ppdb.builders.runtime.arrays import Arrays, save_arrays
from ppdb.builders.runtime.joining import make_and_join
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.lang import language
from ppdb.lang.records import WordClass
from ppdb.network import Features

UNIT = "unit"
# How many of the bits of a `Slot` any language uses.
_FRONT_BITS, _END_BITS = 12, 9


def find_units(space: Workspace, lexicon: Lexicon) -> Stage:
    """Save each phrase's `probabilities` of being a unit, and `is_unit`, which a sentence or a term always is."""

    def work(folder: Path) -> None:
        calls = [(lexicon, rows) for rows in pivoting.shards(lexicon.graph) or [range(0)]]
        make_and_join(space, "units", _judge_shard, folder, calls, threads=True)

    return space.stage(f"units {lexicon.lang}", lexicon.stages, work)


def _judge_shard(output: Path, lexicon: Lexicon, rows: range) -> None:
    phrases, probabilities = np.arange(rows.start, rows.stop), np.ones(len(rows), np.float32)
    doubtful = may_be_fragments(lexicon, phrases)
    model = models.model(models.UNITS)
    probabilities[doubtful] = models.predict(model, unit_features(lexicon, phrases[doubtful]))[:, 0]
    is_vouched_for = lexicon.is_term(phrases) | lexicon.is_sentence(phrases)
    save_arrays(output, probabilities=probabilities, is_unit=is_vouched_for | (probabilities >= model.threshold(UNIT)))


def may_be_fragments(lexicon: Lexicon, phrases: np.ndarray) -> np.ndarray:
    """A single word is a unit."""
    return lexicon.traits["length"][phrases] > 1


def unit_features(lexicon: Lexicon, phrases: np.ndarray) -> Features:
    assert lexicon.neighbours
    graph, traits = lexicon.graph, lexicon.traits.take(phrases)
    totals, seen = graph["totals"].take(phrases, 0), lexicon.neighbours["counts"][phrases]
    found = {f"{name} count": np.log1p(totals[:, channel]) for name, channel in graph.channels.items()}
    found |= {
        "unspaced": np.full(len(phrases), not language(lexicon.lang).space),
        "in a dictionary": graph.in_dictionary(phrases),
        "common": graph["tags"][phrases] & edges.COMMON > 0,
        "pivots": np.log1p(graph["degrees"][phrases]),
        "corpus count": np.log1p(seen),
        "share aligned": np.minimum(totals[:, edges.STATISTICAL] / (seen + 1), 2),
        "share aligned verbatim": np.minimum(totals[:, edges.VERBATIM] / (seen + 1), 4),
        "function words": traits["length"] - traits["content"],
        "has a name": traits["has_names"],
        "has a number": traits["numbers"] != 0,
        "has a pronoun": traits["pronouns"] != 0,
        "has a particle": traits["particles"] != 0,
        "has anchors": traits["anchors"] != 0,
        "frequency": zipf(traits["frequency"]),
        "frequency of the rarest word": zipf(traits["rarest"]),
    }
    for name in ("length", "content", "negations", "inflected", "dangling", "is_span", "is_fragment", "only_points"):
        found[name] = traits[name]
    for name, bits in (("front", _FRONT_BITS), ("end", _END_BITS)):
        found |= {f"{name} bit {bit}": traits[name] >> bit & 1 for bit in range(bits)}
    for place, name in ((0, "first"), (-1, "last")):
        found |= {f"{kind.name.lower()} {name}": traits["classes"][:, place] == kind for kind in WordClass}
    return found | _neighbour_features(lexicon.neighbours, phrases)


def _neighbour_features(neighbours: Arrays, phrases: np.ndarray) -> Features:
    classes, found = neighbours["classes"].take(phrases, 0), {}
    for name, side in (("before", BEFORE), ("after", AFTER)):
        found[f"bound {name}"] = neighbours["leads"][phrases, side] / (neighbours["counts"][phrases] + 3)
        found |= {f"{kind.name.lower()} {name}": classes[:, side, kind] / 255 for kind in WordClass}
    return found


def zipf(frequencies: np.ndarray) -> np.ndarray:
    """The log of a word's count in a billion."""
    return np.log10(1 + np.float32(1e9) * frequencies)
