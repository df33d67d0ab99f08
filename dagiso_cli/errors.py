"""The failures that dagiso reports. Each message is one line: the place, the fault, the remedy."""


class DagisoError(Exception):
    """A failure that is not a bug, with the exit status that it earns."""

    exit_code: int


class InputError(DagisoError, ValueError):
    """The graph, data or request is malformed, ambiguous or past a stated limit."""

    exit_code = 2


class EngineError(DagisoError, RuntimeError):
    """A computation could not finish: Macaulay2 is missing or died, or time or memory ran out."""

    exit_code = 3
