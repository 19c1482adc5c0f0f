"""Where a Japanese sentence can be changed: whole words with their endings, as MeCab sees them."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from ppdb import tags
from ppdb.lang.ja.tokens import morphemes
from ppdb.lang.records import Place
from ppdb.lang.swaps import Setting, Swap, swaps
from ppdb.text import printable

_NOUNS = ("一般", "サ変接続")
# Verbs and adjectives whose meaning lies in what they combine with.
_LIGHT = frozenset(
    "する なる ある いる できる いう 言う 思う 行く 来る くる 見る やる とる かける つく つける 持つ 出る "
    "ない いい よい".split()
)
_ENDINGS = ("た", "て", "で", "ます", "だ")


class Token(NamedTuple):
    start: int
    end: int
    text: str
    pos: str
    subclass: str
    form: str
    base: str


EDGE = Token(0, 0, "", "記号", "", "", "")


def tokens_of(text: str) -> list[Token]:
    tokens, end = [], 0
    text = printable(text).encode("utf-8", "replace").decode()
    for one in morphemes(text):
        start = text.index(one.text, end)
        end = start + len(one.text)
        tokens.append(Token(start, end, one.text, one.pos, one.subclass, one.form, one.base))
    return tokens


def places(text: str, known: set[tuple[int, int]]) -> Iterator[Place]:
    tokens = [EDGE, *tokens_of(text), EDGE, EDGE, EDGE]
    for n, token in enumerate(tokens[1:-3], 1):
        before = tokens[n - 1]
        found = None if _opens_compound(before) or token.base in _LIGHT or token.base == "*" else _word(tokens, n)
        if found and (found.start, found.end) in known:
            yield found


def _opens_compound(token: Token) -> bool:
    return token.pos == "接頭詞" or token.pos == "名詞" and token.subclass != "副詞可能" or token.form == "連用形"


def index_of(rows: Iterable[Swap]) -> dict[str, list[Swap]]:
    index: dict[str, list[Swap]] = {}
    for swap in rows:
        index.setdefault(swap.phrase, []).append(swap)
    return index


@cache
def _index(least: float) -> dict[str, list[Swap]]:
    return index_of(swaps("ja", least))


def vetted_places(text: str, least: float = 0) -> Iterator[Place]:
    return places_of(text, _index(least))


def places_of(text: str, index: dict[str, list[Swap]]) -> Iterator[Place]:
    """The phrases of swaps.tsv, each of up to three tokens."""
    tokens = [EDGE, *tokens_of(text), *[EDGE] * 5]
    sentence = {token.text for token in tokens}
    for n in range(1, len(tokens) - 5):
        is_free = tokens[n].pos == "助詞" or not _opens_compound(tokens[n - 1])
        for last in range(n, n + 3) if is_free else ():
            head = "".join(token.text for token in tokens[n:last])
            setting = Setting({tokens[last + 1].text}, {tokens[n - 1].text or "<start>"}, sentence)
            for phrase in {head + tokens[last].text, head + tokens[last].base} if tokens[last].text else ():
                for swap in index.get(phrase, ()):
                    if swap.fits(setting) and (place := _as_kind(swap.kind, tokens, n, last)):
                        others = "|".join(_any_form(other, swap.kind) for other in swap.paraphrases)
                        yield place._replace(pattern=f"(?=(?:{others})$){place.pattern or '.*'}", vetted=True)


def _as_kind(kind: str, tokens: list[Token], first: int, last: int) -> Place | None:
    start, after = tokens[first].start, tokens[last + 1]
    if kind == "particle":
        return Place(start, tokens[last].end) if tokens[first].pos == "助詞" else None
    if tokens[first].pos == "助詞" and _opens_compound(tokens[first - 1]):
        return None
    if kind == "verbal":
        return Place(start, tokens[last].end) if after.base in ("する", "できる") else None
    if kind == "verb":
        return _verb(start, tokens, last) if tokens[last].pos == "動詞" and tokens[last].subclass == "自立" else None
    if kind == "adjective":
        return _word(tokens, first) if first == last else None
    bound = after.subclass == "接尾" or after.pos == "助動詞" and after.base not in ("だ", "です") or after.text == "な"
    if kind == "noun":
        suffix = first == last and tokens[last].subclass == "接尾"
        is_verb = is_a_bare_verb(tokens[first - 1], tokens[last], after)
        bound = bound or suffix or is_verb or after.pos == "名詞" or after.base in ("する", "できる", "て")
    else:
        bound = bound or after.pos in ("助詞", "助動詞") and tokens[last].subclass != "副詞可能"
    return None if bound else Place(start, tokens[last].end)


def _any_form(phrase: str, kind: str) -> str:
    if kind == "verb":
        return re.sub("する$|.$", "", phrase) + "(?:する|[ぁ-ん]?(?:[ただてで]|ます|ました)?)"
    return phrase + "な?" * (kind == "adjective")


def is_a_bare_verb(before: Token, token: Token, after: Token) -> bool:
    """A verbal noun with an object and no する, as in a headline or a request: 郵便局をチェック."""
    return before.text == "を" and token.subclass == "サ変接続" and after.pos == "記号"


def _word(tokens: list[Token], n: int) -> Place | None:
    token, after = tokens[n], tokens[n + 1]
    if is_a_bare_verb(tokens[n - 1], token, after):
        return None
    if token.pos == "動詞" and token.subclass == "自立":
        return _verb(token.start, tokens, n)
    if token.subclass == "サ変接続" and after.base == "する":
        return _verb(token.start, tokens, n + 1)
    if token.subclass == "形容動詞語幹":
        if after.text == "な" and tokens[n + 2].pos == "名詞" and tokens[n + 2].subclass != "非自立":
            return Place(token.start, after.end, tags.ADJECTIVE, ".+[ない]")
        return Place(token.start, token.end, tags.ADJECTIVE, ".+[^いなた]") if after.base in ("だ", "です") else None
    if token.pos == "形容詞" and token.subclass == "自立" and token.form == "基本形":
        before_noun = after.pos == "名詞" and after.subclass in _NOUNS
        return Place(token.start, token.end, tags.ADJECTIVE, ".+[ない]" if before_noun else ".+い")
    if (
        token.pos == "名詞"
        and token.subclass in _NOUNS
        and (after.pos in ("助詞", "記号") or after.base in ("だ", "です"))
    ):
        return Place(token.start, token.end, tags.NOUN, ".*[^るうくすつむぶぐ]")
    if token.pos == "副詞" and after.pos not in ("助詞", "助動詞") and after.base != "する":
        return Place(token.start, token.end, tags.ADVERB)
    return None


def _verb(start: int, tokens: list[Token], last: int) -> Place | None:
    """A verb in its plain, past, te or polite form. Any other ending could need another stem."""
    while tokens[last + 1].base in _ENDINGS and tokens[last].form.startswith("連用"):
        last += 1
    if tokens[last].form not in ("基本形", "*"):
        return None
    ending = {"た": "[ただ]", "だ": "[ただ]", "て": "[てで]", "で": "[てで]"}.get(
        tokens[last].text, "[うくぐすつぬぶむる]"
    )
    return Place(start, tokens[last].end, tags.VERB, f".+{ending}")
