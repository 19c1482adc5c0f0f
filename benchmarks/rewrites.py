"""Print 100 random Tatoeba sentences a language as the augmenter rewrites them by default, for judging.

It also counts how many of 2,000 are changed, which needs no judge.

python -m benchmarks.rewrites DATABASE [MIN_SCORE]
"""

import sys

import ppdb
from benchmarks.data import raw_pairs


def main(path, min_score=None):
    augmenter = ppdb.Augmenter(ppdb.open(path), min_score=min_score and float(min_score))
    for more in zip(*raw_pairs("tatoeba", 2000)):
        sentences = more[-100:]
        changed = [(text, edits) for text in sentences if (edits := augmenter.rewrite(text).edits)]
        for number, (text, edits) in enumerate(changed, 1):
            for edit in reversed(edits):
                text = f"{text[: edit.start]}[{edit.old} > {edit.new}]{text[edit.end :]}"
            print(number, text)
        count = sum(bool(augmenter.rewrite(text).edits) for text in more)
        print(f"{len(changed)} of {len(sentences)} changed; {count} of {len(more)}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
