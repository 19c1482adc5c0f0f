"""Write ppdb/lang/en/negated.tsv: the words in in- or dis- that WordNet gives as the opposite of their stem.

python -m benchmarks.negated
"""

import re
from pathlib import Path

from benchmarks.lexicons import workspace
from ppdb.builders.corpus.starter import read_members
from ppdb.builders.dictionary import wordnet
from ppdb.builders.dictionary.starter import WORDNET, WORDNET_FOLDER
from ppdb.builders.pivot import edges
from ppdb.lang.en.morphology import LATIN_PREFIXES

OUTPUT = Path(__file__).parents[1] / "ppdb/lang/en/negated.tsv"


def main():
    members = read_members(workspace(), WORDNET, "WordNet", [f"{WORDNET_FOLDER}/{name}" for name in wordnet.FILES])
    files = {name: members[f"{WORDNET_FOLDER}/{name}"].decode() for name in wordnet.FILES}
    found = (edge for call in wordnet.calls_on(files, "WordNet") for edge in wordnet.find_edges(*call))
    pairs = {(src, trg) for _, src, _, _, trg, _, channel, _ in found if channel == edges.OPPOSITE}
    lines = ["# A prefix and the stems that it negates, by Princeton's WordNet 3.0. Written by benchmarks/negated.py."]
    for prefix in LATIN_PREFIXES:
        stems = {stem for pair in pairs for word, stem in (pair, pair[::-1]) if word == prefix + stem}
        lines.append(f"{prefix}\t{' '.join(sorted(stem for stem in stems if re.fullmatch('[a-z]+', stem)))}")
    OUTPUT.write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()
