"""The keys of many phrases at once."""

import pyarrow as pa
import pyarrow.compute as pc

from ppdb.builders.runtime.ragged import python_texts
from ppdb.lang import language

# Text that needs nothing but lower case, and its language's spacing, to be a key. Turkish has another lower case for I.
_WORD = "[!-%'-HJ-~ß-öø-ÿœа-яぁ-ゖァ-ヺー一-鿿々]+"
_PLAIN = f"^{_WORD}( {_WORD})*$"


def keys_of(texts: pa.Array, lang: str) -> pa.Array:
    known = language(lang)
    keys = pc.ascii_lower(texts)
    if known.space != " ":
        keys = pc.replace_substring(keys, " ", known.space)
    is_odd = pc.invert(pc.match_substring_regex(texts, _PLAIN))
    odd = texts.filter(is_odd).dictionary_encode()
    odd_keys = pa.array(list(map(known.key, python_texts(odd.dictionary))), keys.type)
    return pc.replace_with_mask(keys, is_odd, odd_keys.take(odd.indices))
