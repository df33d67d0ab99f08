"""A stream of tokens that knows its line."""

import re

from dagiso_cli.readers.limits import MAX_ITEMS, check_limit
from dagiso_cli.readers.marked import LineError, excerpt


class Tokens:
    """`pattern` skips spaces and comments, then matches one token, or nothing at the end, in a named group.

    `text` is the next token and `kind` the name of its group.
    """

    def __init__(self, pattern: re.Pattern[str], source: str) -> None:
        self._pattern = pattern
        self._source = source
        self._start = self._end = self._counted = self._taken = 0
        self._line = 1
        self.text = self.kind = ""
        self.take()

    def take(self) -> str:
        """Move on by one token, and return the one passed."""
        passed = self.text
        match = self._pattern.match(self._source, self._end)
        assert match and match.lastgroup
        self.kind = kind = match.lastgroup
        self.text = match[kind]
        self._start, self._end = match.span(kind)
        self._taken += 1
        if self._taken > MAX_ITEMS:
            check_limit(self._taken, MAX_ITEMS, "tokens")
        return passed

    def accept(self, text: str) -> bool:
        """Move on if the next token is `text`."""
        if self.text != text:
            return False
        self.take()
        return True

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.unexpected(text)

    def extend(self, end: int) -> None:
        """Make the next token reach to `end`, for what a pattern cannot match."""
        self.text, self._end = self._source[self._start : end], end

    @property
    def offset(self) -> int:
        return self._start

    @property
    def line(self) -> int:
        self._line += self._source.count("\n", self._counted, self._start)
        self._counted = self._start
        return self._line

    def unexpected(self, wanted: str) -> LineError:
        if not self.text:
            return LineError(self._source.rstrip().count("\n") + 1, f"expected {wanted}, but the text ends")
        if self.text in ('"', "/*"):
            return LineError(self.line, f"this {self.text} is never closed")
        return LineError(self.line, f"expected {wanted}, not {excerpt(self.text)}")
