"""Choosing a format and writing results."""

import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click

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


def emit(lines: Iterable[str]) -> None:
    """Stream lines to standard output."""
    sys.stdout.writelines(line + "\n" for line in lines)
