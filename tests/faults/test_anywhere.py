"""Faults that strike each command at many moments. They are raised in this process, to be cheap."""

import inspect
import os
import re
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from dagiso_cli import budget
from dagiso_cli.commands import main

EXAMPLES = Path(__file__).parents[2] / "examples"
WORDS = {
    "VERMA": "1->2->3->4, 1->3, 2<->4",
    "DATA": EXAMPLES / "example2.csv",
    "FACTORS": EXAMPLES / "abilities.lav",
    "SCRIPT": f"{EXAMPLES / 'abilities.R'}:revised",
    "SCORES": EXAMPLES / "abilities.csv",
    "TIED": "textual =~ x4 + k*x5 + k*x6",
    "CYCLE": "1--2--3--4--1",
    "CHAIN": "1->2->3->4->5->6->7->8",
}
LINES = [
    "rivals FACTORS",
    "rivals VERMA --dags --format json",
    *(f"rivals VERMA --list --format {name}" for name in ("text", "json", "lavaan", "svg", "tikz", "html")),
    "rivals 1->2->3->4,2->4 --data DATA --effect 2 4",
    "identify z->x->m->y,x<->y --effect x y --formulas",
    "identify x->m->y,x->y,m<->y --effect x y --format latex",
    "identify TIED --format json",
    "fit VERMA DATA --effect 2 4 --suggest",
    "fit TIED SCORES --samples 301 --against textual=~x4+x5+x6",
    "fit FACTORS SCORES --samples 301 --format svg",
    "fit VERMA DATA --format tikz",
    "fit CYCLE DATA --undirected",
    "show SCRIPT",
    "show FACTORS --format svg",
    "show a->x,b->y,x<->y --ml-degree",
    "show a<-h->b,c<-h->d --hidden h --states 2,h=3",
    "show 1->2->3->4,2<->4 --equal-variances --implied",
    "holds TIED cov(x4,x5)=cov(x4,x6)",
    "holds a->b->c P(c=1|a=1,b=2)=P(c=1|b=2) --discrete",
    "holds CYCLE cov(1,2)=0 --undirected",
    "iso TIED x4->x5->x6,x4->x6",
    "iso f=~a+b+c a->b->c,a->c",
    "iso CYCLE 1->2->3<-4<-1 --undirected",
    "iso h->a,h->b,h->c a->b->c,a->c --discrete --hidden h",
    "saturate CHAIN",
    "saturate 1--2--3--4 --undirected",
    "saturate a->b->c --discrete",
    "saturate TIED --max-degree 2",
    "classify --mixed 4 --jobs 1 --format json",
]
MARKS = "partial", "at least", '"complete": false', '"count": null'
FAULTS = {"time": (3, "out of time"), "memory": (3, "out of memory"), "interrupt": (130, "interrupted")}


def arguments(line):
    return [*(str(WORDS.get(word, word)) for word in line.split()), "--timeout", "1000"]


class Striker:
    """Counts the calls of dagiso's functions under the watchdog, and raises a fault at one of them."""

    def __init__(self, fault=None, moment=-1):
        self.fault, self.moment, self.calls, self.delay = fault, moment, 0, 0

    def __call__(self, frame, event, _):
        # Python would drop a fault in a generator that is being discarded.
        if "dagiso_cli" not in frame.f_code.co_filename or frame.f_code.co_flags & inspect.CO_GENERATOR:
            return
        if not signal.getitimer(signal.ITIMER_REAL)[0]:
            return
        self.calls += 1
        if self.calls == self.moment:
            sys.settrace(None)
            if self.fault != "time":
                raise MemoryError if self.fault == "memory" else KeyboardInterrupt
            self.delay = 2000
            signal.getsignal(signal.SIGALRM)()


@pytest.mark.parametrize("moments", [3, pytest.param(60, marks=pytest.mark.sweep)])
@pytest.mark.parametrize("line", LINES)
def test_a_fault_is_reported_and_leaves_nothing_that_looks_whole(command, monkeypatch, line, moments):
    def run(striker):
        monkeypatch.setattr(
            budget, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + striker.delay)
        )
        previous = sys.gettrace()
        sys.settrace(striker)
        try:
            return command(*arguments(line))
        finally:
            sys.settrace(previous)

    whole = command(*arguments(line))
    assert whole.returncode in (0, 1) and whole.stdout, whole.stderr
    run(counter := Striker())
    for k in range(moments):
        fault = list(FAULTS)[(k + LINES.index(line)) % len(FAULTS)]
        done = run(striker := Striker(fault, counter.calls * (k + 1) // (moments + 1) + 1))
        status, phrase = FAULTS[fault]
        assert striker.calls == striker.moment
        assert done.returncode == status and phrase in done.stderr.splitlines()[-1], (fault, k, done)
        is_marked = any(mark in done.stdout.lower() for mark in MARKS)
        is_cut_list = bool(re.search("--list|--implied|classify", line)) and whole.stdout.startswith(
            done.stdout
        )
        assert is_marked or is_cut_list or done.stdout in ("", whole.stdout), done
    assert command(*arguments(line)).stdout == whole.stdout


@pytest.mark.parametrize("fault", ["closed pipe", "full disk"])
@pytest.mark.parametrize("line", LINES)
def test_output_that_is_refused_is_no_answer(capsys, monkeypatch, line, fault):
    reader, writer = os.pipe()
    os.close(reader)
    if fault == "full disk":
        os.close(writer)
        writer = os.open("/dev/full", os.O_WRONLY)
    # Closing the file fails too, which the program avoids by letting go of its streams.
    with suppress(OSError), open(writer, "w", encoding="utf-8") as output, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", output)
        status = main.run(arguments(line))
    errors = capsys.readouterr().err
    assert (status, "No space" in errors) == ((3, True) if fault == "full disk" else (141, False))
