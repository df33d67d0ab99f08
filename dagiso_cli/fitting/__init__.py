"""Testing a model against data."""
