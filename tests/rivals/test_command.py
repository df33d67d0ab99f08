"""`dagiso rivals`: its formats, odd names, and ways to stop it."""

import json
import re
import signal
import subprocess
import sys
import warnings
from html.parser import HTMLParser
from itertools import combinations, islice, pairwise
from pathlib import Path
from xml.etree import ElementTree

import pexpect
import pytest

from dagiso_cli import Graph, compare, graph_text, read_graph, rivals

EXAMPLES = Path(__file__).parents[2] / "examples"
BLOCK = ", ".join(f"{a}->{b}" for a, b in combinations(range(12), 2))
PROGRAM = [sys.executable, "-m", "dagiso_cli", "rivals"]
SVG = "{http://www.w3.org/2000/svg}"
NAMES = ['<script>alert("x")</script>', r"\input{x}%$&", "a\x1b[2Jb\nc", "a, b < c; #d", "NA", "1.5", "x.csv"]
HOSTILE = Graph([*pairwise(NAMES[:4]), (NAMES[0], NAMES[2])], NAMES)


def read_back(lines, folder, suffix):
    for line in lines.splitlines():
        (folder / f"rival.{suffix}").write_text(line, encoding="utf-8")
        yield read_graph(folder / f"rival.{suffix}" if suffix != "txt" else line, cyclic=True)


@pytest.fixture
def hostile(tmp_path):
    (tmp_path / "g.json").write_text(graph_text(HOSTILE, "json"))
    return tmp_path / "g.json"


def test_the_summary_as_json(command):
    record = json.loads(command("rivals", "1->2->3->4, 1->3, 2<->4", "--format", "json").stdout)
    assert [record[key] for key in ("count", "complete", "proved")] == ["3", True, True]
    assert [(pair["a"], pair["b"], pair["edges"]) for pair in record["pairs"]] == [
        ("1", "2", ["->", "<->"]),
        ("1", "3", ["->", "<->"]),
        ("2", "3", ["->"]),
        ("2", "4", ["<->"]),
        ("3", "4", ["->"]),
    ]


def test_a_count_of_thousands_of_digits(command, tmp_path):
    (tmp_path / "g.json").write_text(graph_text(Graph(combinations(range(172), 2)), "json"))
    with_limit = json.loads(command("rivals", tmp_path / "g.json", "--format", "json").stdout)["count"]
    assert len(with_limit) > 4300


def test_the_effect_as_json(command):
    arguments = EXAMPLES / "example2.json", "--data", EXAMPLES / "example2.csv", "--effect", 2, 4
    effect = json.loads(command("rivals", *arguments, "--format", "json").stdout)["effect"]
    assert effect["min"] < 0 < effect["estimate"] < effect["max"]
    assert compare(json.dumps(effect["min_rival"]), arguments[0], keep_labels=True).equivalent


@pytest.mark.parametrize(("output_format", "suffix"), [("text", "txt"), ("json", "json"), ("lavaan", "lav")])
@pytest.mark.parametrize(
    "graph", ["x->m->y, w", "z->x->y, x<->y", "a->b->c->d->c, w->d, x->c", EXAMPLES / "abilities.lav", "a, b"]
)
def test_each_line_of_the_list_reads_back(command, tmp_path, graph, output_format, suffix):
    done = command("rivals", graph, "--cyclic", "--list", "--limit", 40, "--format", output_format)
    assert list(read_back(done.stdout, tmp_path, suffix)) == list(rivals(graph, cyclic=True))[:40]


@pytest.mark.parametrize(
    "model",
    [
        "f =~ a + b + c; g =~ d + e + h; k =~ i + j + l; g ~ f; k ~ g + x",
        "f =~ NA*a + b + c; g =~ d + e + h; f ~~ 1*f",
        "f =~ a + b; g =~ c + d; h =~ e + i; k =~ j + l; top =~ f + g + h + k",
        "f =~ a + k*b + k*c; f ~ m; m ~ p*x + z; x ~~ z",
        "f =~ a + b; a ~ x; b ~ x; f ~~ 0*x; y ~ f",
        "y ~ x + z; x ~ w; x ~~ y; z ~ u; u ~ v",
    ],
)
def test_a_lavaan_list_is_what_show_writes_for_each_rival(command, model):
    lines = command("rivals", model, "--format", "lavaan", "--limit", 60).stdout.splitlines()
    with warnings.catch_warnings(action="ignore"):
        texts = [graph_text(rival, "lavaan") for rival in islice(rivals(model), 60)]
    assert lines and lines == [re.sub(" *#.*", "", text).strip().replace("\n", "; ") for text in texts]


def test_a_path_between_factors_is_a_regression_unless_it_measures_one(command):
    for model in (
        "f =~ a + b + c; g =~ d + e + h; g ~ f",
        "f =~ a + b; g =~ c + d; h =~ e + i; t =~ f + g + h",
    ):
        assert command("show", model, "--format", "lavaan").stdout.splitlines() == model.split("; ")


def test_a_list_keeps_ties_and_says_that_it_may_be_incomplete(command, tmp_path):
    (tmp_path / "m.lav").write_text("f =~ a + k*b + k*c\nf ~ m")
    for output_format, suffix in ("json", "json"), ("lavaan", "lav"):
        done = command("rivals", tmp_path / "m.lav", "--list", "--format", output_format)
        assert list(read_back(done.stdout, tmp_path, suffix)) == list(rivals(tmp_path / "m.lav"))
        assert "may be incomplete" in done.stderr


def test_odd_names_in_text_and_lists(command, hostile, tmp_path):
    tiers = f"{json.dumps(NAMES[3])} < {json.dumps(NAMES[2])}"
    text = command("rivals", hostile, "--tiers", tiers).stdout
    assert text.startswith(f"{rivals(HOSTILE, tiers=[NAMES[3], NAMES[2]]).count} rivals")
    assert "\x1b" not in text
    for output_format, suffix in ("text", "txt"), ("json", "json"):
        lines = command("rivals", hostile, "--list", "--format", output_format).stdout
        assert lines.replace("\n", "").isprintable()
        assert list(read_back(lines, tmp_path, suffix)) == list(rivals(HOSTILE))
    done = command("rivals", hostile, "--format", "lavaan")
    assert re.fullmatch(r"([\w.~*+; ]+\n){31}", done.stdout)
    assert done.stderr.count("lavaan takes only R's names") == 1


def test_svg_has_one_layout_and_marks_the_changed_edges(command, hostile):
    cells = ElementTree.fromstring(command("rivals", hostile, "--format", "svg").stdout).findall(f"{SVG}g")
    changed = [len(cell.findall(".//*[@class='changed']")) for cell in cells]
    own = set(HOSTILE.edges)
    assert changed == [len(set(h.edges) - own) + len(h.bidirected) for h in rivals(HOSTILE)]
    labels = {
        tuple((t.get("x"), t.get("y"), t.text) for t in cell.find(f"{SVG}g").iter(f"{SVG}text"))
        for cell in cells
    }
    assert len(labels) == 1


def test_html_keeps_names_as_text(command, hostile):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed(command("rivals", hostile, "--format", "html").stdout)
    assert (tags.count("figure"), tags.count("script")) == (31, 0)


def test_tikz_keeps_names_as_text_and_says_when_it_is_partial(command, hostile):
    done = command("rivals", hostile, "--format", "tikz", "--limit", 3)
    assert done.stdout.count(r"\begin{tikzpicture}") == 3
    assert done.stdout.count("red!75!black") == 2
    assert r"\input" not in done.stdout
    assert "the first 3 are drawn" in done.stdout


@pytest.mark.heavy
def test_tikz_compiles(command, hostile, tmp_path):
    body = command("rivals", hostile, "--format", "tikz", "--limit", 6).stdout
    (tmp_path / "p.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{tikz}}\begin{{document}}{body}\end{{document}}"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "p.tex"], cwd=tmp_path, capture_output=True, check=True)
    assert (tmp_path / "p.pdf").stat().st_size


@pytest.mark.parametrize("output_format", ["svg", "tikz", "html"])
@pytest.mark.parametrize("arguments", [["z->x->y, x<->y"], ["a->b", "--forbid", "a--b"]])
def test_bows_and_an_empty_list_are_drawn(command, arguments, output_format):
    done = command("rivals", *arguments, "--format", output_format)
    assert done.returncode == 0
    assert ("may be incomplete" if len(arguments) == 1 else "no rival") in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--effect a b", "need --data"),
        ("--samples 9", "need --data"),
        ("--data d.csv", "needs --effect"),
        ("--data d.csv --effect a a", "two different nodes"),
        ("--data d.csv --effect a q", "q is not a node"),
        ("--data d.csv --effect a b --list", "no --list"),
        ("--limit 2", "needs --list"),
        ("--timeout 0", "positive"),
    ],
)
def test_bad_usage_gets_one_line(command, arguments, message):
    done = command("rivals", "a->b", *arguments.split())
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def test_a_list_keeps_to_its_timeout(command):
    done = command("rivals", BLOCK, "--list", "--timeout", 0.3)
    assert done.returncode == 3
    assert "out of time" in done.stderr
    assert done.stdout[-1:] in ("", "\n")


@pytest.mark.parametrize("stop", ["close", "interrupt"])
def test_an_endless_list_can_be_stopped(stop):
    with subprocess.Popen(
        [*PROGRAM, BLOCK, "--list"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert read_graph(process.stdout.readline().decode().strip()) == read_graph(BLOCK)
        if stop == "close":
            process.stdout.close()
            assert (process.wait(60), process.stderr.read()) == (141, b"")
        else:
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=60)[1], process.returncode) == (b"dagiso: interrupted\n", 130)


def test_progress_shows_on_a_terminal():
    line = f"exec {' '.join(PROGRAM)} '{BLOCK}' --list >/dev/null"
    with pexpect.spawn("sh", ["-c", line], encoding="utf-8", timeout=60) as program:
        program.setwinsize(24, 100)
        program.expect("listing the rivals")
        program.sendintr()
        program.expect("dagiso: interrupted")
