"""The `dagiso` program: its commands, and the one place that turns failures into exit statuses."""

import gc
import os
import select
import signal
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import click

from dagiso_cli import __version__, ideals, lazy, reports
from dagiso_cli.budget import shell_limit
from dagiso_cli.errors import DagisoError, DagisoWarning

COMMANDS = ("ideal", "saturate", "decompose", "holds", "iso", "rivals", "identify", "classify", "show", "fit")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"dagiso_cli.commands.{cmd_name}"), cmd_name)
        return command


def _show_version(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not ctx.resilient_parsing:
        click.echo(f"dagiso {__version__}\n{ideals.macaulay2.engine.describe_macaulay2()}")
        ctx.exit()


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the versions of dagiso and Macaulay2.",
)
def dagiso() -> None:
    """Equations, isomorphism and classes of Gaussian DAG models.

    A graph is a file, - for standard input, or a quoted literal such as 'a->b<-c, d'.

    \b
    Exit status: 0 done or yes, 1 a mathematical no, 2 bad usage or input,
    3 Macaulay2 missing or failed, or out of time, memory or disk.

    \b
    Example:
      dagiso saturate '1->2->3->4, 2->4'
    """


class _Signalled(BaseException):
    """Unwinds the stack on a signal, so that child processes are ended on the way out."""


class _Interrupted(KeyboardInterrupt):
    """If the plain one passes through `exec`, as in making a dataclass, Python ends by killing itself."""


def _unwind(number: int, _: object) -> NoReturn:
    raise _Interrupted if number == signal.SIGINT else _Signalled(number)


def run(arguments: list[str]) -> int:
    """Run one command line and return its exit status."""
    # Click's own main() exits 1 on most failures, and 1 is reserved for a mathematical no.
    try:
        try:
            with warnings.catch_warnings(), dagiso.make_context("dagiso", arguments) as context:
                warnings.simplefilter("always", DagisoWarning)
                warnings.showwarning = lambda message, *_: _say(str(message))
                dagiso.invoke(context)
        except (KeyboardInterrupt, _Signalled):
            # A reader that has stalled must not keep a stopped program alive.
            if select.select([], [1], [], 1)[1]:
                with suppress(OSError):
                    sys.stdout.flush()
            raise
        except Exception:
            sys.stdout.flush()
            raise
        sys.stdout.flush()
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        with suppress(OSError):
            error.show()
        return 2
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "dagiso"
        return _fail(2, f"{' '.join(error.format_message().split())} See '{command} --help'.")
    except DagisoError as error:
        return _fail(error.exit_code, str(error))
    except KeyboardInterrupt:
        return _fail(130, "interrupted")
    except _Signalled as stop:
        return _fail(128 + stop.args[0], f"stopped by {signal.Signals(stop.args[0]).name}")
    except BrokenPipeError:
        return 141
    except MemoryError:
        limit = shell_limit()
        return _fail(3, f"out of memory{f' ({limit})' if limit else ''}; any output is incomplete")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return _fail(3, f"{place}{error.strerror or error}; any output is incomplete")
    except Exception as error:
        if os.environ.get("DAGISO_DEBUG"):
            lazy.traceback.print_exc()
        return _fail(70, f"internal error: {error!r}; DAGISO_DEBUG=1 shows where, for a bug report")
    return 0


def _say(message: str) -> None:
    with suppress(OSError):  # The status must get out even if the message cannot.
        click.echo(f"dagiso: {reports.text.printable(message)}", err=True)


def _fail(status: int, message: str) -> int:
    _say(message)
    return status


def _reopen_closed_streams() -> None:
    """Or the next file opened would take the number. Closed input is empty; closed output refuses writes."""
    for name, mode, access in (
        ("stdin", "r", os.O_RDONLY),
        ("stdout", "w", os.O_RDONLY),
        ("stderr", "w", os.O_WRONLY),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode, encoding="utf-8"))


def main() -> NoReturn:
    """The console script."""
    if "_DAGISO_COMPLETE" in os.environ:
        dagiso.main(prog_name="dagiso")
    _reopen_closed_streams()
    # The same input gives the same bytes in every locale.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    # igraph imports matplotlib wherever that is installed, which takes longer than most commands.
    sys.modules.setdefault("matplotlib", None)  # type: ignore[arg-type]
    # The matrices are small: threads in BLAS cost more than they save, and make the last digits vary.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000, 50, 100)  # Our many small tuples form no cycles.
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _unwind)
    status = run(sys.argv[1:])
    # What a closed pipe or a full disk refused must not be tried again at exit.
    for stream in sys.stdout, sys.stderr:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()  # Or Python would search all that is left for cycles, only to exit.
    sys.exit(status)
