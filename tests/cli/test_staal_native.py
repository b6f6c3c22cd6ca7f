"""`--engine native`, its cache, and `staalc build`."""

import itertools
import json
import os
import random
import re
import shutil
import signal
import subprocess
import time

from staal_model import HEAD, Failure, Program
from support import STAALC, CommandCase
from world_support import RELEASE

FIRST_SEED = int(os.environ.get("SLUICE_FIRST_SEED", "0"))
PROGRAMS = int(os.environ.get("SLUICE_RANDOM_PROGRAMS", "25"))
BATCH, MOST_STEPS = 100, 3000
NATIVE = ["--engine", "native"]
SQUARE = 'fn square(n: Int) -> Int { if n < 0 { fail("low") } return n * n }\n'
SIMPLE = SQUARE + "fn main() -> Int { return square(7) }\n"
MIXED = """
type Problem { code: Int, why: Text }
fn deep(n: Int, path: List<Int, 9>) -> Int {
    if n == 0 { return len(path) }
    return 1 + deep(n - 1, [n])
}
fn checked(n: Int) -> Int {
    let why = "a reason that is long enough to be counted: \\(n)"
    if n > 2 { fail(why) }
    return 9223372036854775806 + n
}
fn twice(f: fn(Int) -> Int, n: Int) -> Int { return f(f(n)) }
fn careful(a: Int, b: Int) -> Int { return a + validate parse(Int, to_text(b)) }
fn both(f: fn(Int, Int) -> Int) -> Int { return f(1, 2) }
fn task(n: Int) -> Int { return deep(n, [1]) }
fn main(depth: Int) -> Int {
    for n in [1, 2, 3] { print(json(try checked(n))) }
    let name = "captured, and too long to be short"
    print(to_text(twice(fn(n: Int) -> Int { return n + len(name) }, 1) + both(careful)))
    print(json(parallel([1, 2, 3], task)))
    return deep(depth, [1])
}
"""
PAYING = """
import lib.sums
fn main(bank: cap bank.pay) -> Int {
    bank.pay(sums.total(10))
    bank.pay(sums.total(20))
    return sums.total(30)
}
"""
SUMS = "pub fn total(n: Int) -> Int { if n == 0 { return 0 } return n + total(n - 1) }\n"


class NativeCase(CommandCase):
    executable = STAALC

    def entries(self):
        return list((self.folder / ".cache/sluice/native").iterdir())

    def without_compiler(self):
        return {"env": self.environment | {"PATH": "/nonexistent"}}

    def on_both(self, *words):
        interpreted = self.command(*words)
        self.assertEqual(self.command(*words, *NATIVE), interpreted)
        return interpreted


class Agreement(NativeCase):
    def cases(self, seed):
        """Tests that end just within the limit on steps, just past it, and somewhere between."""
        program = Program(seed, (f"f{seed}", f"g{seed}"), depth=2, is_pure=True)
        name, function = program.functions[-1]
        program.steps, program.max_steps = 0, MOST_STEPS - 9
        try:
            outcome, last = f"action: {function(2, 7)}", 1
        except Failure as failure:
            outcome, last = failure.kind, 0
        if outcome == "step_limit":
            return "", {}
        spare = MOST_STEPS - program.steps - 3 - last
        cut = spare + 1 + random.Random(seed).randrange(program.steps)
        source, expected = program.definitions, {}
        for kind, padding in ("fits", spare), ("over", spare + 1), ("cut", cut):
            body = f'print("")\nrepeat {padding} {{ }}\nlet n = {name}(2, 7)\nfail(to_text(n))'
            source += f"fn test_{kind}_{seed}() {{ {body} }}\n"
            expected[f"test_{kind}_{seed}"] = outcome if kind == "fits" else "step_limit"
        return source, expected

    def test_random_programs_agree_with_the_interpreter_and_the_model(self):
        config, checked = self.config(limits={"max_steps": MOST_STEPS}), 0
        for first in range(FIRST_SEED, FIRST_SEED + PROGRAMS, BATCH):
            cases = [self.cases(n) for n in range(first, min(first + BATCH, FIRST_SEED + PROGRAMS))]
            file = self.write("all_test.staal", HEAD + "".join(source for source, _ in cases))
            ran = self.start("test", file, *config, "--engine", "both", stderr=subprocess.DEVNULL)
            found = dict(re.findall(r"^FAIL \S+::(\w+): (.*)", ran.stdout.read(), re.MULTILINE))
            for name, outcome in (each for _, expected in cases for each in expected.items()):
                self.assertRegex(found.get(name, "no verdict"), f"^{outcome}($|:)", name)
                checked += 1
        self.assertGreater(checked, 2.9 * PROGRAMS)

    def test_random_programs_leave_the_same_journal_and_log(self):
        seeds = range(FIRST_SEED, FIRST_SEED + PROGRAMS // 2)
        programs = [Program(seed, (f"f{seed}",), depth=2, is_pure=True) for seed in seeds]
        calls = "".join(f"print(json(try f{seed}(2, 7)))\n" for seed in seeds)
        definitions = "".join(program.definitions for program in programs)
        self.write("main.staal", f"{HEAD}{definitions}fn main() {{ {calls} }}")
        kept = []
        for name, engine in ("interpreted", []), ("native", NATIVE):
            files = ["--journal", name, "--log", "log"]
            self.assertEqual(self.command("run", "main.staal", *files, *engine)[0], 0)
            text = (self.folder / name).read_text() + (self.folder / "log").read_text()
            kept.append(text.replace(json.loads(text.splitlines()[0])["run_id"], ""))
        self.assertEqual(kept[0], kept[1])
        self.assertEqual(kept[0].count('"op":"print"'), len(seeds))

    def test_failures_function_values_tasks_and_limits(self):
        self.write("main.staal", MIXED)
        limits = [{"max_steps": n} for n in range(1, 80, 7)] + [{"max_depth": n} for n in (1, 3, 5)]
        for limit in [{}, *limits]:
            with self.subTest(limit):
                config = self.config(entry="main", inputs={"depth": 5}, limits=limit)
                code, out, err = self.on_both("run", "main.staal", *config)
                self.assertTrue(
                    limit or (code == 0 and "counted: 3" in out and "\n72\n" in out), out + err
                )

    def test_deep_recursion_ends_at_its_limit_even_on_a_small_stack(self):
        self.write("main.staal", MIXED)
        config = self.config(entry="main", inputs={"depth": 10**9}, limits={"max_depth": 2000})
        for limit in "-Ss 256", "-s 256", "-Ss 8192":
            shell = ["-c", f'ulimit {limit}; exec "$0" "$@"', STAALC, "run", "main.staal"]
            code, _, err = self.command(*shell, *config, *NATIVE, executable="sh")
            self.assertEqual((code, "depth_limit" in err), (1, True), err)

    def test_the_memory_limit_holds(self):
        grow = 'set all = append(all, "a text of some length, number \\(len(all))")'
        body = f"let all: List<Text, 9999999> = []\nloop {{ {grow} }}"
        self.write("main.staal", f"fn main() {{ {body} }}")
        config = self.config(
            entry="main", limits={"max_memory_bytes": 2**21, "max_steps": 10**9}
        )
        self.assertIn("memory_limit", self.command("run", "main.staal", *config, *NATIVE)[2])

    def test_no_text_of_a_program_means_anything_to_the_compiler(self):
        texts = ["*/ #error", '\\"); ??/', "\\\\", "\\n#error x", "é" * 20 + '\\" /*']
        body = " + ".join(f'"{text}"' for text in texts)
        source = f"// ??/ */\nfn goto(int: Text) -> Text {{ return int + {body} }}\n"
        file = self.write('a "*/\n#error.staal', source + 'fn main() -> Text { return goto("") }')
        self.assertEqual(self.on_both("run", file)[0], 0)

    def test_an_interrupt_ends_a_long_loop(self):
        config = self.config(entry="main", limits={"max_steps": 2**62})
        spin = "fn spin() { let n = 0 loop { set n = 1 - n } }\n"
        short = "fn short(n: Int) -> Int { if n < 0 { fail(to_text(n)) } return len(json(n)) }\n"
        for body, journal, code in [
            ("spin()", [], 1),
            ("spin()", ["--journal", "j"], 3),
            ("let n = 0 loop { set n = short(n) }", [], 1),
        ]:
            self.write("main.staal", f'{spin}{short}fn main() {{ print("begun") {body} }}')
            run = self.start("run", "main.staal", *config, *NATIVE, *journal)
            run.stdout.readline()
            time.sleep(0.05)
            run.send_signal(signal.SIGINT)
            self.assertEqual((run.wait(20), "cancelled" in run.stderr.read()), (code, True))

    def test_a_test_that_draws_numbers_is_not_compared(self):
        self.write(
            "a_test.staal", 'fn test_a() { print("once") fail("\\(random_int(0, 999999))") }'
        )
        _, out, err = self.command("test", "a_test.staal")
        self.assertEqual(("test_a: action: " in out, err.count("once\n")), (True, 1))


class Cache(NativeCase):
    def setUp(self):
        super().setUp()
        self.words = ["run", self.write("main.staal", SIMPLE), *NATIVE]

    def test_a_compiler_is_needed_only_once(self):
        code, out, err = self.command(*self.words, **self.without_compiler())
        self.assertEqual((code, out, "install the package gcc" in err), (2, "", True))
        for run in [self.start(*self.words) for _ in range(4)]:
            self.assertEqual(run.communicate(), ("49\n", ""))
        (entry,) = self.entries()
        self.assertEqual((entry.stat().st_mode | entry.parent.stat().st_mode) & 0o077, 0)
        self.assertEqual(self.command(*self.words, **self.without_compiler()), (0, "49\n", ""))

    def test_an_interrupted_compile_leaves_nothing_behind(self):
        (self.folder / self.write("bin/cc", "#!/bin/sh\n: > begun\nexec sleep 60")).chmod(0o755)
        (temporary := self.folder / "tmp").mkdir()
        self.environment |= {"PATH": f"{self.folder}/bin:{os.defpath}", "TMPDIR": str(temporary)}
        run = self.start(*self.words, start_new_session=True)
        self.wait_until((self.folder / "begun").exists)
        os.killpg(run.pid, signal.SIGTERM)
        self.assertEqual((run.wait(20), list(temporary.iterdir())), (-signal.SIGTERM, []))

    def test_an_entry_that_cannot_be_trusted_is_never_loaded(self):
        self.command("run", self.write("other.staal", SIMPLE.replace("*", "+")), *NATIVE)
        (other,) = self.entries()
        self.command(*self.words)
        (entry,) = set(self.entries()) - {other}
        good = entry.read_bytes()
        harms = [
            lambda: entry.write_bytes(good[: len(good) // 2]),
            lambda: entry.write_bytes(b""),
            lambda: entry.write_bytes(good[:999] + bytes([good[999] ^ 1]) + good[1000:]),
            lambda: shutil.copy(other, entry),
            lambda: entry.chmod(0o666),
            lambda: entry.parent.chmod(0o777),
        ]
        if os.geteuid() == 0:
            harms.insert(0, lambda: os.chown(entry, 12345, -1))
        for harm in harms:
            harm()
            self.assertEqual(self.command(*self.words, **self.without_compiler())[0], 2)
            self.assertEqual(self.command(*self.words), (0, "49\n", ""))


class Executables(NativeCase):
    def build(self):
        self.write("source/lib/sums.staal", SUMS)
        self.main = self.write("source/main.staal", PAYING)
        built = self.command("build", self.main, "-o", "pay")
        self.assertEqual(built, (0, "pay: built, 1 function(s) as native code\n", ""))
        grants, adapters = {"bank": {"cap": "bank.pay"}}, {"simulated": {"world": "world"}}
        self.setup = self.config(entry="main", grants=grants, adapters=adapters)
        return {"executable": self.folder / "pay"} | self.without_compiler()

    def test_it_needs_no_source_compiler_or_cache(self):
        alone = self.build()
        shutil.rmtree(self.folder / "source")
        shutil.rmtree(self.folder / ".cache")
        self.assertEqual(self.command("run", *self.setup, **alone), (0, "465\n", ""))
        for words in ["run", *self.setup, *NATIVE], ["run", "main.staal"], ["check", "main.staal"]:
            self.assertEqual(self.command(*words, **alone)[0], 2)

    def test_a_run_that_is_cut_short_on_one_engine_resumes_on_each_other(self):
        alone, journal = self.build(), self.folder / "j"
        ways = [([self.main], {}), ([self.main, *NATIVE], {}), ([], alone)]
        journals = set()
        for words, options in ways:
            journal.unlink(missing_ok=True)
            self.command("run", *words, *self.setup, "--journal", "j", **options)
            whole = journal.read_text()
            run_id = json.loads(whole.splitlines()[0])["run_id"]
            journals.add(re.sub(r"sim-\d+", "", whole.replace(run_id, "")))
            for later_words, later in ways:
                journal.write_text(whole[: whole.index("\n", whole.rindex('"j":"intent"')) + 1])
                resume = ["resume", *later_words, *self.setup, "--journal", "j"]
                settle = ["resolve", "--journal", "j", "--performed", "by hand"]
                self.assertEqual(self.command(*settle, **later)[0], 0)
                self.assertEqual(self.command(*resume, **later)[:2], (0, "465\n"))
        self.assertEqual(len(journals), 1)

    def test_a_run_that_is_killed_at_any_point_resumes_on_the_other_engine(self):
        """The sanitizers would add crash points of their own, so the release build is killed."""
        self.build()
        journal, world, resumed = self.folder / "j", self.folder / "world", 0
        words = [self.main, *self.setup, "--journal", "j"]
        self.command("run", self.main, *self.setup, *NATIVE, executable=RELEASE / "staalc")
        for first, second in (NATIVE, []), ([], NATIVE):
            for point in itertools.count(1):
                journal.unlink(missing_ok=True)
                world.unlink(missing_ok=True)
                crash = {"LD_PRELOAD": str(RELEASE / "libcrash_points.so"), "CRASH_AT": str(point)}
                options = {"executable": RELEASE / "staalc", "env": self.environment | crash}
                if self.command("run", *words, *first, **options)[0] != -signal.SIGKILL:
                    break
                if journal.exists() and "\n" in journal.read_text():
                    self.assertEqual(self.command("resume", *words, *second), (0, "465\n", ""))
                    self.assertEqual(len(world.read_text().splitlines()), 2)
                    resumed += 1
        self.assertGreater(resumed, 10)

    def test_one_that_was_changed_refuses_to_run(self):
        alone = self.build()
        good = alone["executable"].read_bytes()
        for bad in good.replace(b"total(30)", b"total(31)"), good[:-9]:
            alone["executable"].write_bytes(bad)
            code, out, err = self.command("run", *self.setup, **alone)
            self.assertEqual((code, out, "damaged" in err), (2, "", True))

    def test_a_function_too_large_to_compile_quickly_is_interpreted(self):
        file = self.write(
            "big.staal", f"{SQUARE}fn main() -> Int {{ return sum({[*range(9000)]}) }}"
        )
        self.assertIn("1 function(s)", self.command("build", file, "-o", "big")[1])
        self.assertEqual(self.command("run", executable=self.folder / "big")[1], "40495500\n")

    def test_what_cannot_be_built_leaves_no_file(self):
        good, bad = self.write("good.staal", SIMPLE), self.write("bad.staal", SIMPLE + "fn")
        for words, code in [
            ([bad, "-o", "out"], 1),
            ([good], 2),
            ([good, "-o", "absent/out"], 2),
            ([good, "-o", good], 2),
            ([good, "-o", "out", "--runtime", good], 2),
        ]:
            self.assertEqual(self.command("build", *words)[0], code, words)
        self.assertEqual(
            ((self.folder / good).read_text(), (self.folder / "out").exists()), (SIMPLE, False)
        )
