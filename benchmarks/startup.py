"""How long dagiso takes to start, beside a Python that only imports click."""

import sys

from benchmarks.harness import DAGISO, print_table, timed

COMMANDS = {
    "python -c 'import click'": [sys.executable, "-c", "import click"],
    "dagiso --help": [DAGISO, "--help"],
    "dagiso saturate --help": [DAGISO, "saturate", "--help"],
}


def main() -> None:
    # The commands take turns, so that a busy spell slows them all.
    rounds = [[timed(command).seconds for command in COMMANDS.values()] for _ in range(40)]
    best = list(map(min, zip(*rounds)))
    print_table(
        ["command", "ms", "ratio"], [[name, round(1000 * s), s / best[0]] for name, s in zip(COMMANDS, best)]
    )


if __name__ == "__main__":
    main()
