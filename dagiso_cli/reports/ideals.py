"""The results of `ideal`, `saturate` and `decompose`, in every format."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from dagiso_cli.algebra.ideal import Component, Ideal, Minor
from dagiso_cli.graphs.independence import Independence
from dagiso_cli.reports.latex import latex_text
from dagiso_cli.reports.minors import minor_latex, minor_record, minor_text, reason_latex, reason_text
from dagiso_cli.reports.polynomials import latex_writer, text_writer
from dagiso_cli.reports.systems import system_lines
from dagiso_cli.reports.text import counted, json_line, node_text
from dagiso_cli.rings.terms import degree

_KINDS = "by independence", "by trek separation", "not determinantal"
_TERMS_PER_PARAGRAPH = 200


def relations_lines(output_format: str, ideal: Ideal, relations: str, order: Sequence[str]) -> Iterable[str]:
    """Each minor, expanded, beside its statement."""
    if output_format == "json":
        return [
            json_line(
                _record(ideal) | {"relations": _minor_records(ideal), "kind": relations, "order": order}
            )
        ]
    summary = f"{counted(len(ideal.generators), 'minor')} from the {relations} relations"
    summary += f", in the order {_names(order)}" if relations == "sorted" else ""
    summary += ", with a unit diagonal." if ideal.correlation else "."
    return _lines(output_format, [("I", [summary], ideal)], expand=True)


def vanishing_lines(output_format: str, ideal: Ideal) -> Iterable[str]:
    """A summary, and then the generators."""
    if output_format != "json":
        return _lines(output_format, [("P", list(_summary(ideal)), ideal)], expand=False)
    record = _record(ideal) | {
        "complete": ideal.complete,
        "minimal": ideal.minimal,
        "dimension": ideal.dimension,
        "max_degree": ideal.max_degree,
        "hidden": ideal.hidden,
    }
    if ideal.minors is not None:
        record["explanations"] = _minor_records(ideal)
        record["generated_by_independences"] = ideal.generated_by_independences
    return [json_line(record)]


def decomposition_lines(output_format: str, components: Sequence[Component]) -> Iterable[str]:
    if output_format != "json":
        described = [(f"Q{k}", _description(k, c), c.ideal) for k, c in enumerate(components, 1)]
        return _lines(output_format, described, expand=True)
    records = [
        {
            "generators": c.ideal.generators,
            "spurious": c.spurious,
            "dimension": c.ideal.dimension,
            "singular_minors": c.singular_minors,
            "prime": c.prime,
            "embedded": c.embedded,
        }
        for c in components
    ]
    model = components[0].ideal
    return [json_line({"nodes": model.nodes, "components": records, "correlation": model.correlation})]


def _record(ideal: Ideal) -> dict[str, object]:
    return {"nodes": ideal.nodes, "generators": ideal.generators, "correlation": ideal.correlation}


def _minor_records(ideal: Ideal) -> list[dict[str, object] | None]:
    return [minor and minor_record(ideal.nodes + ideal.hidden, minor) for minor in ideal.minors or ()]


def _names(names: Iterable[str]) -> str:
    return ", ".join(map(node_text, names))


def _summary(ideal: Ideal) -> Iterator[str]:
    degrees = list(map(degree, ideal.generators))
    counts = ", ".join(f"{count} of degree {d}" for d, count in sorted(Counter(degrees).items()))
    size = counted(len(degrees), "minimal generator" if ideal.minimal else "generator") + (
        f" ({counts})" if counts else ""
    )
    dimension = "Dimension not determined." if ideal.dimension is None else f"Dimension {ideal.dimension}."
    yield f"{size}{', with a unit diagonal' if ideal.correlation else ''}. {dimension}"
    if not ideal.minimal:
        yield "They generate the ideal, but were too many to prove that none is redundant."
    if not ideal.complete:
        yield f"Partial: these are all up to degree {ideal.max_degree}, and may not generate the whole ideal."
    if ideal.hidden:
        yield f"Hidden: {_names(ideal.hidden)}."
    if ideal.minors is not None:
        kinds = Counter(zip(degrees, map(_kind, ideal.minors)))
        for d in sorted(set(degrees)):
            yield f"Degree {d}: " + ", ".join(f"{kinds[d, k]} {k}" for k in _KINDS if kinds[d, k]) + "."
        yield _verdict(ideal)


def _verdict(ideal: Ideal) -> str:
    if ideal.generated_by_independences:
        return "The independences alone generate the ideal."
    if ideal.generated_by_independences is False:
        return "The independences alone do not generate the ideal."
    if ideal.correlation:
        return "Not decided whether the independences alone generate it; without --correlation they do not."
    return f"The independences alone generate the ideal up to degree {ideal.max_degree}."


def _kind(minor: Minor | None) -> str:
    return _KINDS[2 if minor is None else 0 if isinstance(minor.reason, Independence) else 1]


def _description(number: int, component: Component) -> list[str]:
    words = ["spurious" if component.spurious else "the model", "prime" if component.prime else "primary"]
    words += ["embedded"] * component.embedded
    lines = [f"Component {number}: {', '.join(words)}, dimension {component.ideal.dimension}."]
    sets = component.singular_minors
    if sets:
        smallest = [s for s in sets if not any(set(other) < set(s) for other in sets)]
        larger = f", and on {counted(len(sets) - len(smallest), 'set')} containing these" * (
            len(sets) > len(smallest)
        )
        lines.append(f"Principal minors vanish on {', '.join(f'{{{_names(s)}}}' for s in smallest)}{larger}.")
    return lines


def _lines(output_format: str, ideals: Sequence[tuple[str, list[str], Ideal]], expand: bool) -> Iterator[str]:
    """Each (variable name, description, ideal). Unless `expand`, a minor stays a determinant."""
    if output_format not in ("text", "latex"):
        yield from system_lines(
            output_format, [(name, " ".join(about), ideal) for name, about, ideal in ideals]
        )
        return
    for index, (_, about, ideal) in enumerate(ideals):
        yield from [""] * bool(index)
        yield from (_text if output_format == "text" else _latex)(about, ideal, expand)


def _text(about: list[str], ideal: Ideal, expand: bool) -> Iterator[str]:
    yield from about
    write, nodes = text_writer(ideal.nodes), ideal.nodes + ideal.hidden
    if ideal.minors is None:
        yield from (f"  {write(f)}" for f in ideal.generators)
        return
    for f, minor in zip(ideal.generators, ideal.minors):
        body = minor_text(nodes, minor) if minor and not expand and len(minor.rows) > 1 else write(f)
        yield f"  {reason_text(nodes, minor) if minor else _KINDS[2]}:  {body}"


def _latex(about: list[str], ideal: Ideal, expand: bool) -> Iterator[str]:
    yield from map(latex_text, about)
    if not ideal.generators:
        return
    write, nodes = latex_writer(ideal.nodes), ideal.nodes + ideal.hidden
    # Inline formulas in a list break across lines and pages by themselves.
    yield r"\begin{enumerate}\raggedright"
    for k, f in enumerate(ideal.generators):
        minor = ideal.minors[k] if ideal.minors else None
        if minor and not expand and len(minor.rows) > 1:
            body = minor_latex(nodes, minor)
        else:
            body = "$\n\n${} ".join(map(write, _paragraphs(f)))
        reason = "" if ideal.minors is None else f"{reason_latex(nodes, minor) if minor else _KINDS[2]}: "
        yield rf"\item {reason}${body}$"
    yield r"\end{enumerate}"


def _paragraphs(polynomial: str) -> Iterator[str]:
    """Runs of terms: TeX holds a whole line and a whole paragraph in memories of fixed size."""
    terms = re.split(" (?=[+-] )", polynomial)
    return (" ".join(terms[k : k + _TERMS_PER_PARAGRAPH]) for k in range(0, len(terms), _TERMS_PER_PARAGRAPH))
