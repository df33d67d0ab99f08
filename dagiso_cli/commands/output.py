"""Choosing a format and writing results."""

import sys
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, TypeVar

import click

from dagiso_cli import reports

Command = TypeVar("Command", bound=Callable[..., Any])


def format_option(*formats: str) -> Callable[[Command], Command]:
    """`--format`, passed as `output_format`: text, json and the given ones."""
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(["text", "json", *formats]),
        default="text",
        show_default=True,
        help="How to write the result.",
    )


def timeout_option(
    meaning: str = "Give up after this many seconds, with exit 3.",
) -> Callable[[Command], Command]:
    return click.option("--timeout", type=float, metavar="S", help=meaning)


def stream(lines: Iterable[str]) -> None:
    """As `emit`, for lines that are worked out under a progress line, which stays until the first comes."""
    rest = iter(lines)
    first = list(islice(rest, 1))
    reports.progress.give_way()
    emit(first)
    emit(rest)


def emit(lines: Iterable[str]) -> None:
    """Stream lines to standard output."""
    sys.stdout.writelines(line + "\n" for line in lines)
