"""Dutch."""

from collections.abc import Iterator, Sequence

from ppdb import tags
from ppdb.lang import libraries
from ppdb.lang.inflected import Inflected


class Dutch(Inflected):
    verb_place = -1

    def _parts_of_speech(self, word: str) -> int:
        return tags.VERB if {f"{word}d", f"{word}de"} & set(libraries.paradigm(self.code, word)) else 0

    def named(self, lemma: str, forms: Sequence[str], pos: int) -> Iterator[tuple[str, str]]:
        """A participle gains a ge, and a strong past is the form whose plural isn't the infinitive."""
        if not self.parts_of_speech(lemma):
            yield from super().named(lemma, forms, pos & ~tags.VERB)
            return
        with_ge = [form for form in forms if form.count("ge") > lemma.count("ge") and len(form) > len(lemma)]
        finite = [form for form in forms if form not in with_ge]
        yield from (("participle", form) for form in with_ge if not form.endswith("e"))
        strong = [form for form in finite if f"{form}en" in finite and f"{form}t" not in finite]
        strong = [form for form in strong if not form.startswith(lemma[:-3]) and form[:-1] not in finite]
        for past in strong:
            yield "past", past
            yield "past plural", f"{past}en"
        yield from super().named(lemma, [form for form in finite if not form.startswith(tuple(strong))], tags.VERB)


LANGUAGE = Dutch
