"""Numerical derivatives."""

import numpy as np


def slopes(function, x, step=1e-5):
    return np.array([function(x + e) - function(x - e) for e in step * np.eye(len(x))]) / (2 * step)
