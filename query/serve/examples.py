"""An example pair as a page can draw it."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from ppdb.lang import language
from ppdb.query.serve import answers
from ppdb.records import Example


def drawable(example: Example, lang: str, score: float) -> answers.Example:
    """One that no model has aligned gets its two phrases as a pair with `score`, and its runs of equal words."""
    pairs = [answers.PhrasePair(*pair) for pair in example.pairs]
    if not pairs:
        pairs = [answers.PhrasePair(example.a_span, example.b_span, score), *_equal_runs(example)]
    return answers.Example(
        kind=example.kind,
        a=example.a,
        b=example.b,
        a_written=language(lang).spaced(example.a),
        b_written=language(lang).spaced(example.b),
        a_span=example.a_span,
        b_span=example.b_span,
        pivot=example.pivot,
        translations=example.translations,
        pairs=sorted(pairs, key=lambda pair: pair.a),
    )


def _equal_runs(example: Example) -> Iterator[answers.PhrasePair]:
    matcher = SequenceMatcher(None, _outside(example.a, example.a_span), _outside(example.b, example.b_span), False)
    for a, b, size in matcher.get_matching_blocks()[:-1]:
        yield answers.PhrasePair((a, a + size), (b, b + size), 1.0)


def _outside(words: list[str], span: tuple[int, int]) -> list[object]:
    """The words in lower case, with something that equals nothing for each one in the span."""
    return [object() if n in range(*span) else word.lower() for n, word in enumerate(words)]
