"""Names as DOT, GML and yEd spell them: with character entities, or in HTML."""

import re
from html.entities import html5


def decode_entities(text: str) -> str:
    """`&#233;`, `&#xE9;` and `&eacute;` as `é`. Unlike `html.unescape`, this drops and guesses nothing."""
    return re.sub(r"&(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|\w+);", _character, text) if "&" in text else text


def _character(match: re.Match[str]) -> str:
    entity = match[1]
    if entity[0] != "#":
        return html5.get(entity + ";", match[0])
    code = int(entity[2:], 16) if entity[1] in "xX" else int(entity[1:])
    return chr(code) if code <= 0x10FFFF else match[0]


def html_text(markup: str) -> str:
    """What an HTML label shows, on one line."""
    spaced = re.sub(r"(?i)<(?:br|/td|/p)\b[^<>]*+>", " ", markup)
    return decode_entities(" ".join(re.sub(r"<[^<>]*+>", "", spaced).split()))
