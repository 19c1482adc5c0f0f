"""The stages that ranking a language reads, besides its graph."""

from collections.abc import Sequence

from ppdb.builders.pivot.graph import Graph
from ppdb.builders.pivot.pivoting import propose
from ppdb.builders.rank import candidates, traits
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.builders.rank.neighbours import Text, count_neighbours
from ppdb.builders.runtime.arrays import Arrays
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.records import EncoderSettings


def plain_lexicon(space: Workspace, lang: str, graph: Stage, proposed: int) -> Lexicon:
    """For ranking by probabilities alone, as the paper does."""
    return Lexicon(lang, Graph(graph.folder), Arrays(propose(space, lang, graph, proposed, 0.0).folder))


def full_lexicon(
    space: Workspace,
    lang: str,
    graph: Stage,
    texts: Sequence[Text],
    encoder: EncoderSettings | None,
    embedded_phrases: int | None,
) -> Lexicon:
    """Our ranker also reads each phrase's traits and neighbours, and its vector if there is an encoder."""
    analysed = traits.describe(space, lang, graph)
    lexicon = Lexicon(
        lang=lang,
        graph=Graph(graph.folder),
        proposals=Arrays(propose(space, lang, graph, candidates.PROPOSED, candidates.DAMPING).folder),
        written=Arrays(propose(space, lang, graph, candidates.PROPOSED, candidates.DAMPING, analysed).folder),
        analysed=Arrays(analysed.folder),
        neighbours=Arrays(count_neighbours(space, lang, graph, texts).folder),
    )
    if encoder is None:
        return lexicon
    from ppdb.builders.rank.vectors import embed, forget_model

    with space.model_turn:
        vectors = embed(space, lang, graph, encoder, embedded_phrases)
        forget_model()
    return lexicon._replace(vectors=Arrays(vectors.folder))
