"""The masked language model's own candidates, for a sense or a phrase that the database lacks."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ppdb import tags
from ppdb.lang import Language
from ppdb.query.context.gaps import Gap
from ppdb.query.context.predictions import Prediction, likeliest, subwords_of

if TYPE_CHECKING:
    from ppdb.neural.masked import MaskedModel

_PROPOSED = 4
# A subword that is rarer than this in running text is taken for a piece of a word.
_LEAST_FREQUENCY = 1e-6


def proposals(
    model: "MaskedModel", prediction: Prediction, gap: Gap, known: Language, is_barred: Callable[[str], bool]
) -> list[str]:
    """Whole content words, the likeliest first. None `is_barred`, or is a form of another or the phrase."""
    found: list[str] = []
    contents = [known.analyse(known.key(gap.phrase)).content]
    for subword in likeliest(prediction.copied).tolist():
        written = model.text_of(subword)
        text = written if known.capitalises_nouns or not gap.phrase[0].isupper() else known.lower(written)
        key = known.key(text)
        if not _is_word(text, key, known) or is_barred(text):
            continue
        analysis = known.analyse(key)
        is_whole = not known.space or subwords_of(model, gap.filled(text, known)) == [subword]
        is_neutral = not analysis.tag & tags.ANY_REGISTER and not analysis.names
        if is_whole and is_neutral and analysis.content and analysis.content not in contents:
            contents.append(analysis.content)
            found.append(text)
            if len(found) == _PROPOSED:
                break
    return found


def _is_word(text: str, key: str, known: Language) -> bool:
    is_name = text != known.lower(text) and not known.capitalises_nouns
    is_common = known.frequency(key) >= _LEAST_FREQUENCY
    return (
        text.isalpha()
        and len(text) > 1
        and known.is_lexical(text)
        and is_common
        and not is_name
        and known.is_content(key)
    )
