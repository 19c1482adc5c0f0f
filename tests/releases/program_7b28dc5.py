"""A program that was written against release 7b28dc5. Never edit it to make it pass."""

import re
import sys

import ppdb


def judge(validator: ppdb.Validator, phrase: str, paraphrase: str) -> ppdb.Validation:
    return validator.validate(phrase, paraphrase)


def augmenter(db):
    own = {"old desk": ["antique table"], "C++ (book)": "manual"}
    block = [("big", "large")]
    return ppdb.Augmenter(db, seed=3, rate=1, min_score=0.1, protect=["blue car"], block=block, add=own)


def objects(db):
    """What the program hands to other processes, and keeps in its cache."""
    rewritten = augmenter(db).rewrite("She bought the old desk.")
    return {
        "database": db,
        "augmenter": augmenter(db),
        "paraphrases": db.paraphrases("car"),
        "details": db.details("car"),
        "matches": db.find("He bought the car."),
        "rewritten": rewritten,
        "tokens": augmenter(db).rewrite_tokens(["She", "bought", "the", "car"], ["O", "O", "O", "O"]),
        "explanation": ppdb.explain(db, "car", "automobile"),
        "verification": ppdb.verify(db.info()["path"]),
        "alignment": ppdb.Alignment(["a", "b"], ["x", "y"], [(0, 0), (1, 1)]),
        "error": ppdb.InputError("a cause; a remedy"),
    }


def use(held):
    db, augment = held["database"], held["augmenter"]
    print(db.languages, len(db), "Car" in db, db.language_of("車"), list(db.phrases("en", prefix="ca")))
    print([(text, score) for text, score in db.paraphrases("自動車", k=1, lang="ja", min_score=0.01)])
    print([[item.text for item in found] for found in db.paraphrases_many(["bought", "zzz"], all_registers=True)])
    print(db.suggest("carr"), [item.text for item in db.sample("creepy", 1, seed=1)])
    for text in ("She bought the old desk.", "The big car, the blue car.", "A C++ (book) here.", "彼は車を買った。"):
        print(augment(text), augment(text, epoch=1))
    print(held["paraphrases"], held["matches"], held["rewritten"].text, held["rewritten"].edits, held["tokens"].tokens)
    print([(item.text, item.pos, item.pivots, item.counts) for item in held["details"]])
    print(held["explanation"].rank, held["explanation"].examples[0].b, held["verification"].sha256)
    print(held["alignment"].links, isinstance(held["error"], ValueError), isinstance(held["error"], ppdb.Error))


def main(path):
    with ppdb.open(path) as db:
        use(objects(db))
        ppdb.export(db, "pairs.tsv", lang="en")
    with open("pairs.tsv", encoding="utf-8") as pairs:
        print([line for line in pairs if re.match("en\tcar\t", line)])
    with ppdb.open(ppdb.import_file("pairs.tsv", "again.ppdb").path) as again:
        print(again.paraphrases("car"))
    print("torch" in sys.modules)


if __name__ == "__main__":
    main(sys.argv[1])
