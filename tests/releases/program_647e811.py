"""A program that was written against release 647e811, with what that added. Never edit it to make it pass."""

import re
import sys

import ppdb

TEXTS = ["She bought the old desk.", "The big car, the blue car, the car no. 7.", "彼は車を買った。"]


def objects(db):
    """What the program hands to other processes, and keeps in its cache."""
    protect = ["blue car", re.compile(r"car no\. \d")]
    own = {"old desk": ["antique table", "worn table"], "車": ["乗用車"]}
    options = {"protect": protect, "block": [("big", "large")], "add": own, "device": "cpu"}
    return {
        "database": db,
        "augmenter": ppdb.Augmenter(db, seed=3, rate=1, min_score=0.1, **options),
        "senses": db.senses("car"),
        "details": db.details("automobile", simpler=True),
        "explanation": ppdb.explain(db, "car", "automobile"),
    }


def use(held):
    db, augment = held["database"], held["augmenter"]
    print(db.info()["format"], db.paraphrases("bought", simpler=True), db.paraphrases("car", pos="noun"))
    print(augment(TEXTS), augment(TEXTS[0], n=2, distinct=True))
    print([[copy.text for copy in copies] for copies in augment.rewrite_many(TEXTS, 1, n=2)])
    print([(sense.pivots, [item.text for item in sense.paraphrases]) for sense in held["senses"]])
    print([(item.text, item.sense, item.frequency, item.is_lemma) for item in held["details"]])
    print(held["explanation"].examples[0].translations)


def main(path):
    with ppdb.open(path) as db:
        use(objects(db))


if __name__ == "__main__":
    main(sys.argv[1])
