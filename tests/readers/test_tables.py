"""Edge lists and adjacency matrices as R, pandas, numpy and spreadsheets save them."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from zoo import all_dags, random_dag

from dagiso_cli.errors import InputError
from dagiso_cli.readers.graphs import table

V = "a,b,c | a>b c>b"
NUMBERED = "1,2,3 | 1>2 3>2"

READ = [
    ("from,to\nx,X\n", "x,X | x>X"),
    ("from,to\n0,1\n1,2\n", "0,1,2 | 0>1 1>2"),
    ("0 1\n1 2\n2 3\n", "0,1,2,3 | 0>1 1>2 2>3"),
    ("from,to,type\na,b,→\nb,c,↔\nc,d,~~\n", "a,b,c,d | a>b | b<->c, c<->d"),
    ("a,b\nc,b\n", V),
    ("a b\nc b\n", V),
    ("a b {}\nc b {'weight': 2, 'color': 'red'}\n", V),
    ("a\tb\t0.5\nc\tb\t1\n", V),
    ("a,b\n", "a,b | a>b"),
    ("1,2\n3,2\n", NUMBERED),
    ("# Directed graph\n# FromNodeId\tToNodeId\n1\t2\n3\t2\n", NUMBERED),
    ("Cause,Effect\na,b\nc,b\n", V),
    ("child;parent\nb;a\nb;c\n", V),
    ('"","from","to"\n"1","a","b"\n"2","c","b"\n', V),
    ('"from" "to"\n"1" "a" "b"\n"2" "c" "b"\n', V),
    ('"V1","V2"\n"a","b"\n"c","b"\n', V),
    ("0,1\na,b\nc,b\n", V),
    (",0,1\n0,1,2\n1,3,2\n", NUMBERED),
    ("target,source,\nb,a,0\nb,c,1\n", V),
    ("sep=;\nMy graph, 2024;;\n;;\n;Source node ; Target node\n;a;b\n;;\n;c;b\n", V),
    ("Exported on May 1, 2024\nfrom,to\na,b\nc,b\n", V),
    ("from,to,effect,source\na,b,+,Smith\nc,b,-,Jones\n", V),
    ("from,to\na,b\nz,\n", "a,b,z | a>b"),
    ('from,to\n"x, y",007\n"NA","#1"\n', "x, y,007,NA,#1 | NA>#1 x, y>007"),
    ('"","from","to"\n"1","a","b"\n"2","b","a"\n"3","b","c"\n"4","c","b"\n', "a,b,c | a>b b>c"),
    ("Source,Target,Type\na,b,Directed\nc,b,Directed\nd,b,Undirected\n", "a,b,c,d | a>b b>d c>b"),
    ('"","v","w","e","x","y"\n"1","a","b","<->",NA,NA\n', "a,b | a<->b"),
    ("from,to\na->1,b\nb,c--d\n", "a->1,b,c--d | a->1>b b>c--d"),
    (",a->1,b\na->1,0,0\nb,1,0\n", "a->1,b | b>a->1"),
    ("a,-->,b\nb,<--,c\n", V),
    (",a,b,c\na,0.0,1.0,0.0\nb,0.0,0.0,0.0\nc,0.0,1.0,0.0\n", V),
    ('"";"a";"b";"c"\n"a";0;-0,7;0\n"b";0;0;0\n"c";0;1,5e-3;0\n', V),
    ("a,b,c\n0,1,0\n0,0,0\n0,1,0\n", V),
    ("# a,b,c\n0,1,0\n0,0,0\n0,1,0\n", V),
    ('"a" "b" "c"\n"a" 0 1 0\n"b" 0 0 0\n"c" 0 1 0\n', V),
    ("a,0,1,0\nb,0,0,0\nc,0,1,0\n", V),
    (",a,b,c\n0,False,True,False\n1,False,False,False\n2,False,True,False\n", V),
    ("node,a,b,c\nc,0,1,0\na,0,1,0\nb,0,0,0\n", V),
    (",A,B,C\na,NA,1,0\nb,0,-,0\nc,0,1,\n", V),
    (",a,b,c\na,,1,\nb,,,\nc,,1,\n", V),
    ("Table 1,,,,\n,,,,\n,,a,b,c\n,a,0,1,0\n,b,0,0,0\n,c,0,1,0\n\nSource: ours,,,,\n", V),
    ("Exported on May 1, 2024\n,a,b,c\na,0,1,0\nb,0,0,0\nc,0,1,0\n", V),
    (",blood.pressure,X1a\nblood pressure,0,1\n1a,0,0\n", "blood pressure,1a | blood pressure>1a"),
    (",cause,effect\ncause,0,1\neffect,0,0\n", "cause,effect | cause>effect"),
    ("source,target\n0,1\n0,0\n", "source,target | source>target"),
    ("source,target\n0,1\n1,2\n", "0,1,2 | 0>1 1>2"),
    ("0,1\n0,0\n", "1,2 | 1>2"),
    ("0.0e+00 1.0e+00 0.0e+00\n0 0 0\n0 1 0\n", NUMBERED),
    ("0,1,2\n0,1,0\n0,0,0\n0,1,0\n", "0,1,2 | 0>1 2>1"),
    (",a\na,0\n", "a"),
    ("a,b\n0,0\n0,0\n", "a,b"),
    ("a,b,c\n0,1,0\n1,0,1\n0,1,0\n", "a,b,c | a>b b>c"),
    ("a,b,c\n0,-1,0\n1,0,1\n0,-1,0\n", V),
    ("a,b,c\n0,2,0\n3,0,3\n0,2,0\n", V),
    ("a,b,c\n0,-1,0\n1,0,1\n0,1,0\n", "a,b,c | a>b | b<->c"),
]

REFUSED = [
    ("0,1\n1,2\n2,3\n", "line 1: 0,1 may be pandas' header or an edge"),
    ("0,1,2\n1,2,0.5\n2,3,0.5\n3,4,1\n4,5,1\n", "line 1: 0,1 may be pandas' header or an edge"),
    ("from,to\nSmoke,x\nsmoke,y\n", "'Smoke' and 'smoke' may be one node or two"),
    ("from,to\n3,1.0\n1,2\n", "'1.0' and '1' may be one node or two"),
    ("child,parent\nc,a;b\nb,a\n", "'a;b' may be one node or several"),
    ("from,to,lag\na,b,0\nb,c,1\n", "line 3: b -> c has a lag"),
    ("from,to,type\na,b,confounded\n", "'confounded' may or may not be an arrow"),
    ("x,y\na,b\nb,c\n", "line 1: 'x,y' may be a header or an edge"),
    ("cause,effect\neffect,x\n", "may be a header or an edge"),
    ("a,b\ncause,effect\n", "may be a header or an edge"),
    ("a,b\nsource,target\n", "line 2: 'source,target' may be a header or an edge"),
    ("from,to\na,b\n,c\n", "line 3: this row has no node to start from"),
    ("My graph\na,b\nb,c\n", "may be a title or a node"),
    ("0,1\n2,0\n5,7,x,y\n", "line 3: 4 cells"),
    ("from,to\na,b\nb\n", "line 3: 'b' is not an edge"),
    ("from,to\na,b\n\nSource: ours,\n", "may be a footnote or a node"),
    ("from,to\na,b\nTotal,1\n", "looks like a total"),
    ("from,to\na,b,c\nb,c\n", "line 2: 3 cells under 2 titles"),
    ("from,to\na,b\n#b,c\n", "may be a comment or a node"),
    ("from,to\na,b\nfrom,to\n", "the header comes again"),
    ("from,to\na,b\nb,NA\n", "NA may be a node or a missing value"),
    ("from,to\na,\nb,\n", "no row has both ends"),
    ('from,to\n"a,b\nb,c\n', "quotation mark"),
    ("from,to\n\u00e9,b\nb,e\u0301\n", "look the same but differ"),
    ("from,to,weight\na,b,1\nb,c,0\n", "line 3: b -> c has weight 0"),
    ("from,to,strength,direction\na,b,0.1,0.5\nb,a,0.1,0.5\n", "bootstrap strengths"),
    ("from,to,type\na,b,o->\n", "line 2: a o-> b has a circle mark"),
    ("source,target\na,b\nb,a\n", "add --pdag"),
    ("x,y\n0.31,1.2\n0.5,2.25\n1.5,0.7\n", "look like measurements"),
    ("a,b,c\n0,1,0\n0,0,1\n", "rows"),
    (",a,b\na,0,1\n", "square matrix"),
    (",a,b,c\na,0,1,0\nb,0,0\nc,0,0,0\n", "line 3: 3 cells where 4 are expected"),
    (",a,b,c\na,0,1,0\nb,0,0,NA\nc,0,0,0\n", "line 3: column c is 'NA'"),
    (",a,b,c\na,0,1,0\nb,,0,0\nc,0,0,0\n", "line 3: column a is empty"),
    (",a,b,c\na,0,1,0\nb,0,1,0\nc,0,0,0\n", "line 3: self-loop: b -> b"),
    (",a,b,c\na,0,1,0\nz,0,0,0\nc,0,0,0\n", "line 3: the row name 'z' names no column"),
    ("a,b,c\n0,0.5,0\n0.2,0,0\n0,0,0\n", "not acyclic: a -> b -> a; for a feedback loop add --cyclic"),
    ("a,b\n0,2\n2,0\n", "arrowhead in pcalg but a circle mark in causal-learn"),
    ("from,to,latent\na,b,TRUE\n", "a -> b with latent 'TRUE' may or may not"),
    ("a,b,c\n0,2,0\n1,0,1\n0,2,0\n", "circle mark"),
]


@pytest.mark.parametrize(("text", "expected"), READ)
@pytest.mark.parametrize("name", ["g.csv", "g.txt"])
def test_reads(read, text, expected, name):
    assert read(text, name) == read("\ufeff" + text.replace("\n", "\r\n"), name) == expected


@pytest.mark.parametrize(("text", "fault"), REFUSED)
def test_refuses(refusal, text, fault):
    assert fault in refusal(text, "g.csv")


def test_a_table_that_reads_both_ways_needs_from(read, refusal):
    text = "a,b\n0,2\n3,0\n"
    assert "add --from edges or --from matrix" in refusal(text)
    assert read(text, file_format="matrix") == "a,b | a>b"
    assert read(text, file_format="edges") == "0,2,3 | 0>2 3>0"


def test_a_matrix_says_which_way_it_was_read(read):
    assert read("a,b,c\n0,0,0\n1,0,1\n0,0,0\n") == "a,b,c | b>a b>c"
    assert "row -> column (--transpose" in read.notes[0]
    assert read("a,b,c\n0,0,0\n1,0,1\n0,0,0\n", transpose=True) == V
    assert "column -> row" in read.notes[0]


def to_dag(marked):
    return marked.to_graph("", False, False, False)


def saved(rows, separator=",", quoting=csv.QUOTE_MINIMAL):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    return file.getvalue()


def layouts(names, arcs):
    """The same graph in each layout, with the names that the layout can keep."""
    n = len(names)
    bits = [[int((i, j) in arcs) for j in range(n)] for i in range(n)]
    named = [[name, *row] for name, row in zip(names, bits)]
    yield [["", *names], *named], names
    yield [names, *named], names
    yield [names, *bits], names
    yield [["", *names], *([i, *row] for i, row in enumerate(bits))], names
    yield bits, [str(v + 1) for v in range(n)]
    if arcs:
        edges = [[names[u], names[v]] for u, v in arcs]
        yield [["source", "target"], *edges], names
        yield [["", "from", "to"], *([i, *edge] for i, edge in enumerate(edges, 1))], names
        yield edges, names


@pytest.mark.parametrize("names", ["abcd", "1234", "0123", ["V1", "V2", "V3", "V4"]])
def test_no_small_table_is_misread(names):
    """Small tables are where the layouts look alike. Each is read rightly or refused, and few are refused."""
    tried = refused = 0
    for dag in all_dags(2) + all_dags(3) + all_dags(4)[::5]:
        for rows, kept in layouts(list(names[: len(dag.nodes)]), dag.arcs):
            tried += 1
            try:
                edges = to_dag(table.parse(saved(rows))).edges
            except InputError:
                refused += 1
            else:
                assert set(edges) == {(kept[u], kept[v]) for u, v in dag.arcs}, saved(rows)
    assert refused < tried / 25


@pytest.mark.parametrize("names", ["abc", "xyz", "XYZ"])
def test_a_matrix_that_lacks_rows_is_refused(names):
    for dag in all_dags(3):
        for rows, _ in list(layouts(list(names), dag.arcs))[:5]:
            for end in range(1, len(rows)):
                with pytest.raises(InputError):
                    to_dag(table.parse(saved(rows[:end])))


NAME = st.text("ab1é日 ,;\"|-.'", min_size=1, max_size=6).map(lambda text: f"x{text}y")


@given(st.lists(NAME, min_size=2, max_size=7, unique=True), st.randoms(), st.sampled_from(",;\t"))
def test_names_survive(names, rng, separator):
    dag = random_dag(rng, len(names), len(names))
    for rows, kept in list(layouts(names, dag.arcs))[:-1]:
        edges = to_dag(table.parse(saved(rows, separator, csv.QUOTE_NONNUMERIC))).edges
        assert set(edges) == {(kept[u], kept[v]) for u, v in dag.arcs}
