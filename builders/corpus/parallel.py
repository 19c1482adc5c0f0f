"""All the text of one language pair, as the read stage takes it."""

from typing import NamedTuple

from ppdb.builders.corpus.filtering import Feed
from ppdb.builders.corpus.pairs import LanguagePair, ReadOptions


class Parallel(NamedTuple):
    """All the sentence pairs of one language pair, from any number of corpora."""

    languages: LanguagePair
    # Changes whenever the pairs could.
    identity: object
    feeds: list[Feed]
    options: ReadOptions
    # About how much text there is.
    megabytes: float
    pairs: float
    # The build added it as a further pivot: its other language isn't stored, and no report counts it.
    is_extra: bool = False
    is_starter: bool = False

    @property
    def linked(self) -> bool:
        return bool(self.options.links)

    @property
    def tokenized(self) -> bool:
        return self.options.tokenized or self.linked
