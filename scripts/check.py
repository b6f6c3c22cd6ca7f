#!/usr/bin/env python3
"""Run the tests, the linters, or both, on what the Makefile has built, and count the results.

A check's own output is shown only when it fails.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RELEASE, SANITIZED = ROOT / "build", ROOT / "build" / "sanitize"
CODE_FOLDERS = ("src", "tests", "bench", "examples", "scripts")
TIMEOUT_S = 1200
# Apart from the command's own 0 to 3, so that a report cannot pass for an expected failure.
SANITIZER_EXIT_CODE = 99


@dataclass(frozen=True)
class Counts:
    """Patterns for the numbers in a runner's output. All matches of each are summed."""

    ran: str
    failed: str
    pending: str | None = None  # cases that wait for a missing feature, and failed as they must


CMOCKA = Counts(r"(\d+) test\(s\) run", r"FAILED +\].* (\d+) test\(s\)")
CONFORMANCE = Counts(
    r"^(\d+) passed, (\d+) failed$", r"^\d+ passed, (\d+) failed$", r"^(\d+) pending: "
)
UNITTEST = Counts(r"^Ran (\d+) test", r"[( ](?:failures|errors|skipped)=(\d+)[,)]")
NODE_TEST = Counts(r"^# tests (\d+)", r"^# (?:fail|cancelled|skipped) (\d+)")


@dataclass(frozen=True)
class Check:
    """Commands that may run side by side. Without `counts`, all of them are one test."""

    name: str
    commands: list[list[str]]
    counts: Counts | None = None


@dataclass(frozen=True)
class Tally:
    passed: int = 0
    failed: int = 0
    pending: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.passed + other.passed, self.failed + other.failed, self.pending + other.pending
        )


def files(*patterns: str, under: tuple[str, ...] = CODE_FOLDERS) -> list[str]:
    return sorted(
        str(file) for folder in under for glob in patterns for file in Path(folder).rglob(glob)
    )


def tests() -> Iterator[Check]:
    units = [[str(SANITIZED / Path(file).stem)] for file in Path("tests/unit").glob("*.c")]
    yield Check("unit", sorted(units), CMOCKA)
    yield Check("simulation", [[str(SANITIZED / "simulation")]], CMOCKA)
    languages: list[tuple[str, str, list[str]]] = [
        ("runlet", "runlet", []),
        ("staal", "staalc", ["--pending", "tests/conformance/staal_pending.json"]),
    ]
    for language, command, options in languages:
        runner = [sys.executable, f"tests/conformance/run_{language}.py", *options]
        for suffix, build in (("", SANITIZED), (", release", RELEASE)):
            arguments = ["--bin", str(build / command), f"tests/conformance/{language}"]
            yield Check(f"{language} cases{suffix}", [runner + arguments], CONFORMANCE)
    native = ["--engine", "native", "--bin", str(RELEASE / "staalc"), "tests/conformance/staal"]
    yield Check("staal cases, native", [runner + native], CONFORMANCE)
    unittest = [sys.executable, "-m", "unittest", "discover", "-s", "tests/cli", "-p"]
    modules = [Path(file).name for file in files("test_*.py", under=("tests/cli",))]
    yield Check("commands", [[*unittest, module] for module in modules], UNITTEST)
    node_test = ["node", "--test", "--test-reporter=tap"]
    yield Check("npm peers", [[*node_test, file] for file in files("*.test.mjs")], NODE_TEST)
    yield Check("benchmark outputs", [[sys.executable, "bench/run.py", "--smoke"]])


def lint() -> Iterator[Check]:
    yield Check("layering", [[sys.executable, "scripts/check_layers.py"]])
    clang_format = ["clang-format", "--dry-run", "--Werror"]
    yield Check("clang-format", [[*clang_format, *files("*.c", "*.cc", "*.h")]])
    # The compile commands are gcc's, and clang does not know all of its options.
    clang_tidy = ["clang-tidy", "--quiet", "-p", str(RELEASE), "--extra-arg=-w"]
    yield Check("clang-tidy", [[*clang_tidy, file] for file in files("*.cc") + files("*.c")])
    yield Check("flake8", [["flake8", *files("*.py")]])
    typed = files("*.py", under=("bench", "examples", "scripts"))
    yield Check("mypy", [["mypy", "--strict", "--cache-dir", str(RELEASE / "mypy"), *typed]])
    yield Check("eslint", [["node_modules/.bin/eslint", "--max-warnings=0", "."]])
    yield Check("shellcheck", [["shellcheck", ".ci/run", *files("*.sh")]])
    yield Check("luacheck", [["luacheck", "--quiet", "--no-color", *files("*.lua")]])


def execute(command: list[str]) -> tuple[bool, str]:
    """Return whether the command succeeded, and all that it printed."""
    # A file, unlike a pipe, is not held open by whatever a failing test leaves running.
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            status = subprocess.call(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=TIMEOUT_S
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            status = 1
            print(error, file=log)
        log.seek(0)
        return status == 0, log.read()


def total(pattern: str, output: str) -> int:
    matches = re.finditer(pattern, output, re.MULTILINE)
    return sum(int(number) for match in matches for number in match.groups())


def judge(command: list[str], counts: Counts | None) -> Tally:
    """A skipped test fails, and so does a runner that ran nothing or exits with an error."""
    succeeded, output = execute(command)
    ran, failed = (total(counts.ran, output), total(counts.failed, output)) if counts else (1, 0)
    if not succeeded or ran == 0:
        failed = max(failed, 1)
    if failed:
        print(f"$ {' '.join(command)[:200]}\n{output}", flush=True)
    pending = total(counts.pending, output) if counts and counts.pending else 0
    return Tally(max(ran - failed, 0), failed, pending)


def perform(check: Check, reports: Path) -> Tally:
    started = time.monotonic()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        tally = sum(pool.map(lambda each: judge(each, check.counts), check.commands), Tally())
    if tally.passed == 0:
        tally = Tally(0, max(tally.failed, 1))
    elif not check.counts:
        tally = Tally(0, 1) if tally.failed else Tally(1, 0)
    # These also tell of a process whose exit code no test looks at, such as a gateway's.
    for report in sorted(reports.iterdir()):
        print(report.read_text(errors="replace"))
        report.unlink()
        tally += Tally(failed=1)
    verdict = f"FAILED {tally.failed}" if tally.failed else "ok"
    if tally.pending:
        verdict += f", and {tally.pending} more wait for a missing feature"
    count = tally.passed + tally.failed if check.counts else ""
    print(f"{check.name:24}{count:>6}{time.monotonic() - started:7.1f} s  {verdict}", flush=True)
    return tally


def main() -> int:
    groups = {"tests": tests, "lint": lint}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="+", choices=groups)
    parser.add_argument("--only", default="", metavar="TEXT", help="checks with this in the name")
    options = parser.parse_args()
    os.chdir(ROOT)
    checks = [each for name in options.groups for each in groups[name]()]
    with tempfile.TemporaryDirectory(prefix="sluice-sanitizer-") as reports:
        common = f"exitcode={SANITIZER_EXIT_CODE}:log_path={reports}/report"
        os.environ.update(
            RUNLET=str(SANITIZED / "runlet"),
            STAALC=str(SANITIZED / "staalc"),
            XDG_CACHE_HOME=str(RELEASE / "cache"),
            # ASan checks all of memmem's haystack on each call, which makes a scan quadratic.
            ASAN_OPTIONS=f"{common}:detect_leaks=1:allocator_may_return_null=1:intercept_memmem=0",
            UBSAN_OPTIONS=f"{common}:print_stacktrace=1",
        )
        chosen = (check for check in checks if options.only in check.name)
        tally = sum((perform(check, Path(reports)) for check in chosen), Tally())
    print(f"{tally.passed} passed, {tally.failed} failed")
    return 1 if tally.failed or not tally.passed else 0


if __name__ == "__main__":
    sys.exit(main())
