"""A graph from a file, standard input or an arrow literal."""

import json
import os
import re
import sys
from pathlib import Path

from dagiso_cli.models.dag import Dag


def read_graph(source: str) -> Dag:
    """Read the native JSON or an arrow literal."""
    if source == "-" or os.path.exists(source):
        record = json.loads(sys.stdin.read() if source == "-" else Path(source).read_text("utf-8-sig"))
        return Dag([(a, b) for a, b in record["edges"]], record.get("nodes"))
    nodes, edges = [], []
    for path in source.split(","):
        parts = [part.strip() for part in re.split("(->|<-)", path)]
        nodes += parts[::2]
        edges += [
            (a, b) if arrow == "->" else (b, a) for a, arrow, b in zip(parts[::2], parts[1::2], parts[2::2])
        ]
    return Dag(edges, dict.fromkeys(nodes))
