"""The stages that ranking a language reads, besides its graph."""

from collections.abc import Sequence

from ppdb.builders.pivot.graph import Graph
from ppdb.builders.pivot.pivoting import propose
from ppdb.builders.rank import candidates, traits
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.builders.rank.neighbours import Text, count_neighbours
from ppdb.builders.rank.relations import relate
from ppdb.builders.rank.units import find_units
from ppdb.builders.runtime import memory
from ppdb.builders.runtime.arrays import Arrays
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.records import EncoderSettings


def plain_lexicon(space: Workspace, lang: str, graph: Stage, proposed: int) -> Lexicon:
    """For ranking by probabilities alone, as the paper does."""
    return Lexicon(lang, Graph(graph.folder), Arrays(propose(space, lang, graph, proposed, 0.0).folder))


def full_lexicon(
    space: Workspace, lang: str, graph: Stage, texts: Sequence[Text], earlier: Sequence[Lexicon] = ()
) -> Lexicon:
    """Our ranker also reads each phrase's traits, neighbours and relations. `with_units` adds the candidates."""
    analysed = traits.describe(space, lang, graph, earlier)
    return Lexicon(
        lang=lang,
        graph=Graph(graph.folder),
        analysed=Arrays(analysed.folder),
        neighbours=Arrays(count_neighbours(space, lang, analysed, texts).folder),
        relations=Arrays(relate(space, lang, graph).folder),
    )


def with_units(space: Workspace, lexicon: Lexicon) -> Lexicon:
    return with_proposals(space, lexicon._replace(units=Arrays(find_units(space, lexicon).folder)))


def with_proposals(space: Workspace, lexicon: Lexicon) -> Lexicon:
    """For every phrase, or once the units are known for those alone, since nothing reads a fragment's."""
    pooled, verbatim = (
        propose(space, lexicon.lang, lexicon.graph, candidates.PROPOSED, candidates.DAMPING, traits, lexicon.units)
        for traits in (None, lexicon.analysed)
    )
    return lexicon._replace(proposals=Arrays(pooled.folder), written=Arrays(verbatim.folder))


def with_vectors(
    space: Workspace,
    lexicons: Sequence[Lexicon],
    encoder: EncoderSettings,
    budget: int | None,
    earlier: Sequence[Lexicon] = (),
) -> list[Lexicon]:
    """The model takes the memory of the worker processes, which it has no use for."""
    from ppdb.builders.rank.vectors import embed, forget_model

    space.scheduler.dismiss_workers()
    embedded = []
    for lexicon in lexicons:
        stage = embed(space, lexicon, encoder, budget, earlier=[one for one in earlier if one.lang == lexicon.lang])
        embedded.append(lexicon._replace(vectors=Arrays(stage.folder)))
    forget_model()
    memory.release()
    return embedded
