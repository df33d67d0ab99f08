"""The time limit in sorting given graphs, which each step gets anew."""

from collections.abc import Iterator
from contextlib import contextmanager

from dagiso_cli.budget import Budget, Unfinished, in_force


@contextmanager
def examining(source: str, timeout: float | None) -> Iterator[None]:
    """For work on one graph alone, such as finding its dimension. A failure names any source."""
    if timeout is None:
        yield
        return
    try:
        with in_force(budget := Budget(timeout)):
            budget.reach("examining the model")
            yield
    except Unfinished as error:
        raise Unfinished(f"{source}: {error}" if source else str(error)) from None
