"""What is grammar and what is content in a Japanese phrase."""

import re
from collections.abc import Sequence
from functools import cache

from ppdb import tags
from ppdb.lang import records
from ppdb.lang.ja import slots
from ppdb.lang.ja.conjugation import GODAN, I_ADJECTIVE, ICHIDAN, IKU, KURU, NA_ADJECTIVE, SURU, SURU_NOUN
from ppdb.lang.ja.tokens import Morpheme, morphemes
from ppdb.lang.records import (
    ALONE_ONLY,
    BARRIER,
    LIGHT_VERB,
    NOT_FIRST,
    NOT_LAST,
    TRIM_FIRST,
    TRIM_LAST,
    Analysis,
    Slot,
    TokenRule,
)

_POS = {"名詞": tags.NOUN, "動詞": tags.VERB, "形容詞": tags.ADJECTIVE, "連体詞": tags.ADJECTIVE, "副詞": tags.ADVERB}
_CLASSES = {"五段・カ行促音便": IKU, "五段・ラ行特殊": 0, "五段・ワ行ウ音便": 0, "五段": GODAN, "一段": ICHIDAN,
            "サ変・スル": SURU, "サ変・−スル": 0, "カ変": KURU, "形容詞": I_ADJECTIVE}  # fmt: skip
_NOUN_CLASSES = {"サ変接続": SURU_NOUN, "形容動詞語幹": NA_ADJECTIVE | tags.ADJECTIVE}
_ASPECTS = frozenset(
    "いる てる でる ある おる おく とく しまう ちゃう じゃう くる いく 行く 来る みる くれる くださる 下さる "
    "もらう いただく 頂く あげる やる なさる なる".split()
)
_NEGATIONS = ("ない", "ぬ", "ん", "まい")
_ALWAYS_NEGATED = re.compile("シレ|チガイ|スギ|カカワラ")
_MODAL_VERBS = ("する", "いける", "行ける", "なる")
# With no word before it, the tagger takes one of these particles for a conjunction.
_PARTICLE_CONJUNCTIONS = ("で", "が", "と")
_DEMONSTRATIVES = ("この", "その", "あの")
_NUMBER = re.compile(
    "[〇一二三四五六七八九十百千万億壱弐参弎0-9]+つ?|(ひと|ふた|みっ|よっ|いつ|むっ|なな|やっ|ここの)つ"
    "|ゼロ|ワン|ツー|スリー|フォー|ファイブ|シックス|セブン|エイト|ナイン|テン"
)
_TO_KATAKANA = {code: code + 0x60 for code in range(0x3041, 0x3097)}
_POTENTIAL = str.maketrans("えけげせてねべめれ", "うくぐすつぬぶむる")
_NEGATING = "不非無未反"
_SCRIPTS = (records.KATAKANA, records.HIRAGANA, records.KANJI, records.LATIN)
# It has a group for each of them.
_ONE_SCRIPT = re.compile("([\u30a1-\u30fc]+)|([\u3041-\u3096ー]+)|([\u3005\u3400-\u9fff]+)|([ -~]+)")


@cache
def _tag(pos: str, subclass: str, conjugation: str) -> int:
    found = next((bits for name, bits in _CLASSES.items() if conjugation.startswith(name)), 0)
    return _POS.get(pos, tags.OTHER) | found | (_NOUN_CLASSES.get(subclass, 0) if pos == "名詞" else 0)


def _is_grammar(pos: str, subclass: str, base: str) -> bool:
    """A particle, an auxiliary, or a verb that only adds aspect, voice or politeness."""
    if pos == "動詞":
        return subclass == "非自立" and base in _ASPECTS or base in ("れる", "られる")
    return pos in ("助詞", "助動詞", "フィラー") and base != "たい"


def token_rule(text: str, tag: str) -> TokenRule:
    pos, subclass, conjugation, form, base = tag.split(",")
    token = Morpheme(text, pos, subclass, conjugation, form, base, reading="")
    flags = 0
    if pos == "記号" or not any(map(str.isalnum, text)):
        flags = BARRIER
    elif pos == "助動詞" and base in (*_NEGATIONS, "たい"):
        flags = NOT_FIRST
    elif text == "は" or subclass == "代名詞":
        flags = ALONE_ONLY
    elif _is_grammar(pos, subclass, base):
        flags = TRIM_FIRST | TRIM_LAST | (0 if pos == "助詞" else NOT_FIRST)
    elif subclass in ("接尾", "非自立"):
        flags = NOT_FIRST | (TRIM_LAST if text in ("の", "ん", "こと", "よう") else 0)
    elif text in _DEMONSTRATIVES:
        flags = TRIM_FIRST | TRIM_LAST
    elif pos == "接頭詞":
        flags = NOT_LAST
    if base == "する":
        flags |= LIGHT_VERB
    last = base if base != "*" and conjugation != "*" else text
    texts = text, text, last, last
    return TokenRule(
        flags, texts, _tag(pos, subclass, conjugation), slots.verbatim_flags(token), slots.word_class(token)
    )


def analyse(key: str) -> Analysis:
    tokens = morphemes(key)
    written = _ONE_SCRIPT.fullmatch(key)
    script = _SCRIPTS[written.lastindex - 1] if written and written.lastindex else records.MIXED
    if not tokens:
        return Analysis(1, [key], script=script)
    first = tokens[0]
    if first.pos == "接続詞" and first.text in _PARTICLE_CONJUNCTIONS and tokens[1:]:
        tokens[0] = first._replace(pos="助詞", subclass="格助詞")
    content, negations = [], 0
    # しなければならない is all grammar, and is told from its like by its whole text.
    is_modal = len(tokens) > 2 and tokens[0].base == "する"
    for n, token in enumerate(tokens):
        if len(tokens) > 1 and token.base in _NEGATIONS and token.pos in ("助動詞", "形容詞"):
            negations += not _is_fixed_negation(tokens, n)
        elif _has_content(token, is_first=n == 0) and not (is_modal and token.base in _MODAL_VERBS):
            content.append(token.text if token.base == "*" else _without_potential(token.base, token.conjugation))
    affix = key[0] if key[0] in _NEGATING and len(key) > 2 and content else ""
    if affix:
        content = [word for word in (content[0].removeprefix(affix), *content[1:]) if word]
    last, words = tokens[-1], [token.text for token in tokens]
    inflected = last.form not in ("*", "基本形") or last.pos == "助動詞" and not negations
    return Analysis(
        length=len(tokens),
        content=content,
        particles="" if content else key,
        negations=negations,
        affix=affix,
        numbers=tuple(filter(_NUMBER.fullmatch, words)),
        tag=0 if inflected else _tag(last.pos, last.subclass, last.conjugation),
        inflected=inflected,
        dangling=len(tokens) > 1 and "助詞" in (tokens[0].pos, last.pos),
        reading="".join([token.reading or token.text.translate(_TO_KATAKANA) for token in tokens]),
        script=script,
        is_span=any(map(slots.is_bound, tokens)) or len(tokens) > 1 and tokens[0].text in _DEMONSTRATIVES,
        slot=Slot(slots.front(tokens[0]), slots.ending(last), slots.manner(tokens)),
        anchors=slots.anchors(tokens) if content else slots.aspects(tokens),
        is_fragment=script == records.LATIN or slots.is_fragment(tokens),
        words=words,
        classes=list(map(slots.word_class, tokens)),
        names=[token.text for token in tokens if token.subclass == "固有名詞"],
    )


def _is_fixed_negation(tokens: Sequence[Morpheme], n: int) -> bool:
    """After a particle, these words are only ever negated, and the whole denies nothing: かもしれない is "may"."""
    return n >= 2 and tokens[n - 2].pos == "助詞" and bool(_ALWAYS_NEGATED.fullmatch(tokens[n - 1].reading))


def _has_content(token: Morpheme, is_first: bool) -> bool:
    is_formal_noun = token.subclass == "非自立" and token.pos == "名詞"
    if not is_first and (token.base in ("する", "さ", "さん", "たち", "達", "こと") or is_formal_noun):
        return False
    is_honorific = token.pos == "接頭詞" and token.text in "おご御"
    return not (is_honorific or token.text in _DEMONSTRATIVES or _is_grammar(token.pos, token.subclass, token.base))


def _without_potential(verb: str, conjugation: str) -> str:
    """IPADIC lists 買える as a verb apart from 買う."""
    return verb[:-2] + verb[-2].translate(_POTENTIAL) if conjugation == "一段" and len(verb) > 2 else verb
