"""Graphs and data from users' files."""
