"""DAGs, their CPDAGs and their independence statements."""
