"""The formulas of lavaan's syntax for some edges, with all that overrides lavaan's defaults."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import chain, combinations

from dagiso_cli.graphs.graph import Arc, Graph, reachable
from dagiso_cli.graphs.notation import number_text
from dagiso_cli.graphs.parameters import Entry, Rational
from dagiso_cli.readers.graphs.lavaan_syntax import MAX_PARAMETERS, Key
from dagiso_cli.readers.graphs.lavaan_table import covariates as lavaan_covariates
from dagiso_cli.readers.graphs.lavaan_table import default_covariances
from dagiso_cli.readers.limits import check_limit

_UNPLACED = "  # for lavaan to place its covariances"


class Formulas:
    """Writes any edges on the nodes of a graph whose observed nodes come first.

    The text of each parameter is kept, since the rivals of a graph have most of their edges in common.
    """

    def __init__(
        self,
        graph: Graph,
        names: Sequence[str],
        values: Mapping[Entry, Rational],
        labels: Mapping[Entry, str],
    ) -> None:
        self._graph, self._names, self._values, self._labels = graph, names, values, labels
        self._observed, place = len(graph.observed), graph.position
        self._spelt = {place[e.a] for e in (*values, *labels) if e.a == e.b}
        """The nodes whose variance has a value or a label."""
        self._exact = {place[e.a] for e, value in values.items() if e.a == e.b and value == 0}
        self._units = {(place[e.a], place[e.b]) for e, value in values.items() if e.is_edge and value == 1}
        self._term = cache(self._new_term)

    def keys(self, entries: Iterable[Entry]) -> list[Key]:
        """The formulas of some parameters of the graph itself, without their modifiers."""
        indicators, place = self._indicators(self._graph.arcs), self._graph.position
        ends = ((entry.is_edge, place[entry.a], place[entry.b]) for entry in entries)
        return [
            self._term("~~" if not is_edge else "=~" if v in indicators.get(u, ()) else "~", u, v)[0]
            for is_edge, u, v in ends
        ]

    def lines(self, arcs: Sequence[Arc], bidirected: Sequence[Arc], comments: bool = False) -> list[str]:
        names, term, indicators = self._names, self._term, self._indicators(arcs)
        regressions = sorted([(v, u) for u, v in arcs if u not in indicators or v not in indicators[u]])
        terms = self._loadings(indicators)
        terms.update([term("~", u, v) for v, u in regressions])
        # A written variance or covariance can only take defaults away, so the paths alone give them all.
        defaults = default_covariances(terms)
        implied = self._among_covariates(terms, bidirected) if self._graph.analysis.covariates else ()
        terms.update([term("~~", u, v) for u, v in bidirected])
        for a, b in map(sorted, chain(*defaults.values())):
            terms.setdefault((a, "~~", b), f"0*{b}")
        check_limit(len(terms) + 2 * len(names), MAX_PARAMETERS, "parameters in lavaan's syntax")
        for key in implied:
            del terms[key]
        sums: dict[tuple[str, str], str] = {}
        for (lhs, op, _), text in terms.items():
            start = sums.get((lhs, op))
            sums[lhs, op] = f"{start} + {text}" if start else f"{lhs} {op} {text}"
        # lavaan takes an only indicator to have no error, and has no other way to declare a lone variable.
        needed = set(range(self._observed)).difference(*arcs, *bidirected)
        needed.update(self._spelt, *[children for children in indicators.values() if len(children) == 1])
        lines = [*sums.values(), *[f"{names[v]} ~~ {term('~~', v, v)[1]}" for v in sorted(needed)]]
        for v in self._unplaced(regressions, bidirected) if bidirected else ():
            lines.append(f"{names[v]} ~ 0*{names[v]}{_UNPLACED * comments}")
        return lines

    def _indicators(self, arcs: Sequence[Arc]) -> dict[int, list[int]]:
        """The observed children of each hidden node. One that has none is measured by its hidden children."""
        n = self._observed
        found: dict[int, list[int]] = {h: [] for h in range(n, len(self._names))}
        for u, v in sorted([arc for arc in arcs if arc[0] >= n]) if found else ():
            children = found[u]
            if v < n or not children or children[0] >= n:
                children.append(v)
        for children in found.values():
            # An only indicator without error would be read as the factor itself, so it is regressed on it.
            if len(children) == 1 and children[0] in self._exact:
                children.clear()
        return found

    def _loadings(self, indicators: Mapping[int, Sequence[int]]) -> dict[Key, str]:
        terms: dict[Key, str] = {}
        for h, children in indicators.items():
            if children:
                # lavaan fixes the first loading at 1 unless it is told otherwise.
                first = next((v for v in children if (h, v) in self._units), children[0])
                terms.update([self._term("=~", h, first, True)])
                terms.update([self._term("=~", h, v) for v in children if v != first])
            else:
                terms[self._names[h], "=~", self._names[h]] = "0"
        return terms

    def _new_term(self, op: str, u: int, v: int, is_first: bool = False) -> tuple[Key, str]:
        """The formula of the edge from u to v, and its right side once for each of its modifiers."""
        a, b, nodes = self._names[u], self._names[v], self._graph.nodes
        entry = (Entry.error if op == "~~" else Entry.edge)(nodes[u], nodes[v])
        if op == "~" or (op == "~~" and b < a):
            a, b = b, a
        value, label = self._values.get(entry), self._labels.get(entry)
        modifiers = [label] if label else []
        if value is None:
            modifiers[:0] = ["NA"] * is_first
        elif label or not (is_first and value == 1):
            modifiers.insert(0, f"({text})" if "/" in (text := number_text(value)) else text)
        return (a, op, b), " + ".join(f"{modifier}*{b}" for modifier in modifiers) or b

    def _among_covariates(self, paths: Collection[Key], bidirected: Sequence[Arc]) -> list[Key]:
        """The covariances that are left to lavaan, since writing one would end its variables' exogeneity."""
        nodes, exogenous = self._graph.nodes, set(lavaan_covariates(paths))
        covariates = set(self._graph.analysis.covariates or ())
        kept = [v for v, name in enumerate(nodes) if name in covariates and self._names[v] in exogenous]
        pairs = set(combinations(kept, 2))
        touching = {(min(pair), max(pair)) for pair in bidirected if not set(pair).isdisjoint(kept)}
        entries = {Entry.error(nodes[u], nodes[v]) for u, v in pairs}
        is_plain = self._spelt.isdisjoint(kept) and entries.isdisjoint([*self._values, *self._labels])
        if is_plain and pairs == touching and len(kept) == len(exogenous):
            return [self._term("~~", u, v)[0] for u, v in pairs]
        return []

    def _unplaced(self, regressions: Sequence[Arc], bidirected: Sequence[Arc]) -> list[int]:
        """The observed nodes that need a regression, if an empty one.

        lavaan treats a variable as latent if it is in a regression, or covaries with a factor or with one
        that is in a regression. It then stops at a covariance between such a variable and any other.
        """
        latent = set(range(self._observed, len(self._names))).union(*regressions)
        placed = latent.union(*[pair for pair in bidirected if not latent.isdisjoint(pair)])
        if all(map(placed.issuperset, bidirected)):
            return []
        siblings: list[list[int]] = [[] for _ in self._names]
        for u, v in bidirected:
            siblings[u].append(v)
            siblings[v].append(u)
        return sorted(reachable(siblings, placed) - placed)
