"""The speed targets. Each prints what it measures and yields its claims."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean

from durability import writing_at_once, writing_in_turn
from harness import CALLS, SHAPING, Bench, Claim, show, show_rates
from measure import Entrant, race

WORKLOADS = sorted(file.stem for file in SHAPING.glob("*.rnlt"))
PEERS = {"Node": ("node", "js"), "Lua": ("lua5.4", "lua"), "LuaJIT": ("luajit", "lua")}
# A start takes about a millisecond, so its median needs many more samples.
STARTS_PER_ROUND = 20
CALLS_IN_FLIGHT = 64


def peer(name: str, workload: str, data: Path) -> Entrant:
    command, extension = PEERS[name]
    return Entrant(name, [command, SHAPING / f"{workload}.{extension}", data])


def shaping(bench: Bench) -> Iterator[Claim]:
    """Shaping JSON records, whole process"""
    data = bench.orders(bench.records)
    speedups = []
    for workload in bench.workloads:
        runlet = bench.runlet("Runlet", SHAPING / f"{workload}.rnlt", data)
        costs = bench.race([runlet, *(peer(name, workload, data) for name in PEERS)])
        show(workload, costs)
        ours = costs.pop("Runlet")
        speedups.append(min(cost.seconds for cost in costs.values()) / ours.seconds)
        leanest = min(cost.peak_mib for cost in costs.values())
        yield Claim(f"{workload}: speed over the fastest peer", speedups[-1], 2)
        yield Claim(f"{workload}: memory over the leanest", ours.peak_mib / leanest, 1, True)
    yield Claim("geometric mean of the speeds", geometric_mean(speedups), 3)


def scaling(bench: Bench) -> Iterator[Claim]:
    """The same at ten times the size"""
    small, large = bench.orders(bench.records), bench.orders(10 * bench.records, "--raise-limits")
    for workload in bench.workloads:
        program = SHAPING / f"{workload}.rnlt"
        at_size, at_ten = bench.runlet("1x", program, small), bench.runlet("10x", program, large)
        # Node takes seconds here and is in no ratio, so it runs once, to vouch for the output.
        node = race(bench.program("stopwatch"), [[at_ten, peer("Node", workload, large)]], 1)
        costs = bench.race([at_size], [at_ten])
        show(workload, costs | {"Node 10x": node["Node"]})
        one, ten = costs.values()
        yield Claim(f"{workload}: growth in time", ten.seconds / one.seconds, 12, True)
        yield Claim(f"{workload}: growth in memory", ten.peak_mib / one.peak_mib, 12, True)


def lua_start(bench: Bench) -> Entrant:
    return Entrant("Lua", ["lua5.4", bench.write("start.lua", "print(1)\n")])


def starting(bench: Bench) -> Iterator[Claim]:
    """From start to the result of `return 1`"""
    lua, config = lua_start(bench), bench.write("empty.json", "{}")
    runlet = bench.runlet("Runlet", bench.write("start.rnlt", "return 1\n"), config)
    luajit = Entrant("LuaJIT", ["luajit", lua.command[1]])
    node = Entrant("Node", ["node", bench.write("start.js", "console.log(1);\n")])
    costs = bench.race([runlet, lua, luajit], repeat=STARTS_PER_ROUND)
    # Apart, because whatever follows Node finds the processor's caches cold.
    show("return 1", costs | bench.race([node]))
    yield Claim("start over Lua's", costs["Runlet"].seconds / costs["Lua"].seconds, 1.5, True)


def checking(bench: Bench) -> Iterator[Claim]:
    """Checking a 10 KiB program"""
    checker = bench.program("check_program")
    catalogs = [Entrant(f"{n} tools", [checker, str(n)], times_itself=True) for n in (1000, 10)]
    costs = bench.race(catalogs, repeat=3) | bench.race([lua_start(bench)], repeat=STARTS_PER_ROUND)
    show("one check", costs)
    many, few, lua = (cost.seconds for cost in costs.values())
    yield Claim("a check over one start of Lua", many / lua, 1 / 3, True)
    yield Claim("a check with 1,000 tools over one with 10", many / few, 1.2, True)


def overlapping(bench: Bench) -> Iterator[Claim]:
    """1,000 in-process calls of 10 ms, 100 at a time"""
    runlet = Entrant("Runlet", [bench.program("slow_calls")], times_itself=True)
    node = Entrant("Node", ["node", CALLS / "slow_calls.js"], times_itself=True)
    costs = bench.race([runlet, node], repeat=3)
    show("1,000 calls", costs)
    yield Claim("time over Node's", costs["Runlet"].seconds / costs["Node"].seconds, 1, True)


def pipelining(bench: Bench) -> Iterator[Claim]:
    """Pipelined MCP calls to a trivial stdio server"""
    server, calls = bench.program("trivial_server"), 2 * bench.records
    config = {
        "mcpServers": {"trivial": {"command": str(server)}},
        "inputs": {"calls": calls},
        "limits": {"loop_concurrency": CALLS_IN_FLIGHT, "max_in_flight": CALLS_IN_FLIGHT},
    }
    config_file = bench.write("pipeline.json", json.dumps(config))
    runlet = bench.runlet("Runlet", CALLS / "pipeline.rnlt", config_file)
    client = CALLS / "pipeline.js"
    sdk = Entrant("SDK", ["node", client, server, str(calls), str(CALLS_IN_FLIGHT)], True)
    costs = bench.race([runlet, sdk])
    show(f"{calls:,} calls", costs)
    show_rates("calls", calls, costs)
    yield Claim("speed over the official client", costs["SDK"].seconds / costs["Runlet"].seconds, 4)


TARGETS: dict[str, Callable[[Bench], Iterator[Claim]]] = {
    "R1": shaping,
    "R2": scaling,
    "R3": starting,
    "R4": checking,
    "R6": overlapping,
    "G1": pipelining,
    "D1": writing_in_turn,
    "D2": writing_at_once,
}
