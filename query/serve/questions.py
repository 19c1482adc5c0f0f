"""What each route takes. No field is a path, a model's name or a regular expression."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from ppdb import tags
from ppdb.query.serve.limits import LIMITS

if TYPE_CHECKING:
    PartOfSpeech = str
    Entailment = str
else:
    PartOfSpeech = Literal[*tags.PARTS_OF_SPEECH]
    Entailment = Literal[*tags.ENTAILMENTS]

Phrase = Annotated[str, Field(min_length=1, max_length=LIMITS.phrase)]
Sentence = Annotated[str, Field(min_length=1, max_length=LIMITS.sentence)]
Text = Annotated[str, Field(max_length=LIMITS.text)]
Offset = Annotated[int, Field(ge=0, description="In Unicode code points, from 0.")]
Count = Annotated[int, Field(ge=1, le=LIMITS.k, description="The most to give.")]
Share = Annotated[float, Field(ge=0, le=1)]


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")


class InLanguage(Question):
    lang: str | None = Field(None, min_length=2, max_length=10, description="A language's code. Default: detected.")


class Filtered(InLanguage):
    k: Count = 10
    min_score: Share | None = Field(None, description="Leave out lower scores. 0 gives the whole list.")
    pos: PartOfSpeech | None = Field(None, description="Only this part of speech.")
    all_registers: bool = Field(False, description="Include archaic, vulgar and derogatory paraphrases.")
    entailment: list[Entailment] = Field(default_factory=list, description="Only these of PPDB 2.0's labels.")
    simpler: bool = Field(False, description="Only wording that is more frequent than the phrase.")

    def filters(self) -> dict[str, Any]:
        """Those that were given. A lookup with none is faster."""
        return {name: getattr(self, name) for name in self.model_fields_set & _FILTERS}


_FILTERS = Filtered.model_fields.keys() - {"k", "lang"}


class LookupQuestion(Filtered):
    phrase: Phrase
    suggest: bool = Field(True, description="On a miss, look for entries spelt nearly alike. That takes longer.")


class CompleteQuestion(InLanguage):
    prefix: Phrase
    k: Count = 10


class ExplainQuestion(InLanguage):
    phrase: Phrase
    paraphrase: Phrase


class FindQuestion(InLanguage):
    text: Text


class ReplaceQuestion(InLanguage):
    text: Text
    start: Offset
    end: Offset
    paraphrase: Phrase


class ContextQuestion(Filtered):
    phrase: Phrase
    context: Text = Field(description="A text that holds the phrase.")
    at: Offset | None = Field(None, description="The code point at which the phrase starts. Default: its first use.")


class SubstituteQuestion(Filtered):
    text: str = Field(max_length=LIMITS.substitute_text)
    k: Count = 5
    min_score: Share | None = Field(None, description="Leave out lower scores in the sentence. Default: 0.6.")


class ValidateQuestion(InLanguage):
    phrase: Phrase
    paraphrase: Phrase
    context: Text | None = Field(None, description="A text that holds the phrase. Default: judge the pair in general.")
    at: Offset | None = Field(None, description="The code point at which the phrase starts. Default: its first use.")


class SapphireQuestion(InLanguage):
    a: Sentence
    b: Sentence


class AugmentQuestion(InLanguage):
    text: Text = Field(description=f"With a model, up to {LIMITS.substitute_text} code points.")
    n: int = Field(1, ge=1, le=LIMITS.n, description="How many rewrites.")
    distinct: bool = Field(False, description="Only rewrites that differ from the text and from each other.")
    seed: int = Field(0, ge=-(1 << 63), lt=1 << 63)
    rate: Share = Field(0.1, description="About what share of the words is replaced.")
    min_score: Share | None = None
    protect: list[Phrase] = Field(default_factory=list, max_length=LIMITS.items, description="Phrases to leave alone.")
    keep: list[tuple[Offset, Offset]] = Field(
        default_factory=list, max_length=LIMITS.items, description="The start and end of each span to leave alone."
    )
    validates: bool = Field(False, alias="validate", description="A model must support each edit.")
    contextual: bool = Field(False, description="A model chooses the edits.")


class Pair(Question):
    phrase: Phrase
    paraphrase: Phrase


class PairOrPhrase(Question):
    phrase: Phrase
    paraphrase: Phrase | None = Field(None, description="With none, it is about `phrase` in every list.")
