"""The names of the senses of 40 ambiguous words in each language, to be read, and the time of a lookup.

python -m benchmarks.sense_names [DATABASE]
"""

import sys
import time

import ppdb
from benchmarks.lexicons import WORK
from benchmarks.report import row, table

WORDS = {
    "en": """bank spring bat bright charge fine light match mean note plant play right rock run scale seal sentence suit
    tie train trip watch address board book case change close cold court draw fair fire firm hard issue kind present
    state""".split(),
    "ja": """掛ける 甘い 取る 引く 切る 立つ 出る 上がる 落ちる 当たる 手 目 口 頭 顔 足 先 道 筋 気 山 波 味 種 首
    高い 重い 固い 明るい 厳しい 適当 結構 勝手 調子 都合 具合 ポイント カット ライト 見る""".split(),
}
ROUNDS = 10


def milliseconds(db, words):
    start = time.process_time()
    for word in words * ROUNDS:
        db.senses(word)
    return 1000 * (time.process_time() - start) / (len(words) * ROUNDS)


def main(database=WORK / "default.ppdb"):
    db = ppdb.open(database)
    table("word", "names")
    for words in WORDS.values():
        for word in words:
            row(word, "; ".join(sense.name for sense in db.senses(word)))
    table("language", "senses", "named by the first row alone", "CPU ms a lookup")
    for lang, words in WORDS.items():
        senses = [sense for word in words for sense in db.senses(word)]
        row(
            lang, len(senses), sum(sense.name == sense.paraphrases[0].text for sense in senses), milliseconds(db, words)
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
