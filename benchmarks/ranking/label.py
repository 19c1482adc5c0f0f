"""Draw more of the ranker's training set, and keep a judge's answers.

python -m benchmarks.ranking.label draw broad|unsure|first|kindred|related|units|forms|twice FOLDER [BUILD]...
python -m benchmarks.ranking.label keep FOLDER
python -m benchmarks.ranking.label agreement

`broad` draws among all that is proposed, before any rule or model. `unsure` draws where the fitted ranker is in doubt,
`first` its first answers, `kindred` words of one kind, and `related` where it sees one of the rarer labels. `units`
draws phrases alone, `forms` the pairs of inflected entries, and `twice` pairs that already have a label. The folder's
name is kept as the round's, and seeds the draw.
"""

import random
from pathlib import Path
from zlib import crc32

import click
import numpy as np

from benchmarks.judging import read_rows, write_rows
from benchmarks.lexicons import workspace
from benchmarks.ranking import draws, examples, held_out
from benchmarks.ranking.examples import PHRASES, SENTENCES, WORDS, kinds_of
from benchmarks.ranking.labels import Label, add_labels, numbers_of, read_labels, shown_texts
from benchmarks.ranking.sheets import GOOD, LETTERS, Question, read_answers, write_sheets
from benchmarks.report import row, table
from ppdb.builders.pivot import edges, pivoting
from ppdb.builders.pivot.graph import POOLED
from ppdb.builders.rank import candidates, models
from ppdb.builders.rank.candidates import Pairs
from ppdb.builders.rank.features import features
from ppdb.builders.rank.stages import with_proposals
from ppdb.builders.runtime.groups import places_in_runs
from ppdb.lang import language

# How many pairs a round draws for words, for phrases of several words, and for sentences.
QUOTAS = {
    "default": {"en": (4600, 4000, 600), "ja": (4200, 3800, 1000)},
    "languages": {
        "de": (1650, 450, 150),
        "fr": (1150, 350, 100),
        "es": (1650, 450, 150),
        "zh": (2250, 0, 0),
        "ru": (1950, 300, 0),
    },
    "dictionaries": {"en": (700, 300, 0), "ja": (800, 300, 0)},
    "freedict": {"it": (1900, 300, 0), "pt": (1900, 300, 0)},
    "hansards-120k": {"en": (1000, 1200, 0), "fr": (350, 300, 0)},
    "kyoto-30k": {"en": (400, 300, 0), "ja": (450, 400, 0)},
    "glossary": {"en": (1700, 400, 0), "ja": (1700, 400, 0)},
    "tatoeba-8k": {"en": (300, 200, 0), "ja": (250, 200, 0)},
}
_CANDIDATES, _FORM_CANDIDATES, _FIRST = 8, 6, 4
_LEAST_CHANCE = 0.08
_TWICE = 1100
# About how many words the training text has, and the count of a form that neither it nor wordfreq has.
_WORDS_IN_TEXT, _UNSEEN = 300_000, 0.01
# This share of the phrases of several words is drawn from all that the build has, and the rest from running text.
_FROM_THE_BUILD = 0.2


def drawn_phrases(lexicon, kind, chance):
    """All the phrases of a kind that may be labelled, in the order in which they are drawn."""
    graph, traits = lexicon.graph, lexicon.traits
    is_wanted = kinds_of(lexicon, np.arange(len(graph))) == kind
    held = numbers_of(lexicon, sorted(held_out.scored_phrases(lexicon.lang)))
    is_wanted[held[held >= 0]] = False
    if kind == WORDS:
        weights = (traits["frequency"] + 1e-9) ** draws.POWER
    elif kind == SENTENCES:
        weights = np.ones(len(graph))
    else:
        weights = (lexicon.neighbours["counts"] + graph["totals"][:, POOLED] / 10) ** draws.POWER * is_wanted
        runs = draws.runs_in_training_text(lexicon.lang)
        numbers, in_text = numbers_of(lexicon, list(runs)), np.zeros(len(graph))
        in_text[numbers[numbers >= 0]] = np.array(list(runs.values()))[numbers >= 0] ** draws.POWER
        in_text *= is_wanted
        weights = _FROM_THE_BUILD * weights / max(weights.sum(), 1) + (1 - _FROM_THE_BUILD) * in_text / max(
            in_text.sum(), 1
        )
    phrases = np.flatnonzero(is_wanted & (weights > 0))
    return phrases[np.argsort(chance.exponential(size=len(phrases)) / weights[phrases])].astype(np.int32)


def all_proposed(lexicon, phrases):
    owners, others = candidates.proposed(with_proposals(workspace(), lexicon), phrases)
    return Pairs(owners, others, pivoting.evidence(lexicon.graph, owners, others))


def broad(build, lexicon, phrases):
    """Each pair with its weight in the draw, which falls with its rank by the probabilities in both directions."""
    pairs = all_proposed(lexicon, phrases)
    forward, backward = (pivoting.probabilities(lexicon.graph, side, pairs.found) for side in pairs[:2])
    mutual = (forward * np.sqrt(backward))[:, [POOLED, edges.VERBATIM]].max(1)
    order = np.lexsort((-mutual, pairs.phrases))
    weights = np.zeros(len(order))
    weights[order] = (places_in_runs(pairs.phrases[order]) + 3.0) ** -1.5
    weights[mutual == 0] = np.median(weights) * 2
    return pairs, weights * np.where(candidates.breaks_a_rule(lexicon, *pairs[:2]), 0.2, 1)


def _predicted(build, lexicon, phrases):
    """The candidates, and the probability that each one has each letter."""
    lexicon = examples.scorable(build, lexicon, phrases)
    pairs = candidates.candidates(lexicon, phrases)
    return pairs, dict(zip(LETTERS, models.model(models.PAIRS).predict(features(lexicon, pairs)).T))


def unsure(build, lexicon, phrases):
    """The same by the ranker's doubt whether a pair is good. It is greatest at a probability of two thirds."""
    pairs, chances = _predicted(build, lexicon, phrases)
    return pairs, np.where(chances[GOOD] > _LEAST_CHANCE, chances[GOOD] ** 2 * (1 - chances[GOOD]), 0)


def related(build, lexicon, phrases):
    """The same by the chance that a pair has a rarer label: more general, more specific or opposite."""
    pairs, chances = _predicted(build, lexicon, phrases)
    rarer = np.max([chances[letter] for letter in "GSO"], 0)
    return pairs, np.where(rarer > 3 * _LEAST_CHANCE, rarer**2, 0)


def first(build, lexicon, phrases):
    """The same for the first few of each list, where a mistake costs most."""
    pairs, chances = _predicted(build, lexicon, phrases)
    order, weights = np.lexsort((-chances[GOOD], pairs.phrases)), np.zeros(len(pairs.phrases))
    weights[order] = places_in_runs(pairs.phrases[order]) < _FIRST
    return pairs, weights * (chances[GOOD] > 3 * _LEAST_CHANCE)


def kindred(build, lexicon, phrases):
    """The same for listed pairs that may only be of one kind: two concrete nouns, siblings, or words spelt alike."""
    lexicon = examples.scorable(build, lexicon, phrases)
    pairs = candidates.candidates(lexicon, phrases)
    found = features(lexicon, pairs)
    good = models.model(models.PAIRS).predict(found)[:, 0]
    are_things = np.minimum(found["phrase is concrete"], found["candidate is concrete"]) > 0.5
    are_paired = (found["siblings"] > 1) | found["no pivot"] | found["one kanji replaced"] & (found["shared end"] > 0)
    return pairs, good * (good > 4 * _LEAST_CHANCE) * (are_things | are_paired) * (found["same concept"] == 0)


WAYS = {"broad": broad, "unsure": unsure, "first": first, "kindred": kindred, "related": related}


def _names(lexicon, build, phrases, texts):
    """What stands for each phrase in a label: its text, the line of a sentence, or None for another corpus's."""
    is_sentence = kinds_of(lexicon, phrases) == SENTENCES
    lines = draws.starter_sentences(lexicon.lang) if QUOTAS[build][lexicon.lang][SENTENCES] else {}
    keys = lexicon.graph.strings("phrases", "key", phrases)
    return [lines.get(key) if sentence else text for sentence, key, text in zip(is_sentence, keys, texts)]


def drawn_pairs(lexicon, build, kind, weigh, chance):
    """Each pair's phrase and candidate as they are named, and as they are shown."""
    quota, lang = QUOTAS[build][lexicon.lang][kind], lexicon.lang
    done = {(one.phrase, one.candidate) for one in read_labels("pairs") if one.lang == lang}
    phrases = drawn_phrases(lexicon, kind, chance)[: quota * (1 + kind) // 2]
    pairs, weights = weigh(build, lexicon, np.sort(phrases))
    texts = lexicon.graph.spellings(pairs.phrases), shown_texts(lexicon, pairs)
    names = [_names(lexicon, build, *side) for side in zip(pairs[:2], texts)]
    lists = {phrase: [] for phrase in phrases.tolist()}
    for n in np.argsort(chance.exponential(size=len(weights)) / (weights + 1e-30)):
        named, shown, drawn = (names[0][n], names[1][n]), (texts[0][n], texts[1][n]), lists[pairs.phrases[n]]
        is_wanted = weights[n] > 0 and len(drawn) < _CANDIDATES and all(named) and named not in done
        if is_wanted and not held_out.is_held_out(lang, *shown):
            drawn.append((*named, "", *shown))
    return [pair for drawn in lists.values() for pair in drawn][:quota]


def drawn_units(lexicon, build, chance):
    """About half as many phrases as a round has pairs of them."""
    phrases = drawn_phrases(lexicon, PHRASES, chance)[: QUOTAS[build][lexicon.lang][PHRASES] // 2]
    return [(text, "", "", text, "") for text in lexicon.graph.spellings(phrases)]


def drawn_forms(lexicon, build, chance):
    """Half as many pairs as a round has of the lemmas. A form is drawn by how often it is written."""
    lang, known, quotas = lexicon.lang, language(lexicon.lang), QUOTAS[build][lexicon.lang]
    lemmas = np.sort(
        np.concatenate([drawn_phrases(lexicon, kind, chance)[: quotas[kind] // 2] for kind in (WORDS, PHRASES)])
    )
    paraphrases, own, forms = examples.inflected_lists(examples.scorable(build, lexicon, lemmas), lemmas)
    runs = draws.runs_in_training_text(lang)
    counts = {n: runs.get(key, 0) + _WORDS_IN_TEXT * known.frequency(key) + _UNSEEN for n, key in enumerate(forms.keys)}
    texts, starts = forms.texts.to_pylist(), np.searchsorted(forms.owners, np.arange(len(forms.keys) + 1))
    waits = chance.exponential(size=len(texts)) / paraphrases.scored.scores[forms.rows] * np.where(forms.is_lemma, 5, 1)
    drawn = []
    for n in draws.in_drawn_order(counts, int(chance.integers(1 << 30))):
        form, lemma = forms.keys[n], own.phrases.keys[forms.bases[n]]
        shown = known.capitalised(form) if own.phrases.lemmas[forms.bases[n]][0].isupper() else form
        for text in (texts[at] for at in starts[n] + np.argsort(waits[starts[n] : starts[n + 1]])[:_FORM_CANDIDATES]):
            if not held_out.is_held_out(lang, form, text):
                drawn.append((form, text, lemma, shown, text))
        if len(drawn) >= sum(quotas) // 2:
            break
    return drawn


def drawn_again(seed):
    """Whole lists, as the first judge had them."""
    lists = {}
    for one in read_labels("pairs"):
        lists.setdefault((one.lang, one.build, one.round, one.phrase), []).append(one)
    drawn = [one for name in random.Random(seed).sample(sorted(lists), len(lists)) for one in lists[name]][:_TWICE]
    texts = ([draws.text_of(name, one.lang) for name in (one.phrase, one.candidate)] for one in drawn)
    return [("twice", one.lang, one.build, one.phrase, one.candidate, "", *shown) for one, shown in zip(drawn, texts)]


def _drawn_rows(way, seed, builds):
    for build in builds:
        for lang, lexicon in examples.built(build).items():
            chance = np.random.default_rng(crc32(f"{seed} {build} {lang}".encode()))
            if way in ("units", "forms"):
                drawn = (drawn_units if way == "units" else drawn_forms)(lexicon, build, chance)
                yield from ((way, lang, build, *one) for one in drawn)
                continue
            for kind in np.flatnonzero(QUOTAS[build][lang]):
                drawn = drawn_pairs(lexicon, build, kind, WAYS[way], chance)
                yield from (("pairs", lang, build, *one) for one in drawn)


_DRAWN = ("file", "lang", "build", "phrase", "candidate", "lemma", "shown phrase", "shown candidate")


@click.group(help=__doc__)
def main():
    pass


@main.command()
@click.argument("way", type=click.Choice([*WAYS, "units", "forms", "twice"]))
@click.argument("folder", type=Path)
@click.argument("builds", nargs=-1)
def draw(way, folder, builds):
    """Write sheets for a judge."""
    rows = drawn_again(folder.name) if way == "twice" else list(_drawn_rows(way, folder.name, builds or QUOTAS))
    write_sheets(folder, [Question(lang, phrase, [other] if other else []) for _, lang, *_, phrase, other in rows])
    write_rows(folder / "drawn.tsv", _DRAWN, [dict(zip(_DRAWN, one)) for one in rows])


@main.command()
@click.argument("folder", type=Path)
def keep(folder):
    """Add the answers to the training set."""
    answers, labels, missed = read_answers(folder), {}, 0
    for one in read_rows(folder / "drawn.tsv"):
        judged = answers.get((one["lang"], one["shown phrase"]))
        if not judged or one["candidate"] and one["shown candidate"] not in judged.letters:
            missed += 1
            continue
        label = Label(
            one["lang"], one["build"], folder.name, one["phrase"], "", "fragment" if judged.is_fragment else "unit"
        )
        if one["file"] in ("pairs", "units"):
            labels.setdefault("units", []).append(label)
        if one["candidate"]:
            letter = judged.letters[one["shown candidate"]]
            labels.setdefault(one["file"], []).append(
                label._replace(candidate=one["candidate"], label=letter, lemma=one["lemma"])
            )
    for name, found in labels.items():
        add_labels(name, found)
    print(f"{missed} had no answer")


@main.command()
def agreement():
    """Between the two labels of the pairs that were judged twice."""
    from sklearn.metrics import cohen_kappa_score

    first = {(one.lang, one.build, one.phrase, one.candidate): one.label for one in read_labels("pairs")}
    both = np.array(
        [(first[one.lang, one.build, one.phrase, one.candidate], one.label) for one in read_labels("twice")]
    )
    table(f"{len(both):,} pairs", "agree", "Cohen's kappa")
    for name, labels in (("on the letter", both), ("on whether it is good", both == GOOD)):
        row(name, float(np.mean(labels[:, 0] == labels[:, 1])), float(cohen_kappa_score(*labels.T)))


if __name__ == "__main__":
    main()
