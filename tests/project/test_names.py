"""A name stays text in every output."""

import json
from itertools import combinations, pairwise

import pytest

NAME = '\x1b[2J<b>"$\\input{x}'
GRAPH = json.dumps(
    {"edges": [["u", NAME], ["u", "b"], ["u", "c"], ["u", "d"]], "bidirected": [[NAME, "b"]], "hidden": ["u"]}
)
OTHER = json.dumps({"edges": [[NAME, "b"], ["b", "c"], ["c", "d"]]})
CHAIN = [[NAME, "b"], ["b", "c"], ["c", "d"]]
QUOTED = json.dumps(NAME)
EQUAL = {f"{QUOTED} -> b": "k", "b -> c": "k"}
GRAPHS = {
    "BOW": {"edges": CHAIN, "bidirected": [[NAME, "b"]]},
    "TIED": {"format_version": 2, "edges": CHAIN, "parameter_table": EQUAL, "definitions": {"both": "k*k"}},
    "HIDDEN": {"edges": [[NAME, v] for v in "bcde"], "hidden": [NAME]},
    "CYCLE": {"edges": [], "undirected": [*CHAIN, ["d", NAME]]},
    "LONG": {"edges": list(pairwise([NAME, *"bcdefgh"]))},
    "COMPLETE": {"edges": list(combinations([NAME, *"bcd"], 2))},
    "TRIAD": {"edges": [["u", v] for v in (NAME, "b", "c")], "hidden": ["u"]},
    "TRIANGLE": {"edges": list(combinations([NAME, "b", "c"], 2))},
}
WORDS = {name: json.dumps(graph) for name, graph in GRAPHS.items()} | {
    "G": GRAPH,
    "H": OTHER,
    "NAME": NAME,
    "CLAIM": f"{QUOTED} _||_ c",
    "CELL": f"P({QUOTED}=1, b=1) = P(b=2)",
    "TIERS": f"{QUOTED} < c",
    "EDGE": f"{QUOTED}->b",
}
LINES = {
    "show G": "text json latex dot dagitty lavaan svg tikz",
    "show G --parametrization": "text json latex",
    "saturate G --explain": "text json latex m2 singular sympy",
    "ideal G --relations trek": "text latex",
    "holds G CLAIM": "text json",
    "iso G H": "text json latex",
    "identify G --formulas": "text json latex",
    "rivals G": "text json lavaan svg tikz html",
    "classify G H --ideals": "text json html",
    "fit G - --samples 100 --against H": "text json latex",
    "rivals G --list": "text json",
    "rivals H --dags --list": "text json lavaan",
    "rivals H --tiers TIERS --require EDGE": "text json html",
    "rivals H --data - --samples 100 --effect NAME d": "text json html",
    "rivals BOW": "text json lavaan svg tikz html",
    "rivals TIED": "text json lavaan html",
    "identify H --effect NAME d": "text json latex",
    "identify BOW --effect NAME b": "text json latex",
    "identify TIED --formulas": "text json latex",
    "identify HIDDEN --effect NAME b --formulas": "text json latex",
    "fit H - --samples 100 --effect NAME d --suggest": "text json latex",
    "fit BOW - --samples 100 --effect NAME b --suggest": "text json latex",
    "fit G - --samples 100": "svg tikz",
    "fit H - --samples 100": "svg tikz",
    "fit TIED - --samples 100": "text json latex svg tikz",
    "fit CYCLE - --samples 100 --undirected": "text json latex svg tikz",
    "show HIDDEN": "text lavaan svg tikz",
    "show TIED": "text json latex lavaan svg tikz",
    "show TIED --parametrization": "text json latex",
    "show CYCLE --undirected --ml-degree": "text json latex",
    "show CYCLE --undirected --implied": "text json latex",
    "show H --discrete": "text json latex",
    "saturate CYCLE --undirected": "text json latex m2 singular sympy",
    "saturate H --discrete": "text json latex m2 singular sympy",
    "saturate H --equal-variances --max-degree 2": "text json latex",
    "saturate LONG": "text",
    "holds H CELL --discrete": "text json",
    "holds CYCLE CLAIM --undirected": "text json",
    "iso CYCLE H --undirected": "text json latex",
    "iso H BOW --equal-variances": "text json latex",
    "iso G COMPLETE": "text json latex",
    "iso TRIAD TRIANGLE": "text json latex",
    "classify TIED H": "text json",
    "classify CYCLE H --undirected": "text json",
}
MATRIX = '"{}",b,c,d\n1.2\n.6,1\n.4,.4,1\n.4,.5,.4,1\n'.format(NAME.replace('"', '""'))


@pytest.mark.parametrize(("line", "output"), [(line, name) for line in LINES for name in LINES[line].split()])
def test_a_name_cannot_drive_what_reads_the_output(command, line, output):
    done = command(*(WORDS.get(word, word) for word in line.split()), "--format", output, input=MATRIX)
    assert done.returncode in (0, 1), done.stderr
    assert "2J" in done.stdout and "\x1b" not in done.stdout + done.stderr
    if output in ("latex", "tikz"):
        assert "\\input" not in done.stdout
    if output in ("svg", "html"):
        assert '<b>"' not in done.stdout and "<b>&" not in done.stdout
