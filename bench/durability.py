"""The targets for journaled writes, beside DBOS on PostgreSQL."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import CALLS, Bench, Claim, show, show_rates
from measure import BenchError, Entrant, run_once, warmed
from postgres import postgres

# Not /tmp, which is often memory, nor the build folder, which PostgreSQL's user may not reach.
DISK = "/var/tmp"
SYNC_CALLS = "fsync,fdatasync,sync,syncfs,sync_file_range,msync"
IN_FLIGHT = 100


@dataclass(frozen=True)
class Writes:
    """So many calls of an unsafe tool, so many at a time, journaled in a folder."""

    bench: Bench
    folder: Path
    count: int
    in_flight: int

    def runlet(self, name: str, verb: str, journal: Path) -> Entrant:
        config = {
            "mcpServers": {"trivial": {"command": str(self.bench.program("trivial_server"))}},
            "inputs": {"writes": self.count},
            "limits": {"loop_concurrency": self.in_flight, "max_in_flight": self.in_flight},
        }
        config_file = self.bench.write(
            f"writes-{self.count}-{self.in_flight}.json", json.dumps(config)
        )
        program = CALLS / ("writes_in_turn.rnlt" if self.in_flight == 1 else "writes_at_once.rnlt")
        runlet = self.bench.build / "runlet"
        return Entrant(name, [runlet, verb, program, "--config", config_file, "--journal", journal])

    @property
    def journal(self) -> Path:
        return self.folder / f"{self.count}.journal"

    def first_run(self, name: str) -> Entrant:
        entrant = self.runlet(name, "run", self.journal)
        return replace(entrant, prepare=lambda: self.journal.unlink(missing_ok=True))

    def resumed(self, name: str) -> Entrant:
        """Goes on from a journal that has every result, and lacks only its end."""
        run_once(self.bench.program("stopwatch"), self.first_run(name))
        journal = self.journal.rename(self.journal.with_suffix(".cut"))
        before_end = journal.read_bytes().rindex(b"\n", 0, -1) + 1
        entrant = self.runlet(name, "resume", journal)
        return replace(entrant, prepare=lambda: os.truncate(journal, before_end))

    def dbos(self, url_file: Path) -> Entrant:
        server, sizes = self.bench.program("trivial_server"), map(str, (self.count, self.in_flight))
        return Entrant("DBOS", ["node", CALLS / "writes.js", server, *sizes, url_file], True)

    def count_syncs(self) -> int:
        """In a run of its own. The filter leaves other system calls at full speed."""
        entrant, report = self.first_run("Runlet"), self.folder / "syncs"
        strace = ["strace", "-f", "--seccomp-bpf", "-c", "-U", "calls,name", "-e", SYNC_CALLS]
        traced = replace(entrant, command=[*strace, "-o", report, *entrant.command])
        run_once(self.bench.program("stopwatch"), traced)
        words = report.read_text().split()
        if words[-1:] != ["total"]:
            raise BenchError("strace saw no sync in a journaled run")
        return int(words[-2])


@contextmanager
def writes_on_disk(bench: Bench, count: int, in_flight: int) -> Iterator[Writes]:
    with TemporaryDirectory(prefix="sluice-bench-", dir=DISK) as folder:
        yield Writes(bench, Path(folder), count, in_flight)


def beside_dbos(writes: Writes, least_speedup: float, most_syncs: float) -> list[Claim]:
    bench, runlet, label = writes.bench, writes.first_run("Runlet"), f"{writes.count:,} writes"
    if bench.is_smoke:
        printed, cost = run_once(bench.program("stopwatch"), runlet)
        if printed != 2 * sum(range(writes.count)):
            raise BenchError(f"{label} gave the wrong sum, {printed}")
        show(label, {"Runlet": cost})
        return []
    with postgres(writes.folder) as url_file:
        costs = bench.race([runlet, writes.dbos(url_file)])
    show(label, costs)
    show_rates("writes", writes.count, costs)
    return [
        Claim("speed over DBOS", costs["DBOS"].seconds / costs["Runlet"].seconds, least_speedup),
        Claim("syncs an action", writes.count_syncs() / writes.count, most_syncs, True),
    ]


def resuming(writes: Writes) -> list[Claim]:
    tenth = replace(writes, count=writes.count // 10)
    costs = writes.bench.race(
        [writes.first_run("run"), warmed(writes.resumed("resume"))],
        [warmed(tenth.resumed("resume a tenth"))],
    )
    show(f"{writes.count:,} writes", costs)
    first, resumed, resumed_tenth = (cost.seconds for cost in costs.values())
    return [
        Claim("time of a resume over the first run's", resumed / first, 1, True),
        Claim("growth in the time of a resume", resumed / resumed_tenth, 12, True),
    ]


def writing_in_turn(bench: Bench) -> Iterator[Claim]:
    """Journaled writes, one after another"""
    with writes_on_disk(bench, bench.records // 20, 1) as writes:
        yield from beside_dbos(writes, least_speedup=5, most_syncs=1.05)


def writing_at_once(bench: Bench) -> Iterator[Claim]:
    """Journaled writes, 100 at a time, and resuming them"""
    with writes_on_disk(bench, bench.records // 5, IN_FLIGHT) as writes:
        yield from beside_dbos(writes, least_speedup=30, most_syncs=0.1)
        yield from resuming(replace(writes, count=bench.records))
