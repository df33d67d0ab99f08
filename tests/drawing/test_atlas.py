"""The atlas, as a file opened in headless Chromium."""

import json
import math
import re
import shutil
from itertools import pairwise

import networkx as nx
import pytest
from playwright.sync_api import expect, sync_playwright
from zoo import EXAMPLE_2, chain

from dagiso_cli.algebra.ideal import Ideal
from dagiso_cli.graphs.graph import Dag
from dagiso_cli.graphs.model_class import ModelClass
from dagiso_cli.reports.drawing.atlas import atlas_html
from dagiso_cli.reports.text import printable


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("google-chrome")
    assert path, "install Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def opened(browser, tmp_path):
    """Open a page. It may raise no error, open no dialog and load nothing."""
    events = []
    file = tmp_path / "atlas.html"

    def open_page(html, **options):
        file.write_text(html, encoding="utf-8")
        page = browser.new_context(offline=True, **options).new_page()
        for event in "pageerror", "console", "dialog":
            page.on(event, lambda happening: events.append(str(happening)))
        page.on("request", lambda request: events.append(request.url))
        page.goto(file.as_uri())
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert events == [file.as_uri()]


def shown_ids(page):
    return page.eval_on_selector_all(
        "article",
        "cards => cards.filter(c => c.checkVisibility()).map(c => c.querySelector('code').textContent)",
    )


def test_the_same_request_gives_the_same_bytes(dagiso):
    first, second = (dagiso("classify", "--dags", 4, "--format", "html").stdout for _ in range(2))
    assert first.count("<article") == 20
    assert first == second


def test_ideals_reach_the_cards(dagiso):
    page = dagiso("classify", "--trees", 3, "--ideals", "--format", "html").stdout
    generators = re.findall('class="generators".*?<li>(.*?)</li>', page, re.DOTALL)
    assert sorted(generator.count("σ") for generator in generators) == [1, 4]


def test_counts_of_any_length_are_written_whole():
    page = atlas_html("points", [ModelClass(Dag.from_arcs(1700, []))])
    assert f"{math.factorial(1700) // 10**4700}" in page


def test_generators_are_typeset_and_a_partial_set_says_so():
    dag = Dag([("x", "y<")])
    ideal = Ideal(dag.nodes, ("-s_1_1*s_2_2 + 2*s_1_2^3 - 1",), complete=False)
    page = atlas_html("pair", [ModelClass(dag)], [ideal])
    y = "&quot;y&lt;&quot;"
    assert (
        f"<li>−σ<sub>x,x</sub>σ<sub>{y},{y}</sub> + 2σ<span><sup>3</sup><sub>x,{y}</sub></span> − 1</li>"
        in page
    )
    assert "not proved to give the whole ideal" in page


def test_markup_in_a_title_or_member_is_escaped():
    page = atlas_html("<i>title", [ModelClass(EXAMPLE_2)], members=[["<i>member"]])
    assert "<i>" not in page
    assert "&lt;i&gt;title" in page
    assert "&lt;i&gt;member" in page


@pytest.mark.heavy
def test_filters_and_sorting_on_all_classes_on_six_nodes(dagiso, opened):
    records = list(map(json.loads, dagiso("classify", "--dags", 6, "--format", "json").stdout.splitlines()))
    dags = {record["id"]: Dag(record["edges"], record["nodes"]) for record in records}
    page = opened(dagiso("classify", "--dags", 6, "--format", "html").stdout)
    status = page.locator("output")
    expect(status).to_have_text("2201 classes")
    assert shown_ids(page) == list(dags)

    page.select_option("[name=shape]", "tree")
    expect(status).to_have_text("42 of 2201 classes")
    page.select_option("[name=shape]", "connected")
    page.select_option("[data-filter=edges]", "7")
    wanted = [
        i for i, dag in dags.items() if len(dag.arcs) == 7 and nx.is_weakly_connected(dag.to_networkx())
    ]
    assert shown_ids(page) == wanted

    page.select_option("[name=sort]", "equivalent DAGs")
    page.check("[name=descending]")
    assert shown_ids(page) == sorted(wanted, key=lambda i: -ModelClass(dags[i]).equivalent_dags)

    page.fill("[name=search]", wanted[3])
    page.press("[name=search]", "Enter")
    assert wanted[3] in shown_ids(page)
    assert len(shown_ids(page)) < 5
    page.fill("[name=search]", "no such class")
    expect(status).to_have_text("0 of 2201 classes")

    page.click("[type=reset]")
    expect(status).to_have_text("2201 classes")
    assert shown_ids(page) == list(dags)

    page.check("[name=figures]")
    expect(page.locator("article svg").first).to_be_visible()
    expect(page.locator("article dl").first).to_be_hidden()


@pytest.mark.heavy
def test_a_card_states_the_facts_of_its_class_even_without_scripts(opened):
    dag = Dag([("a", "b"), ("b", "c")])
    html = atlas_html(
        "chain", [ModelClass(dag)], [Ideal(dag.nodes, ("s_1_3*s_2_2 - s_1_2*s_2_3",))], [["g.json", "h.json"]]
    )
    page = opened(html, java_script_enabled=False)
    facts = dict(zip(page.locator("dt").all_text_contents(), page.locator("dd").all_text_contents()))
    assert [facts[key] for key in ("dimension", "equivalent DAGs", "symmetries")] == ["5", "3", "2"]
    assert page.locator(".independences li").all_inner_texts() == ["c ⊥ a | b"]
    assert page.locator(".members li").all_inner_texts() == ["g.json", "h.json"]
    assert page.locator(".literal code").text_content() == "a->b, b->c"
    assert page.locator(".generators li").inner_text() == "σacσbb − σabσbc"
    expect(page.locator("form")).to_be_hidden()


@pytest.mark.heavy
def test_names_stay_text_and_inside_their_outlines(opened, awkward_names):
    dags = [Dag(pairwise(awkward_names[i : i + 3])) for i in range(0, len(awkward_names) - 1, 2)]
    classes, ideals = list(map(ModelClass, dags)), [Ideal(dag.nodes, ("s_1_2*s_2_2",)) for dag in dags]
    page = opened(atlas_html("</title><script>", classes, ideals, [dag.nodes for dag in dags]))
    names = [printable(name) for dag in dags for name in dag.nodes]
    assert page.title() == "</title><script>"
    assert page.locator("script").count() == 1
    assert page.locator("svg text").all_text_contents() == names
    assert page.locator(".members li").all_text_contents() == names
    texts, outlines = (
        page.eval_on_selector_all(selector, "shapes => shapes.map(shape => shape.getBBox().width)")
        for selector in ("svg text", "svg circle, svg rect")
    )
    assert all(text < outline for text, outline in zip(texts, outlines, strict=True))
    page.fill("[name=search]", "</SCRIPT>")
    expect(page.locator("output")).to_have_text(f"1 of {len(dags)} classes")


@pytest.mark.heavy
@pytest.mark.parametrize("scripts", [True, False])
def test_a_long_list_of_generators_opens_on_a_click(opened, scripts):
    dag = Dag(nodes=["</noscript>", "<img>"])
    html = atlas_html("long", [ModelClass(dag)], [Ideal(dag.nodes, ("s_1_2",) * 50)])
    page = opened(html, java_script_enabled=scripts)
    last = page.locator(".generators li").last
    expect(last).to_be_hidden()
    page.click(".generators summary")
    expect(last).to_be_visible()
    assert page.locator(".generators sub").all_text_contents() == ['"</noscript>","<img>"'] * 50


@pytest.mark.heavy
def test_a_phone_needs_no_sideways_scrolling(opened):
    classes = [ModelClass(chain(12)), ModelClass(Dag.from_arcs(60, []))]
    page = opened(atlas_html("wide", classes), viewport={"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.heavy
def test_an_empty_atlas_says_so(opened):
    expect(opened(atlas_html("none", [])).locator("output")).to_have_text("0 classes")
