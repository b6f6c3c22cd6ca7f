"""The targets for the gateway, under a load generator in C."""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from durability import DISK
from harness import CALLS, Bench, Claim
from measure import ENVIRONMENT, BenchError, Entrant, run_once
from postgres import postgres

IN_FLIGHT = 64
FLAT = 1.1
Figures = dict[str, float]


@dataclass(frozen=True)
class Server:
    """A command, and the params of its call number n, with N in n's place."""

    name: str
    command: list[str | Path]
    params: dict[str, object]


def gateway(bench: Bench, folder: Path, tool: str) -> Server:
    trivial = {"command": str(bench.program("trivial_server"))}
    config = {"mcpServers": {"trivial": trivial}, "journals": str(folder / "runs")}
    path = bench.write("gateway.json", json.dumps(config))
    arguments = {"program": f"return trivial.{tool}({{ n: N }})"}
    command: list[str | Path] = [bench.build / "runlet", "mcp", "--config", path]
    return Server("Sluice", command, {"name": "compose", "arguments": arguments})


def load(bench: Bench, server: Server, requests: int, in_flight: int) -> Figures:
    around = json.dumps(server.params, separators=(",", ":")).replace('"N"', "N").split("N")
    command = [
        str(bench.program("load")),
        str(requests),
        str(in_flight),
        *around,
        *map(str, server.command),
    ]
    ended = subprocess.run(command, capture_output=True, env=ENVIRONMENT, text=True)
    figures: Figures = json.loads(ended.stdout or "{}")
    if figures.get("sum") != 2 * sum(range(requests)):
        raise BenchError(f"{server.name} gave the wrong answers:\n{ended.stdout}{ended.stderr}")
    return figures | {"rate": (requests - 1) / figures["seconds"]}


def medians(name: str, rounds: list[Figures]) -> Figures:
    found = {key: median(each[key] for each in rounds) for key in rounds[0]}
    print(
        f"  {name:16} start {found['start_seconds'] * 1000:.1f} ms"
        f" | {found['rate']:,.0f} requests a second | MiB: idle {found['idle_mib']:.1f},"
        f" after a tenth {found['early_mib']:.1f}, at the end {found['late_mib']:.1f}",
        flush=True,
    )
    return found


def growth(figures: Figures, requests: int) -> Claim:
    what = f"memory after {requests:,} requests over a tenth's"
    return Claim(what, figures["late_mib"] / figures["early_mib"], FLAT, True)


def serving_reads(bench: Bench) -> Iterator[Claim]:
    """The gateway: start, memory, and programs of one read, 64 at a time"""
    command: list[str | Path] = ["node", CALLS / "pass_through.js", bench.program("trivial_server")]
    peer = Server("SDK", command, {"name": "double", "arguments": {"n": "N"}})
    with TemporaryDirectory(prefix="sluice-bench-", dir=DISK) as folder:
        servers = gateway(bench, Path(folder), "double"), peer
        rounds = [
            [load(bench, server, bench.records, IN_FLIGHT) for server in servers]
            for _ in range(bench.rounds)
        ]
    ours, theirs = (medians(s.name, [each[i] for each in rounds]) for i, s in enumerate(servers))
    yield Claim("start over the pass-through", theirs["start_seconds"] / ours["start_seconds"], 20)
    yield Claim("idle memory over its", ours["idle_mib"] / theirs["idle_mib"], 0.1, True)
    yield Claim("speed over it", ours["rate"] / theirs["rate"], 3)
    yield growth(ours, bench.records)


def serving_writes(bench: Bench) -> Iterator[Claim]:
    """The gateway: programs of one write, journaled, one after another"""
    requests, ours, theirs = bench.records // 20, [], []
    with TemporaryDirectory(prefix="sluice-bench-", dir=DISK) as folder:
        server = gateway(bench, Path(folder), "charge")
        if bench.is_smoke:
            medians(server.name, [load(bench, server, requests, 1)])
            return
        with postgres(Path(folder)) as url_file:
            sizes = map(str, (bench.program("trivial_server"), requests, 1, url_file, "workflows"))
            dbos = Entrant("DBOS", ["node", CALLS / "writes.js", *sizes], True)
            for _ in range(bench.rounds):
                ours.append(load(bench, server, requests, 1))
                total, cost = run_once(bench.program("stopwatch"), dbos)
                if total != ours[-1]["sum"]:
                    raise BenchError(f"DBOS gave the wrong sum, {total}")
                theirs.append(requests / cost.seconds)
    rate = medians(server.name, ours)["rate"]
    print(f"  {'DBOS':16} {median(theirs):,.0f} one-step workflows a second")
    yield Claim("speed over DBOS", rate / median(theirs), 3)
