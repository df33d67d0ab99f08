"""What every format's parser returns: a graph as its file has it, with all its marks and unchecked."""

from dagiso_cli.errors import InputError
from dagiso_cli.graphs.graph import Edge
from dagiso_cli.readers.limits import MAX_EDGES, check_limit


class LineError(InputError):
    """A fault on one line of the text. Line 0 stands for a place that is not known."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class MarkedGraph:
    """Nodes and edges by name. Whatever a command may have to refuse is kept with its line."""

    __slots__ = ("bidirected", "directed", "hidden", "nodes", "notes", "pdag", "readings", "undirected")

    def __init__(self, nodes: list[str] | None = None, directed: list[Edge] | None = None) -> None:
        self.nodes = nodes
        """The declared nodes, or None if the edges declare them."""
        self.directed = directed or []
        self.undirected: dict[Edge, int] = {}
        self.bidirected: dict[Edge, int] = {}
        self.hidden: dict[str, int] = {}
        self.pdag = False
        """Whether the format writes an undirected edge as two opposite arrows."""
        self.readings: tuple[str, str] | None = None
        """If tools disagree on which way the arrows go: how they were read, and how `transpose` reads."""
        self.notes: list[str] = []
        """Choices made in reading, which the user should hear of."""

    def add_edge(self, left: str, mark: str, right: str, line: int = 0) -> None:
        """Add an edge marked `->`, `<-`, `--` or `<->`. Any other mark has a circle, and is refused."""
        if mark == "->":
            self.directed.append((left, right))
        elif mark == "<-":
            self.directed.append((right, left))
        elif mark == "--":
            self.undirected.setdefault((left, right), line)
        elif mark == "<->":
            self.bidirected.setdefault((left, right), line)
        else:
            raise LineError(
                line,
                f"{left} {mark} {right} has a circle mark; a PAG stands for many models,"
                " so replace each circle by a tail or an arrowhead",
            )
        check_limit(len(self.directed) + len(self.undirected) + len(self.bidirected), MAX_EDGES, "edges")

    def apply_options(self, transpose: bool, pdag: bool) -> None:
        """Settle what the file leaves open as the user says, and note which way the arrows go."""
        self.pdag |= pdag
        if self.readings:
            usual, reverse = self.readings
            if transpose:
                self.directed = [(head, tail) for tail, head in self.directed]
            self.notes.insert(0, reverse if transpose else f"{usual} (--transpose reads it the other way)")


def edge_mark(left: str, right: str) -> str:
    """The mark of an edge whose two ends are each `tail`, `head` or `circle`."""
    mark = {"tail": "", "head": "<", "circle": "o"}[left] + "-"
    mark += {"tail": "", "head": ">", "circle": "o"}[right]
    return {"-": "--", "o-": "o--", "-o": "--o"}.get(mark, mark)


def arrow_mark(arrow: str) -> str:
    """The mark of an arrow drawn in ASCII at any length, such as `-->`, `<--`, `o->` or dagitty's `@-@`."""
    ends = {"<": "head", ">": "head", "o": "circle", "@": "circle", "-": "tail"}
    return edge_mark(ends[arrow[0]], ends[arrow[-1]])


def listed(names: list[str]) -> str:
    """The first few names, for a message."""
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def excerpt(text: str) -> str:
    """The start of some text, quoted for a message."""
    return repr(text if len(text) <= 40 else text[:37] + "...")
