"""Runs commands side by side, checks that they agree, and takes the medians."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any

# With this set, Node reads a certificate bundle before it runs anything.
ENVIRONMENT = {name: text for name, text in os.environ.items() if name != "NODE_EXTRA_CA_CERTS"}
# Native code is cached apart from the user's own.
CACHE = Path(__file__).resolve().parents[1] / "build" / "bench" / "cache"
ENVIRONMENT["XDG_CACHE_HOME"] = str(CACHE)


class BenchError(Exception):
    """A command failed, or two of them disagree."""


@dataclass(frozen=True)
class Entrant:
    """A command that prints JSON. One that times itself prints {"result", "seconds"}."""

    name: str
    command: list[str | Path]
    times_itself: bool = False
    prints_json: bool = True  # if not, only its exit status vouches for it
    prepare: Callable[[], None] = lambda: None  # before each run, and not timed


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float


def warmed(entrant: Entrant) -> Entrant:
    """Run it once more, untimed, just before each timed run.

    A virtual machine may hand idle memory back to its host. Getting that again can take longer than
    a whole large run, and would pass for growth in the program's cost.
    """

    def warm_up() -> None:
        entrant.prepare()
        subprocess.run(entrant.command, stdout=subprocess.DEVNULL, env=ENVIRONMENT, check=False)
        entrant.prepare()

    return replace(entrant, prepare=warm_up)


def run_once(stopwatch: Path, entrant: Entrant) -> tuple[Any, Cost]:
    entrant.prepare()
    program, *arguments = map(str, entrant.command)
    command = [str(stopwatch), shutil.which(program) or program, *arguments]
    # Into a file, so that no command waits for this process to drain a pipe.
    with tempfile.TemporaryFile() as output:
        ended = subprocess.run(
            command, stdout=output, stderr=subprocess.PIPE, env=ENVIRONMENT, text=True
        )
        if ended.returncode != 0:
            raise BenchError(f"exit {ended.returncode}: {' '.join(command[1:])}\n{ended.stderr}")
        output.seek(0)
        printed = json.load(output) if entrant.prints_json else None
    seconds, peak_kib = map(float, ended.stderr.splitlines()[-1].split())
    if entrant.times_itself:
        printed, seconds = printed["result"], printed["seconds"]
    return printed, Cost(seconds, peak_kib / 1024)


def race(stopwatch: Path, heats: list[list[Entrant]], rounds: int) -> dict[str, Cost]:
    """Return each entrant's median cost. Those of one heat must print equal values.

    Every round runs all of them, starting with a different one, so that a change in the machine's
    load falls on all alike.
    """
    lineup = [(heat, entrant) for heat, entrants in enumerate(heats) for entrant in entrants]
    costs: dict[str, list[Cost]] = {entrant.name: [] for _, entrant in lineup}
    firsts: dict[int, tuple[str, Any]] = {}
    for turn in range(rounds):
        start = turn % len(lineup)
        for heat, entrant in lineup[start:] + lineup[:start]:
            printed, cost = run_once(stopwatch, entrant)
            first, expected = firsts.setdefault(heat, (entrant.name, printed))
            if printed != expected:
                raise BenchError(
                    f"{' '.join(map(str, entrant.command))} disagrees with {first}:\n"
                    f"  {json.dumps(printed, sort_keys=True):.300}\n"
                    f"  {json.dumps(expected, sort_keys=True):.300}"
                )
            costs[entrant.name].append(cost)
    return {
        name: Cost(median(c.seconds for c in runs), median(c.peak_mib for c in runs))
        for name, runs in costs.items()
    }
