"""Short whole sentences as phrases. Two that share a translation are candidates for each other, with no alignment."""

from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from ppdb.builders.corpus.bitext import SIDES, Bitext
from ppdb.builders.phrases.extract import write_counts
from ppdb.builders.phrases.spans import MIDDLE
from ppdb.builders.phrases.token_rules import SavedSide, side_rules
from ppdb.builders.pivot import edges
from ppdb.builders.runtime.ragged import read_ragged
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.text import CLOSING_MARKS, OPENING_MARKS

# The most tokens in a sentence that is an entry, with its punctuation. Few longer ones are ever typed twice.
LONGEST = 14
# Left inside a sentence, these show a quotation, a note or a second sentence.
_INNER_MARKS = r'["“”«»「」『』()\[\].!?。:;]'


def extract_sentences(space: Workspace, languages: tuple[str, str], bitext: Bitext) -> Stage:
    sides = side_rules(space, languages, bitext, True)

    def work(folder: Path) -> None:
        calls = [(shard, sides, side) for shard in bitext.stage.shards() for side in range(2)]
        space.fill("sentences", _extract, folder, calls, threads=True)

    return space.stage(f"sentences {'-'.join(languages)}", bitext.stage.id, work)


def _extract(output: Path, shard: Path, saved: list[SavedSide], own: int) -> None:
    """One side's sentences lose their final punctuation. Their pivots keep it, to tell a question from a statement."""
    sides, tokens = [side.load() for side in saved], read_ragged(shard, *SIDES)
    short = np.flatnonzero(tokens[own].lengths <= LONGEST)
    sentences, pivots = (
        sides[n].spell(tokens[n].starts[short], tokens[n].starts[short + 1], tokens[n].values, MIDDLE)
        for n in (own, 1 - own)
    )
    sentences = pc.utf8_ltrim(pc.utf8_rtrim(sentences, CLOSING_MARKS), OPENING_MARKS)
    is_plain = pc.invert(pc.match_substring_regex(sentences, _INNER_MARKS))
    texts = [sentences.filter(is_plain), pivots.filter(is_plain)]
    tags = [np.full(len(texts[0]), tag, np.int32) for tag in (0, edges.PIVOT_ONLY)]
    write_counts(output, [sides[own].lang, sides[1 - own].lang], texts, tags, edges.SENTENCE)
