"""Whether a pair stays good when both its phrases are inflected: "advice" has no plural, and 起きる no passive."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ppdb import tags
from ppdb.builders.pivot import edges
from ppdb.builders.pivot.keys import keys_of
from ppdb.builders.rank import models
from ppdb.builders.rank.entries import FormRows
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.builders.rank.selection import Lists
from ppdb.builders.rank.traits import word_frequencies
from ppdb.builders.rank.units import zipf
from ppdb.builders.runtime.groups import by_equality, places_in_runs
from ppdb.builders.runtime.ragged import python_texts
from ppdb.lang import language
from ppdb.network import Features


def form_scores(lexicon: Lexicon, lists: Lists, forms: FormRows) -> np.ndarray:
    return models.predict(models.model(models.FORMS), form_features(lexicon, lists, forms))[:, 0]


def form_features(lexicon: Lexicon, lists: Lists, forms: FormRows) -> Features:
    known, pairs = language(lexicon.lang), lists.scored.pairs
    scores, pair_tags = lists.scored.scores[forms.rows].clip(1e-4, 1 - 1e-4), lists.tags[forms.rows]
    phrases, others = pairs.phrases[forms.rows], pairs.others[forms.rows]
    own = _of_forms(lexicon, phrases, pa.array(forms.keys, pa.string()).take(forms.owners))
    other = _of_forms(lexicon, others, forms.texts)
    return {
        "log-odds of the lemmas": np.log(scores / (1 - scores)),
        "chance that the lemmas misfit": lists.scored.misfits[forms.rows] / (1 - scores),
        "rank": np.log1p(places_in_runs(forms.owners)),
        "left as a lemma": forms.is_lemma,
        "unspaced": np.full(len(scores), not known.space),
        "forms are told by their endings": np.full(len(scores), known.lists_lemmas),
        "conjugation differs": lexicon.conjugations(phrases) != lexicon.conjugations(others),
        "same ending": own.pop("ending") == other.pop("ending"),
        "change of frequency differs": np.abs(own["change of frequency"] - other["change of frequency"]),
        **{f"pair is {name}": pair_tags & bit > 0 for name, bit in tags.PARTS_OF_SPEECH.items()},
        **{f"phrase {name}": values for name, values in own.items()},
        **{f"candidate {name}": values for name, values in other.items()},
    }


def _of_forms(lexicon: Lexicon, lemmas: np.ndarray, texts: pa.Array) -> Features:
    """Of one side's forms, and of the phrases that they are forms of."""
    assert lexicon.neighbours
    groups, distinct = by_equality(texts)
    keys, of_rows = keys_of(distinct, lexicon.lang), groups.of_rows
    spelt: Sequence[str] = python_texts(keys)
    frequency = zipf(word_frequencies(spelt, language(lexicon.lang)))[of_rows]
    numbers = lexicon.numbers_of(keys)[of_rows]
    traits, counts = lexicon.traits, lexicon.neighbours["counts"]
    return {
        "frequency": frequency,
        "change of frequency": frequency - zipf(traits["frequency"][lemmas]),
        "corpus count": np.log1p(counts[numbers] * (numbers >= 0)),
        "corpus count of its lemma": np.log1p(lexicon.graph["totals"][lemmas, edges.STATISTICAL]),
        "is in a dictionary": lexicon.graph.in_dictionary(numbers) & (numbers >= 0),
        "lemma is in a dictionary": lexicon.graph.in_dictionary(lemmas),
        "lemma is inflected": traits["inflected"][lemmas],
        "length": traits["length"][lemmas],
        "characters added": np.array(list(map(len, spelt)), int)[of_rows] - traits["characters"][lemmas],
        "ending": np.array([key[-1:] for key in spelt], "U1")[of_rows],
        **{f"is {name}": shares for name, shares in zip(tags.PARTS_OF_SPEECH, lexicon.parts_of_speech(lemmas).T)},
        **{f"is {name}": shares for name, shares in lexicon.usages(lemmas).items()},
    }
