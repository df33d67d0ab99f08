"""Graphs as pictures: `layout` places them, and `svg`, `tikz` and `atlas` write them."""
