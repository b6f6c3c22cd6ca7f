#!/usr/bin/env python3
"""Measure Runlet and Staal beside Node, Lua, LuaJIT and C, and say which speed targets hold.

Exits with 1 if a program fails or two outputs differ. A missed target is only reported, since
timings depend on the machine and its load.
"""

import argparse
import sys
from pathlib import Path

from acting import WORKLOADS as ADAPTER_WORKLOADS
from harness import BENCH, Bench, Claim
from measure import BenchError
from targets import FULL_RECORDS, STAAL_WORKLOADS, TARGETS, WORKLOADS

SMOKE_RECORDS = 500
# In the order of Bench's fields.
FAMILIES = {
    ("R1", "R2"): WORKLOADS,
    ("S1", "S2"): STAAL_WORKLOADS,
    ("A1",): list(ADAPTER_WORKLOADS),
}


def parse_arguments() -> tuple[Bench, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("targets", nargs="*", metavar="TARGET", help=f"any of {', '.join(TARGETS)}; default all")
    workloads = [name for family in FAMILIES.values() for name in family]
    add(
        "--workload",
        action="append",
        choices=workloads,
        help="of R1, R2, S1, S2 or A1; default all",
    )
    add("--records", type=int, default=FULL_RECORDS, help="orders in R1; the rest scale with it")
    add("--rounds", type=int, default=5, help="runs of each program")
    add("--smoke", action="store_true", help="one small round, to check the outputs")
    add("--build", type=Path, default=BENCH.parent / "build", help="CMake's build folder")
    options = parser.parse_args()
    for target in options.targets:
        if target not in TARGETS:
            parser.error(f"no target {target}: choose from {', '.join(TARGETS)}")
    records, rounds = (SMOKE_RECORDS, 1) if options.smoke else (options.records, options.rounds)
    if records < SMOKE_RECORDS or rounds < 1:
        parser.error(f"--records is at least {SMOKE_RECORDS}, and --rounds at least 1")
    named = {
        targets: [name for name in options.workload or [] if name in family]
        for targets, family in FAMILIES.items()
    }
    shaping, staal, adapters = (named[targets] or family for targets, family in FAMILIES.items())
    bench = Bench(options.build.resolve(), records, rounds, shaping, staal, adapters, options.smoke)
    implied = [target for targets, names in named.items() if names for target in targets]
    return bench, options.targets or implied or list(TARGETS)


def print_claims(claims: list[tuple[str, Claim]]) -> None:
    print(f"\n{'':4}{'':52}{'ratio':>6}   target")
    for target, claim in claims:
        bound = f"{'<=' if claim.is_ceiling else '>='} {claim.bound:.2f}"
        verdict = "holds" if claim.holds else "MISSED"
        print(f"{target:4}{claim.what:52}{claim.ratio:6.2f}   {bound:10}{verdict}")
    print(f"\n{sum(claim.holds for _, claim in claims)} of {len(claims)} hold")


def main() -> int:
    bench, targets = parse_arguments()
    print(f"{bench.records:,} records; medians of at least {bench.rounds} interleaved runs")
    claims: list[tuple[str, Claim]] = []
    try:
        for target in targets:
            print(f"\n{target}  {TARGETS[target].__doc__}", flush=True)
            claims += [(target, claim) for claim in TARGETS[target](bench)]
    except BenchError as error:
        print(error, file=sys.stderr)
        return 1
    print_claims(claims)
    return 0


if __name__ == "__main__":
    sys.exit(main())
