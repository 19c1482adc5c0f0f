"""The latest release's first answer for each span on standard input. judged.py runs it in that release's checkout."""

import json
import sys

import ppdb
from ppdb.query.context.scorer import Scorer
from ppdb.query.context.substituter import best_substitutes, spans_in

if __name__ == "__main__":
    db = ppdb.open(sys.argv[1])
    asked = [
        [span for span in spans_in(db, sentence, lang, {}) if span.place[:2] == (start, end)]
        for lang, sentence, start, end in json.load(sys.stdin)
    ]
    json.dump([found[0][1][0] if found else ("", 0) for found in best_substitutes(Scorer(db), asked, 1, 0)], sys.stdout)
