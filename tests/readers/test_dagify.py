import pytest
from hypothesis import given
from hypothesis import strategies as st

from dagiso_cli.errors import DagisoWarning, InputError
from dagiso_cli.graphs.graph import Graph
from dagiso_cli.readers.sources import as_graph

CALL = 'dagify(y ~ x + u, x ~ u, x ~~ z, latent = "u")'
GRAPH = Graph([("x", "y"), ("u", "y"), ("u", "x")], bidirected=[("x", "z")], hidden=["u"])


@pytest.mark.parametrize(
    "text",
    [
        CALL,
        f'library("ggdag"); g <- ggdag::{CALL} %>% tidy_dagitty()\nggdag(g) + facet_wrap(~name)',
        f"# dagify(a ~ b)\n{CALL}\nlm(y ~ w, d)\nggdag({CALL})",
        f"It's\n```{{r}}\n{CALL}\n```\nwith `dagify(a ~ b)`.",
        "> dagify(y ~ x + u, x ~ u,\n+ x ~ ~z, latent = c('u'))\ndag {\n}",
        "f <- y ~ x +\n u\nh <- c('u')\ndagify(f, x ~ u, z ~ ~ x, latent = h)",
        """dagify(y ~ curved(x, -0.5) +  # it's (the) effect
                  `u`, x ~ u, # w ~ u,
                  x ~~ z, exposure = "x", outcome = "y", latent = c(one = "u"),
                  labels = c(w = "a ~ b)", "x" = 'X\\'s'), coords = tribble(~name, ~x, ~y, "w", 1, 2),)""",
    ],
)
def test_a_call_is_found_in_a_script(text):
    assert as_graph(text) == GRAPH


def test_a_second_tilde_makes_the_whole_formula_bidirected():
    both = as_graph("y<->a, y<->b")
    assert as_graph("dagify(y ~~ a + b)") == both
    with pytest.warns(DagisoWarning, match="every edge"):
        assert as_graph("dagify(y ~ a + ~b)") == both


def test_no_covariance_is_added():
    assert as_graph("dagify(y ~ a + b, z ~ a, latent = NULL)") == as_graph("a->y, b->y, a->z")


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("a + b ~ x)", "cannot read"),
        ("z ~ x * y)", "cannot read"),
        ("z ~ x:y)", "cannot read"),
        ("z ~ log(x))", "cannot read"),
        ("z ~ x\nw ~ x)", "commas between"),
        ("z ~ 1)", "lone node"),
        ("z ~ z)", "lone node"),
        ("...)", "expected a formula"),
        ("latents = 'x')", "no argument 'latents'"),
        ("latent = 'w')", "in no formula"),
        ("latent = names(d))", "only R"),
        ("latent = h); h <- 'x'; h <- 'y'", "more than once"),
        (") -> g; latents(g) <- 'x'", "changes the graph"),
    ],
)
def test_refusals_name_the_cause_and_the_line(rest, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        as_graph(f"dagify(y ~ x,\n{rest}")


@pytest.mark.parametrize("other", ["dagify(y ~ x)", "dagitty('dag { x -> y }')"])
def test_several_models_are_ambiguous(other):
    with pytest.raises(InputError, match="several models, on lines 1, 2"):
        as_graph(f"{CALL}\n{other}")


def test_a_call_cut_short_is_refused():
    for end in range(len("dagify(y ~"), len(CALL)):
        with pytest.raises(InputError, match="never closed"):
            as_graph(CALL[:end])


NAMES = st.permutations(["a", "b.1", "c", "T", "x_2", "é", "latent"])


@given(st.lists(st.tuples(NAMES, st.integers(2, 4), st.booleans()), min_size=1), st.randoms())
def test_any_layout_of_a_call_gives_its_graph(formulas, rng):
    edges, words = {False: [], True: []}, []
    for names, count, bidirected in formulas:
        child, *others = names[:count]
        edges[bidirected] += [(other, child) for other in others]
        words += [child, *"~" * (1 + bidirected), *" + ".join(others).split(), ","]
    text = "".join(word + rng.choice(["", " ", "\n", "\t", " # ), 'w ~ v\n"]) for word in words)
    assert as_graph(f"g <- dagify({text} labels = c(w = 'W'))") == Graph(edges[False], bidirected=edges[True])
