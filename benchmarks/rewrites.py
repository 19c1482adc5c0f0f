"""Print 100 random Tatoeba sentences a language as the augmenter rewrites them by default, for judging.

It also counts how many of 2,000 are changed, which needs no judge.

python -m benchmarks.rewrites DATABASE [MIN_SCORE]
"""

import sys

import ppdb
from benchmarks.data import raw_pairs

JUDGED = 100


def main(path, min_score=None):
    augmenter = ppdb.Augmenter(ppdb.open(path), min_score=min_score and float(min_score))
    for sentences in zip(*raw_pairs("tatoeba", 2000)):
        rewritten = [(text, augmenter.rewrite(text).edits) for text in sentences]
        changed = [(text, edits) for text, edits in rewritten[-JUDGED:] if edits]
        for number, (text, edits) in enumerate(changed, 1):
            for edit in reversed(edits):
                text = f"{text[: edit.start]}[{edit.old} > {edit.new}]{text[edit.end :]}"
            print(number, text)
        count = sum(bool(edits) for _, edits in rewritten)
        print(f"{len(changed)} of {JUDGED} changed; {count} of {len(sentences)}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
