import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dagiso_cli.graphs.independence import Independence
from dagiso_cli.reports.latex import independence_latex, latex_reading, latex_text, node_latex

AMSMATH = r"\usepackage{amsmath}"


@pytest.mark.parametrize(
    ("name", "latex"),
    [
        ("x", "x"),
        ("12", "12"),
        ("α", r"{\alpha}"),
        ("blood pressure", r"\text{blood pressure}"),
        ("a_b$%", r"\text{a\_b\$\%}"),
        ("a---b", r"\text{a-{}-{}-b}"),
        (" a  b", r"\text{\ a \ b}"),
        ("í", r"\text{\'{\i}}"),
        ("i\u0301", r"\text{\'{\i}}"),
        ("x₁", r"\text{x\textsubscript{1}}"),
        ("\x1b", r"\text{\textbackslash{}x1b}"),
    ],
)
def test_names_in_math_mode(name, latex):
    assert node_latex(name) == latex


def test_a_statement():
    statement = Independence((0,), (1, 2), (3,))
    assert independence_latex(["a", "b", "c", "dd"], statement) == r"a \perp\!\!\!\perp b, c \mid \text{dd}"


def test_other_scripts_read_as_code_points():
    assert latex_reading("é 血压") == "é [U+8840 538B]"


def test_different_names_stay_different(awkward_names):
    assert len(set(map(node_latex, awkward_names))) == len(awkward_names)


@given(st.text(st.characters() | st.sampled_from("\\{}$%&#^_~\u0301")))
def test_no_name_leaves_a_special_character_or_an_open_group(name):
    bare = re.sub(r"\\.", "", latex_text(name))
    assert not set(bare) & set("$%&#_~\n")
    depth = 0
    for character in bare:
        depth += (character == "{") - (character == "}")
        assert depth >= 0
    assert depth == 0


@pytest.mark.heavy
@pytest.mark.parametrize("encoding", ["OT1", "T1"])
def test_every_name_compiles_in_text_and_in_a_subscript(pdflatex, awkward_names, encoding):
    ranges = [(0, 0x400), (0x1E00, 0x2300)]
    names = awkward_names + [chr(code) for first, last in ranges for code in range(first, last)]
    body = "\n\n".join(rf"a\\{latex_text(name)}\\ $\sigma_{{{node_latex(name)}b}}$" for name in names)
    assert "U+8840 538B" in pdflatex(body, rf"\usepackage[{encoding}]{{fontenc}}{AMSMATH}")


@pytest.mark.heavy
def test_names_read_back_from_the_pdf(pdflatex):
    names = ["</script>", "a--b---c", '"q"', "\\input{x}", "50% & #1", "[x]*", "Größe", "café", "βγ"]
    body = "\n\n".join(f"{latex_text(name)}\n\n${node_latex(name)}$" for name in names)
    lines = unicodedata.normalize("NFC", pdflatex(body, AMSMATH)).splitlines()
    assert [line for line in lines if line.strip()] == [name for name in names for _ in range(2)]


@pytest.mark.heavy
def test_a_document_can_supply_its_own_font(pdflatex):
    preamble = r"\DeclareUnicodeCharacter{0436}{zh}\newcommand{\dagisotext}[1]{#1}"
    assert pdflatex(latex_text("aжb"), preamble).strip() == "azhb"
