"""A large corpus made of copies of a small one, with a vocabulary that keeps growing.

Each copy swaps the letters of its rarer words by a cipher of its own. Both sides use the same one, so a word keeps its
translation, a name is still spelt alike on both sides, and a word's forms still share their first letters.
"""

import random
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppdb.builders.runtime.groups import Groups, by_equality
from ppdb.builders.runtime.ragged import python_texts, starts_of

# All but this many of the two sides' commonest words are respelt. A span of words that are kept occurs in every copy,
# and so counts as recurring. With 7,000 words a side kept, that gave 1.8 times the verbatim phrase pairs that a tenth
# of the Hansards has; with 200, 1.05 times.
KEPT_WORDS = 300
_ALPHABETS = ("aeiou", "bcdfghjklmnpqrstvwxyz")


def cipher(copy):
    """Vowels for vowels and consonants for consonants."""
    chance = random.Random(copy)
    swapped = "".join("".join(chance.sample(letters, len(letters))) for letters in _ALPHABETS)
    plain = "".join(_ALPHABETS)
    return str.maketrans(plain + plain.upper(), swapped + swapped.upper())


def write_copies(sources, targets, pairs, copies):
    """Write copies of the first `pairs` lines of two tokenised files. Returns how many distinct words they have."""
    lines = []
    for source in sources:
        with open(source, encoding="utf-8", newline="\n") as file:
            lines += [line.removesuffix("\n") for line in islice(file, pairs)]
    pairs = len(lines) // 2
    sentences = pc.split_pattern(pa.array(lines, pa.large_string()), " ")
    del lines
    tokens, types = by_equality(sentences.flatten())
    lengths = sentences.value_lengths().to_numpy()
    # A token is a row of the types, followed by the types as they are respelt.
    rows = tokens.of_rows + len(types) * _is_respelt(tokens, types, lengths)
    is_used = np.bincount(rows, minlength=2 * len(types)) > 0
    starts, words = starts_of(lengths), set()
    for target in targets:
        target.write_bytes(b"")
    for copy in range(copies):
        table = cipher(copy)
        spellings = pa.concat_arrays(
            [types, pa.array([text.translate(table) for text in python_texts(types)], types.type)]
        )
        words.update(python_texts(pc.utf8_lower(spellings.filter(is_used))))
        written = pc.binary_join(
            pa.LargeListArray.from_arrays(starts, spellings.take(rows)), pa.scalar(" ", types.type)
        )
        for side, target in enumerate(targets):
            with open(target, "a", encoding="utf-8", newline="\n") as file:
                file.writelines(f"{line}\n" for line in python_texts(written.slice(side * pairs, pairs)))
    return len(words)


def _is_respelt(tokens, types, lengths):
    """For each token. A pair with no rare word has each side's rarest respelt, or its copies would be duplicates."""
    words, _ = by_equality(pc.utf8_lower(types))
    ranks = np.argsort(np.argsort(-words.sums(tokens.sums()), kind="stable")).astype(np.int32)
    has_letters = pc.match_substring_regex(types, "[A-Za-z]").to_numpy(zero_copy_only=False)
    ranks, is_word = ranks[words.of_rows][tokens.of_rows], has_letters[tokens.of_rows]
    is_rare = is_word & (ranks >= KEPT_WORDS)
    sentences = Groups(np.repeat(np.arange(len(lengths), dtype=np.int32), lengths), len(lengths))
    has_rare = sentences.take(is_rare).sums().reshape(2, -1).any(0)
    rarest = sentences.best_row(ranks, among=is_word & ~np.tile(has_rare, 2)[sentences.of_rows])
    is_rare[rarest[rarest >= 0]] = True
    return is_rare
