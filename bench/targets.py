"""The speed targets. Each prints what it measures and yields its claims."""

import json
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean

from acting import acting
from durability import writing_at_once, writing_in_turn
from harness import BENCH, CALLS, SHAPING, Bench, Claim, show, show_rates
from large_programs import SHAPES, program as large_program
from measure import CACHE, Entrant, race, run_once, warmed
from serving import serving_reads, serving_writes

WORKLOADS = sorted(file.stem for file in SHAPING.glob("*.rnlt"))
STAAL = BENCH / "staal"
STAAL_WORKLOADS = sorted(file.stem for file in STAAL.glob("*.staal"))
# The sizes in the configs of Staal's workloads go with this many records, and scale with them.
FULL_RECORDS = 100_000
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
        costs = bench.race([warmed(at_size)], [warmed(at_ten)])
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
    program = bench.write("start.staal", "fn main() -> Int { return 1 }\n")
    staal = Entrant("Staal", [bench.build / "staalc", "run", program])
    compile_seconds(bench, program)
    built = Entrant("An executable", [bench.program("built"), "run"])
    costs = bench.race([runlet, staal, built, lua, luajit], repeat=STARTS_PER_ROUND)
    # Apart, because whatever follows Node finds the processor's caches cold.
    show("return 1", costs | bench.race([node]))
    for name in "Runlet", "Staal", "An executable":
        ratio = costs[name].seconds / costs["Lua"].seconds
        yield Claim(f"{name}'s start over Lua's", ratio, 1.5, True)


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


def for_luajit(source: str) -> str:
    """LuaJIT has no `//`. The workloads write it as `(A // B)`, which becomes a call of floor."""
    floored = re.sub(r"\(([^()]+) // (\w+)\)", r"floor(\1 / \2)", source)
    return f"local floor = math.floor\n{floored}"


def staal_heat(bench: Bench, workload: str, times: int = 1) -> list[Entrant]:
    """Staal, Lua, LuaJIT and C, at so many times the workload's size."""
    program, lua = STAAL / f"{workload}.staal", STAAL / f"{workload}.lua"
    config = json.loads(program.with_suffix(".json").read_text(encoding="utf-8"))
    size = config["inputs"]["size"] * bench.records // FULL_RECORDS * times
    config["inputs"]["size"] = size
    config_file = bench.write(f"{workload}-{size}.json", json.dumps(config))
    luajit = bench.write(f"{workload}-jit.lua", for_luajit(lua.read_text(encoding="utf-8")))
    commands: dict[str, list[str | Path]] = {
        "Staal": [bench.build / "staalc", "run", program, "--config", config_file],
        "Lua": ["lua5.4", lua, str(size)],
        "LuaJIT": ["luajit", luajit, str(size)],
        "C": [bench.program(f"c_{workload}"), str(size)],
    }
    suffix = f" {times}x" if times > 1 else ""
    return [Entrant(name + suffix, command) for name, command in commands.items()]


def computing(bench: Bench) -> Iterator[Claim]:
    """Staal on the VM, whole process"""
    speedups = []
    for workload in bench.staal_workloads:
        costs = bench.race(staal_heat(bench, workload))
        show(workload, costs)
        speedups.append(costs["Lua"].seconds / costs["Staal"].seconds)
        yield Claim(f"{workload}: speed over Lua", speedups[-1], 1)
    yield Claim("geometric mean of the speeds", geometric_mean(speedups), 2)
    if "growth" in bench.staal_workloads:
        at_ten, *_, c_at_ten = staal_heat(bench, "growth", 10)
        costs = bench.race([warmed(staal_heat(bench, "growth")[0])], [warmed(at_ten), c_at_ten])
        show("growth", costs)
        ratio = costs["Staal 10x"].seconds / costs["Staal"].seconds
        yield Claim("growth: time at ten times the size", ratio, 12, True)


def compile_seconds(bench: Bench, program: Path) -> float:
    """Of a build, with an empty cache."""
    shutil.rmtree(CACHE, ignore_errors=True)
    command: list[str | Path] = [
        bench.build / "staalc",
        "build",
        program,
        "-o",
        bench.program("built"),
    ]
    return run_once(bench.program("stopwatch"), Entrant("build", command, prints_json=False))[
        1
    ].seconds


def computing_natively(bench: Bench) -> Iterator[Claim]:
    """Staal as native code, whole process, with a warm cache"""
    speedups = []
    for workload in bench.staal_workloads:
        staal, _, luajit, c = staal_heat(bench, workload)
        cold = compile_seconds(bench, STAAL / f"{workload}.staal")
        costs = bench.race([Entrant("Staal", [*staal.command, "--engine", "native"]), luajit, c])
        show(workload, costs)
        print(f"  {'':16} a cold compile takes {cold:.2f} s")
        speedups.append(costs["LuaJIT"].seconds / costs["Staal"].seconds)
        yield Claim(f"{workload}: speed over LuaJIT", speedups[-1], 1)
        if workload == "integer_loops":
            yield Claim(
                f"{workload}: time over C's", costs["Staal"].seconds / costs["C"].seconds, 2, True
            )
    yield Claim("geometric mean of the speeds", geometric_mean(speedups), 2)


def checking_staal(bench: Bench) -> Iterator[Claim]:
    """`staalc check` on generated programs, whole process"""
    for shape in SHAPES:
        entrants = []
        for lines in (max(bench.records // 20, 500) * times for times in (1, 10)):
            file = bench.write(f"{shape}-{lines}.staal", large_program(shape, lines))
            command: list[str | Path] = [bench.build / "staalc", "check", file]
            entrants.append(Entrant(f"{lines:,} lines", command, prints_json=False))
        costs = bench.race(entrants, repeat=3)
        show(shape, costs)
        one, ten = costs.values()
        yield Claim(f"{shape}: growth in time", ten.seconds / one.seconds, 12, True)


TARGETS: dict[str, Callable[[Bench], Iterator[Claim]]] = {
    "R1": shaping,
    "R2": scaling,
    "R3": starting,
    "R4": checking,
    "R6": overlapping,
    "G1": pipelining,
    "G2": serving_reads,
    "G3": serving_writes,
    "S1": computing,
    "S2": computing_natively,
    "C1": checking_staal,
    "A1": acting,
    "D1": writing_in_turn,
    "D2": writing_at_once,
}
