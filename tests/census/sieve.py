"""A second census of acyclic mixed graphs, which shares no code and no shortcut with dagiso's.

Every graph gets a point and a dimension from the full Jacobian of Σ. Each identifiable graph that is still
left then strikes out the graphs whose point, under any relabelling, satisfies its equations. The few that
no identifiable graph strikes out are told apart by Macaulay2, by where they meet a fixed linear space.
"""

import subprocess
from functools import cache
from itertools import combinations, combinations_with_replacement, permutations

import numpy as np

P = 2**29 - 3


def reduced(x):
    return x - x // P * P  # Several times faster than numpy's remainder.


def product(a, b):
    """Of matrices whose entries are arrays."""
    return reduced(np.einsum("ij...,jk...->ik...", a, b))


def determinants(rows):
    """A function from columns to the minor on those columns and the first rows."""

    @cache
    def minor(columns):
        if not columns:
            return 1
        row = rows[len(columns) - 1]
        terms = [row[c] * minor(columns[:k] + columns[k + 1 :]) for k, c in enumerate(columns)]
        return reduced(sum(terms[::2]) - sum(terms[1::2]))

    return minor


def ranks(matrices):
    count = np.zeros(len(matrices), int)
    each = np.arange(len(matrices))
    while matrices.shape[1]:
        row, matrices = matrices[:, 0], matrices[:, 1:]
        column = (row != 0).argmax(axis=1)
        pivot = row[each, column]
        count += pivot != 0
        scaled = matrices * np.maximum(pivot, 1)[:, None, None]
        matrices = reduced(scaled - matrices[each, :, column][:, :, None] * row[:, None])
    return count


class Sieve:
    """A graph is a pair of tuples: its arcs, which all point upwards, and its bidirected edges."""

    def __init__(self, n, bow_free):
        self.n, self.bow_free, self.rng = n, bow_free, np.random.default_rng(n)
        self.pairs = list(combinations(range(n), 2))
        self.orders = np.array(list(permutations(range(n))))

    def classes(self):
        """For each class: its graphs, its dimension and its number of symmetries."""
        buckets = {}
        for graph, dimension, minors in self.candidates():
            buckets.setdefault((dimension, minors), []).append(graph)
        for (dimension, _), graphs in buckets.items():
            for members, symmetries in self.sifted(graphs, dimension):
                yield members, dimension, symmetries

    def candidates(self):
        """Each graph, unless it loses no dimension with some bidirected edge, and its vanishing minors."""
        subsets = [s for k in range(len(self.pairs) + 1) for s in combinations(self.pairs, k)]
        seen = set()
        for arcs in subsets:
            if frozenset(arcs) in seen:
                continue
            seen |= {frozenset((p[u], p[v]) for u, v in arcs) for p in self.orders.tolist()}
            graphs = [(arcs, s) for s in subsets if not (self.bow_free and set(s) & set(arcs))]
            dimension = dict(zip((s for _, s in graphs), self.dimensions(graphs).tolist()))
            graphs = [
                (arcs, s)
                for _, s in graphs
                if all(dimension[s[:k] + s[k + 1 :]] < dimension[s] for k in range(len(s)))
            ]
            yield from zip(graphs, (dimension[s] for _, s in graphs), self.vanishing_minors(graphs))

    def points(self, graphs):
        """(I − Λ)⁻¹ and Σ at random parameters, each as [row, column, graph]."""
        n = self.n
        paths, omega = np.zeros((2, n, n, len(graphs)), np.int64)
        paths[range(n), range(n)] = 1
        omega[range(n), range(n)] = self.rng.integers(P, size=(n, len(graphs)))
        for u, v in self.pairs:
            present = np.array([[(u, v) in edges for edges in graph] for graph in graphs]).T
            weight, covariance = present * self.rng.integers(P, size=present.shape)
            paths[:, v] = reduced(paths[:, v] + weight * paths[:, u])
            omega[u, v] = omega[v, u] = covariance
        return paths, product(paths.swapaxes(0, 1), product(omega, paths))

    def dimensions(self, graphs):
        """Of graphs with the same arcs."""
        paths, sigma = self.points(graphs)
        i, j = np.triu_indices(self.n)
        rows = [sigma[u, i] * paths[v, j] + sigma[u, j] * paths[v, i] for u, v in graphs[0][0]]
        for u, v in combinations_with_replacement(range(self.n), 2):
            present = np.array([u == v or (u, v) in bidirected for _, bidirected in graphs])
            rows.append((paths[u, i] * paths[v, j] + paths[u, j] * paths[v, i]) * present)
        return ranks(reduced(np.array(rows)).transpose(2, 1, 0).copy())

    def vanishing_minors(self, graphs):
        """For each graph, how many there are of each size and overlap."""
        draws = np.stack([self.points(graphs)[1] for _ in range(2)], axis=2)
        counts = np.zeros((len(graphs), self.n, self.n), int)
        for size in range(1, self.n):
            for rows in combinations(range(self.n), size):
                minor = determinants(draws[list(rows)])
                for columns in combinations(range(self.n), size):
                    if rows < columns:
                        counts[:, size, len({*rows} & {*columns})] += ~minor(columns).any(axis=0)
        return [count.tobytes() for count in counts]

    def sifted(self, graphs, dimension):
        graphs = sorted(graphs, key=lambda graph: len(graph[0]) + len(graph[1]))
        first, second = (self.points(graphs)[1] for _ in range(2))
        left = np.ones(len(graphs), bool)
        for k, graph in enumerate(graphs):
            if left[k] and (plan := self.half_treks(graph, first[:, :, k])) is not None:
                hits = np.zeros(len(graphs), int)
                remaining = np.flatnonzero(left)
                for some in np.array_split(remaining, len(remaining) // 40 + 1):
                    where = self.orders.T[:, None, :, None], self.orders.T[None, :, :, None], some
                    order, place = np.nonzero(self.satisfies(graph, plan, first[where]))
                    if len(order):
                        where = self.orders.T[:, None, order], self.orders.T[None, :, order], some[place]
                        np.add.at(hits, some[place], self.satisfies(graph, plan, second[where]))
                assert hits[k]
                left &= hits == 0
                yield [graphs[j] for j in np.flatnonzero(hits)], int(hits[k])
        yield from self.by_sections([graphs[k] for k in np.flatnonzero(left)], dimension)

    def half_treks(self, graph, sigma):
        """An order of the nodes, each with the rows that give its coefficients; None if there is none."""
        arcs, bidirected = graph
        nodes = range(self.n)
        siblings = [{v} | {sum(edge) - v for edge in bidirected if v in edge} for v in nodes]
        reach = [set(start) for start in siblings]
        for u, v in arcs:
            for reached in reach:
                reached |= {v} if u in reached else set()
        plan = []
        while len(plan) < self.n:
            solved = {v for v, _ in plan}
            steps = (
                (v, rows)
                for v in nodes
                if v not in solved
                for rows in combinations(
                    [y for y in nodes if y not in siblings[v] and (y in solved or y not in reach[v])],
                    sum(head == v for _, head in arcs),
                )
            )
            step = next((s for s in steps if self.solve(arcs, [*plan, s], sigma)[0][s[0]][s[0]]), None)
            if step is None:
                return None
            plan.append(step)
        return plan

    def solve(self, arcs, plan, sigma):
        """The columns of I − Λ, each up to a factor, and their products with Σ."""
        columns, rows = {}, list(sigma)
        for v, used in plan:
            family = (*(u for u, head in arcs if head == v), v)
            minor = determinants([rows[y] for y in used])
            columns[v] = {u: (-1) ** k * minor(family[:k] + family[k + 1 :]) for k, u in enumerate(family)}
            if used:
                rows[v] = reduced(sum(x * sigma[u] for u, x in columns[v].items()))
        return columns, rows

    def satisfies(self, graph, plan, sigma):
        arcs, bidirected = graph
        columns, rows = self.solve(arcs, plan, sigma)
        good = np.ones(sigma.shape[2:], bool)
        for v in range(self.n):
            good &= columns[v][v] != 0
        for u, v in set(self.pairs) - set(bidirected):
            good &= reduced(sum(x * rows[v][w] for w, x in columns[u].items())) == 0
        return good

    def by_sections(self, graphs, dimension):
        """Equal varieties meet a linear space of complementary dimension in the same points."""
        codimension = self.n + len(self.pairs) - dimension
        space = self.rng.integers(P, size=(codimension + 1, self.n, self.n))
        space += space.swapaxes(1, 2).copy()
        left = dict(zip(graphs, self.sections(graphs, [space])))
        while left:
            images = self.sections([next(iter(left))], [space[:, p][:, :, p] for p in self.orders])
            yield [graph for graph in left if left[graph] in images], images.count(images[0])
            left = {graph: section for graph, section in left.items() if section not in images}

    def sections(self, graphs, spaces):
        """The polynomial of one coordinate of those points, for each graph and each space."""
        if not graphs:
            return []

        def listed(value):
            return repr(value).translate(str.maketrans("[]()", "{}{}")).replace(",}", "}")

        program = f"""
        n = {self.n}; c = {len(spaces[0]) - 1};
        for g in {listed(graphs)} do (
            R := ZZ/{P}[Variables => #(g#0) + c];
            A := id_(R^n) - matrix table(n, n, (u, v) -> (
                k := position(g#0, e -> e == {{u, v}}); if k === null then 0_R else R_(c + k)));
            for space in {listed([space.tolist() for space in spaces])} do (
                S := sub(matrix space#c, R) + sum(c, k -> R_k * sub(matrix space#k, R));
                W := transpose A * S * A;
                I := ideal for e in subsets(n, 2) list if member(e, g#1) then continue else W_(e#0, e#1);
                G := gb I; x := 1_R; powers := {{x}};
                K := while true do (
                    x = x * R_0 % G; powers = append(powers, x);
                    Z := syz lift(last coefficients matrix {{powers}}, ZZ/{P});
                    if Z != 0 then break flatten entries Z);
                print toString apply(K, a -> a / last K)));
        exit 0
        """
        run = subprocess.run(
            ["M2", "--script", "/dev/stdin"], input=program, capture_output=True, text=True, check=True
        )
        return run.stdout.splitlines()
