"""The ideals of a model, and the Macaulay2 process that computes them."""
