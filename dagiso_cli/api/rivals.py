"""The graphs that no data can tell from a given one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf

from dagiso_cli import api, fitting, identifiability
from dagiso_cli.budget import Budget, Unfinished, in_force
from dagiso_cli.equivalence.rivals.family import Family as Family
from dagiso_cli.equivalence.rivals.knowledge import Knowledge
from dagiso_cli.equivalence.rivals.summary import EFFORT, summary
from dagiso_cli.equivalence.rivals.summary import Rivals as Rivals
from dagiso_cli.errors import InputError, note
from dagiso_cli.graphs.graph import Graph
from dagiso_cli.graphs.literal import node_text
from dagiso_cli.graphs.names import Name, node_name
from dagiso_cli.readers.knowledge import EdgeList, Tiers, read_edges, read_tiers
from dagiso_cli.readers.sources import GraphLike, as_graph


def rivals(
    graph: GraphLike,
    *,
    dags: bool = False,
    tiers: Tiers | None = None,
    require: EdgeList = (),
    forbid: EdgeList = (),
    keep_loadings: bool = False,
    data: fitting.sample.Sample | fitting.arrays.Data | None = None,
    effect: Sequence[Name] | None = None,
    samples: int | None = None,
    columns: Sequence[str] | None = None,
    drop_incomplete: bool = False,
    missing: fitting.missing.Missing = None,
    estimator: str | None = None,
    cyclic: bool = False,
    equal_variances: bool = False,
    exhaustive: bool = False,
    seed: int = 0,
    budget: Budget | None = None,
) -> Rivals:
    """Find the acyclic graphs without bows that have a graph's nodes, hidden ones too, and its equations.

    Parameters
    ----------
    graph
        If it has a bow, a constraint or, with `cyclic`, a loop, the result is not `complete`.
    dags
        Keep only the rivals that have no bidirected edge.
    tiers
        An order in time, as `"a, b < c"` or `[["a", "b"], "c"]`. No arrow may go back to an earlier tier.
    require, forbid
        Edges that a rival must have, or must lack, as `"a->b, c<->d"` or as a list of pairs (tail, head).
    keep_loadings
        Require every arrow from a hidden node to an observed one.
    data, effect
        Give the range of the total effect of `effect[0]` on `effect[1]` over the rivals. By default these are
        the graph's exposure and outcome. `data` and the five arguments after `effect` are as in `fit`.
    exhaustive
        Finish the count and the range, however long that takes. By default each gets a few seconds' work.
    seed
        The seed of the random point, which is needed only where independences do not define the model.

    Returns
    -------
    Rivals
        A summary. Iterate over it for the graphs themselves.

    Raises
    ------
    EngineError
        If the budget runs out. If only the count was unfinished, the error's `partial` is the summary.

    Examples
    --------
    >>> found = rivals("x->m->y")
    >>> found.count, found.pairs[0][:3]
    (5, ('m', 'x', ('->', '<-', '<->')))
    >>> [rival.bidirected for rival in rivals("x->m->y", tiers="x < m < y")]
    [(), (('m', 'x'),)]
    """
    graph, budget = as_graph(graph, cyclic), budget or Budget()
    graph = graph.with_equal_variances() if equal_variances else graph
    known = knowledge(dags, [] if tiers is None else [tiers], require, forbid, keep_loadings)
    reads = samples is not None or columns is not None or missing is not None or drop_incomplete
    if data is None:
        if effect is not None or estimator is not None or reads:
            raise InputError("effect, estimator and the arguments that say how to read data all need data")
        with in_force(budget):
            return summarised(Family(graph, known, budget, cyclic, seed), exhaustive)
    ends = effect_ends(graph, effect, cyclic, estimator)
    if not isinstance(data, fitting.sample.Sample):
        data = fitting.arrays.sample_of(graph, data, columns, samples, drop_incomplete, missing)
    elif reads:
        raise InputError("these data are already read; samples, missing and drop_incomplete go to read_data")
    with in_force(budget):
        found = summarised(Family(graph, known, budget, cyclic, seed, ends), exhaustive, data, ends)
    for problem in found.effect.problems if found.effect else ():
        note(problem)
    return found


def knowledge(
    dags: bool, tiers: Iterable[Tiers], require: EdgeList, forbid: EdgeList, keep_loadings: bool
) -> Knowledge:
    orders = tuple(sorted(set(map(read_tiers, tiers))))
    return Knowledge(
        dags, orders, read_edges(require, "require"), read_edges(forbid, "forbid"), keep_loadings
    )


def effect_ends(
    graph: Graph, effect: Sequence[Name] | None, cyclic: bool, estimator: str | None
) -> list[str]:
    """The cause and the outcome. The request is checked as `fit` checks it, before any data are read."""
    identifiability.quantities.check_causal(graph)
    if effect is None:
        exposures, outcomes = graph.analysis.exposures, graph.analysis.outcomes
        if len(exposures) != 1 or len(outcomes) != 1:
            raise InputError("--data needs --effect X Y, unless the graph marks one exposure and one outcome")
        effect = *exposures, *outcomes
    ends = [] if isinstance(effect, str) else list(map(node_name, effect))
    if len(set(ends)) != 2 or len(ends) != 2:
        raise InputError("--effect takes two different nodes, the cause and the outcome")
    for name in ends:
        if name not in graph.position:
            raise InputError(f"--effect: {node_text(name)} is not a node of the graph")
    api.fitting.models_to_fit([graph], cyclic, 0.05, estimator)
    return ends


def summarised(
    family: Family, exhaustive: bool, sample: fitting.sample.Sample | None = None, ends: Sequence[str] = ()
) -> Rivals:
    """The summary, with the range of an effect if there are data."""
    effect = None
    if sample is not None:
        most = None if exhaustive else fitting.rival_effects.MOST_RIVALS
        effect = fitting.rival_effects.effect_range(family, sample, ends[0], ends[1], most)
    try:
        return replace(summary(family, inf if exhaustive else EFFORT), effect=effect)
    except Unfinished as error:
        error.partial = error.partial and replace(error.partial, effect=effect)
        raise
