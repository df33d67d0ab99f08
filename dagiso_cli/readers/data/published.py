"""Correlation tables as journals print them."""

import re
from collections.abc import Sequence

from dagiso_cli.readers.data.header import Content
from dagiso_cli.readers.table import Row

_NUMBERED = rb'(?m)^("?)(\d++)[.)] *+([^\s\d.,;|"][^,;\t|"\r\n]*+)"?(?=([,;\t|]))'
_FOOTNOTE = r"(?i)(?:[*†‡]++ *+(?:p\b|corr|sig|$)|notes?\b|n *+=|p *+<)"
# Stars, a dash for a cell left out, and a reliability in brackets on the diagonal.
_ORNAMENT = r"(?<=\d) *+\(?[*†‡]++\)?$|^[-–—−]++$|^\(0?[.,]\d++\)$"


def with_named_columns(content: Content, nodes: Sequence[str]) -> Content:
    """Where the rows are `1. name` and the header has only their numbers, put the names there."""
    rows = list(re.finditer(_NUMBERED, content)) if len(content) < 1 << 19 else []
    names = {row[2]: row[3].strip() for row in rows}
    if not {node.lower().encode() for node in nodes} <= set(map(bytes.lower, names.values())):
        return content
    above, separator = content[: rows[0].start()].rstrip(b"\r\n"), rows[0][4]
    number = rb'(?m)(?<=[,;\t|"]) *+\(?(\d++)[.)]?(?: [^,;\t|"\r\n]++)?(?=[" ]*+(?:[,;\t|\r]|$))'
    header = re.sub(number, lambda cell: names.get(cell[1], cell[0]), above)
    # The last column would hold only its diagonal, and is often left out.
    if rows[-1][2] not in re.findall(number, above):
        header += separator + names[rows[-1][2]]
    return header + re.sub(rb'(?m)^("?)\d++[.)] *+', rb"\1", content[len(above) :])


def without_ornaments(rows: list[Row]) -> list[Row]:
    """Without stars of significance, dashes and footnotes."""
    end = len(rows)
    while end and rows[end - 1].cells[0] and re.match(_FOOTNOTE, " ".join(rows[end - 1].cells)):
        end -= 1
    plain = []
    for line, cells, width in rows[:end]:
        if re.search(r"[*†‡(]|[-–—−](?![\d.,])", "\n".join(cells)):
            cells = [re.sub(_ORNAMENT, "", cell) for cell in cells]
        plain.append(Row(line, cells, width))
    return plain
