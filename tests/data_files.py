"""One small data set, to be saved in many ways."""

import numpy as np
import pytest

from dagiso_cli.graphs.graph import Dag

GRAPH = Dag([("a", "b"), ("b", "c")])
X = (np.random.default_rng(1).normal(size=(40, 3)) * [1, 5000, 30]).round(2)
S = np.cov(X.T)


def table(header="a,b,c", row="{0},{1},{2}", values=X):
    return header + "\n" + "".join(row.format(*x, i=i + 1) + "\n" for i, x in enumerate(values.tolist()))


CLEAN = table()


def with_line(number, line, text=CLEAN):
    lines = text.splitlines()
    return "\n".join([*lines[: number - 1], line, *lines[number - 1 :]]) + "\n"


def assert_holds(sample, values=X):
    assert sample.size == len(values)
    assert sample.root.T @ sample.root == pytest.approx(np.corrcoef(values.T), abs=1e-12)
