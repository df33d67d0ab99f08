"""Each example and count of Roozbehani and Polyanskiy (ISIT 2014), recomputed and checked.

Run it with `make paper`. It exits 1 if a check fails. docs/mathematics.md lists the corrections used here.
"""

import sys
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations_with_replacement

from dagiso_cli import (
    Dag,
    compare,
    count_tree_classes,
    dag_classes,
    isodag,
    primary_decomposition,
    read_graph,
    relations_ideal,
    tree_classes,
    vanishing_ideal,
)

Checks = Iterator[tuple[str, object, object]]
"""What is checked, what dagiso finds, and what the paper says."""


def introduction() -> Checks:
    """Section I: three variables"""
    chain, fork, collider = map(read_graph, ["A->B->C", "B<-A->C", "B->C<-A"])
    yield "the two DAGs of (1)", compare(chain, fork).relabelling, {"A": "B", "B": "A", "C": "C"}
    yield "(1) is isomorphic to (2)", compare(chain, collider).isomorphic, False
    yield "equation (3)", vanishing_ideal(chain).generators, ("s_1_3*s_2_2 - s_1_2*s_2_3",)


def example_1() -> Checks:
    """Example 1: a limit of models of X ⊥ Z | Y, W that is not one"""
    (minor,) = relations_ideal(read_graph("X<-Y->Z, X<-W->Z, Y->W")).generators
    # Y = aX + bW with a² + b² = 1, at rational points on the way to a = 0.
    for a, b in (Fraction(3, 5), Fraction(4, 5)), (Fraction(11, 61), Fraction(60, 61)), (0, 1):
        loadings = [(1, 0), (a, b), (1, 0), (0, 1)]  # X, Y, Z = X and W, in terms of X and W.
        sigma = {
            f"s_{i}_{j}": u[0] * v[0] + u[1] * v[1]
            for (i, u), (j, v) in combinations_with_replacement(enumerate(loadings, 1), 2)
        }
        yield f"the minor vanishes at a = {a}", eval(minor.replace("^", "**"), sigma) == 0, True
        # As Z = X, they are independent only if Y and W determine X, that is if they span the plane.
        spanning = sigma["s_2_2"] * sigma["s_4_4"] != sigma["s_2_4"] ** 2
        yield f"the independence at a = {a}", spanning, a != 0


def example_2() -> Checks:
    """Example 2: 1->2->3->4, 2->4"""
    g = read_graph("1->2->3->4, 2->4")
    blocks = [[sorted(side) for side in m[:2]] for m in relations_ideal(g).minors]
    yield "the minors of I_G", [",".join(map("".join, block)) for block in blocks], ["12,23", "123,234"]
    first = ("s_1_3*s_2_2 - s_1_2*s_2_3", "s_1_4*s_2_2 - s_1_2*s_2_4", "s_1_4*s_2_3 - s_1_3*s_2_4")
    second = ("s_1_3*s_2_2 - s_1_2*s_2_3", "s_1_3*s_2_3 - s_1_2*s_3_3", "s_2_3^2 - s_2_2*s_3_3")
    components = primary_decomposition(g)
    yield "which components are spurious", [c.spurious for c in components], [False, True]
    yield "I_G,1", components[0].ideal.generators, first
    yield "I_G,2, as corrected", components[1].ideal.generators, second
    yield "p_G by saturation", vanishing_ideal(g, method="saturation").generators, first
    yield "p_G by elimination", vanishing_ideal(g).generators, first


def theorem_1() -> Checks:
    """Theorem 1 and Proposition 3, on the 20 classes of DAGs with 4 nodes"""
    found = [(c.dag, *primary_decomposition(c.dag)) for c in dag_classes(4)]
    yield (
        "the model is a prime component of dimension n + |E|",
        sum(m.prime and not m.singular_minors and m.ideal.dimension == 4 + len(g.arcs) for g, m, *_ in found),
        20,
    )
    yield (
        "a principal minor vanishes on every other component",
        sum(all(c.singular_minors for c in others) for _, _, *others in found),
        20,
    )


def theorems_2_and_3() -> Checks:
    """Theorems 2 and 3: each class of trees against a relabelling of each"""
    tests = {
        "ideals, 4 nodes": (4, lambda g, h: compare(g, h, method="ideal").isomorphic),
        "ISODAG_3, 5 nodes": (5, lambda g, h: isodag(g, h, m=3)),
    }
    for name, (n, test) in tests.items():
        trees = [c.dag for c in tree_classes(n)]
        rotated = [Dag.from_arcs(n, [((u + 1) % n, (v + 1) % n) for u, v in g.arcs]) for g in trees]
        matches = [[k for k, h in enumerate(rotated) if test(g, h)] for g in trees]
        yield f"{name}: each matches itself alone", matches == [[k] for k in range(len(trees))], True


def trees() -> Checks:
    """Directed trees on 1 to 7 nodes"""
    counts, sizes = [1, 1, 2, 5, 14, 42, 142], range(1, 8)
    yield "classes by the paper's procedure", [len([*tree_classes(n, "random")]) for n in sizes], counts
    yield "classes by enumeration", [len([*tree_classes(n)]) for n in sizes], counts
    yield "classes by formula", [count_tree_classes(n) for n in sizes], counts
    for n in 4, 5:
        found = [primary_decomposition(c.dag, correlation=True) for c in tree_classes(n)]
        prime = sum([c.prime for c in components] == [True] for components in found)
        yield f"classes on {n} nodes whose unit-diagonal I_T is prime", prime, counts[n - 1]


def main() -> int:
    failures = 0
    for section in introduction, example_1, example_2, theorem_1, theorems_2_and_3, trees:
        print(section.__doc__)
        for claim, found, expected in section():
            failures += found != expected
            print(
                f"  ok     {claim}: {found}"
                if found == expected
                else f"  WRONG  {claim}: {found}, not {expected}"
            )
    for n in 4, 5:
        print(f"The paper's figure: the classes of trees on {n} nodes")
        for c in tree_classes(n):
            print("  " + ", ".join(map("->".join, c.dag.edges)))
    print(f"{failures} checks failed." if failures else "All checks passed.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
