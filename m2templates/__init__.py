"""Jinja templates of the Macaulay2 programs that dagiso runs."""
