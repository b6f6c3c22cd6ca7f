"""Random programs print what a plain model of Staal does, and stop at exactly the same step."""

import os
import random
import subprocess

from staal_model import Program, divide, remainder
from support import CommandCase

STAALC = os.path.abspath(os.environ["STAALC"])
PROGRAMS = int(os.environ.get("SLUICE_RANDOM_PROGRAMS", "50"))
MOST_STEPS = 20000
# With a `fail` for NEVER, each function needs a call of its own; with a `let`, it needs none.
SMALL_FUNCTIONS = """
type Pair { items: List<Int, 9>, name: Text }
enum Step { Stay, Move { by: Int }, Back }
fn ratio(a: Int, b: Int) -> Int { if false { NEVER } return 100 - a / b }
fn twice(n: Int) -> Int {
    if false { NEVER }
    if n > 2 and ratio(b: 2, a: n) < 99 { return n }
    return ratio(ratio(n, 1), n)
}
fn grown(pair: Pair, n: Int) -> Pair {
    if false { NEVER }
    let items = pair.items
    loop {
        if len(items) > n { break }
        set items = append(items, twice(len(items) + 1))
    }
    return Pair { items: items, name: pair.name + " and more" }
}
fn moved(step: Step, at: Int) -> Int {
    if false { NEVER }
    match step { Move { by } => { return at + by } Back => { return -at } _ => { return at } }
}
fn walk(pair: Pair, n: Int) -> Pair {
    if n == 0 { return pair }
    return grown(walk(pair, n - 1), n)
}
fn main() {
    let empty: List<Int, 9> = []
    let pair = Pair { items: empty, name: "one" }
    let first = pair
    set pair = grown(pair, 0)
    set pair = walk(pair, 2)
    print(json((first, pair)))
    for n in [0, 1, 8] {
        let tried = try twice(n)
        print(to_text(tried.ok))
    }
    let steps = [Step.Move { by: 3 }, Step.Stay, Step.Back]
    print(to_text(fold(steps, 1, fn(at: Int, step: Step) -> Int { return moved(step, at) })))
}
"""


class StaalEvaluationTest(CommandCase):
    def staalc(self, source, **limits):
        self.write("main.staal", source)
        command = [STAALC, "run", "main.staal", *self.config(entry="main", limits=limits)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def test_small_functions_meet_the_limits_as_if_called(self):
        sources = [SMALL_FUNCTIONS.replace("NEVER", text) for text in ("let x = 0", 'fail("no")')]
        limits = [{"max_depth": depth} for depth in range(1, 8)]
        limits += [{"max_steps": steps} for steps in range(1, 160, 5)]
        for limit in limits:
            inlined, called = (self.staalc(source, **limit) for source in sources)
            self.assertEqual(inlined.stdout, called.stdout, limit)
            self.assertEqual(inlined.stderr.split(":")[:2], called.stderr.split(":")[:2], limit)
        self.assertEqual(inlined.stdout.split()[-5:], ["false", "true", "true", "-4", "null"])

    def test_division_by_constants(self):
        numbers = [0, 1, 6, 7, 2**31 - 1, 2**32 - 2, 2**32 - 1, 2**32, 2**63 - 1, -1, -(2**40)]
        divisors = [1, 2, 3, 7, 1024, 2**31 - 1, 2**31, -1, -7]
        body = "".join(f'print("\\(n / {d}) \\(rem(n, {d}))")\n' for d in divisors)
        ran = self.staalc(f"fn main() {{ for n in {numbers} {{ {body} }} }}")
        expected = [f"{divide(n, d)} {remainder(n, d)}" for n in numbers for d in divisors]
        self.assertEqual(ran.stdout.splitlines(), [*expected, "null"], ran.stderr)

    def test_random_programs(self):
        for seed in range(PROGRAMS):
            program = Program(seed)
            _, steps, _ = program.run(MOST_STEPS)
            for max_steps in (steps, steps - 1, random.Random(seed).randrange(1, steps)):
                printed, _, is_cut = program.run(max_steps)
                ran = self.staalc(program.source, max_steps=max_steps)
                about = f"seed {seed}, max_steps {max_steps}: {ran.stderr}"
                self.assertEqual(ran.stdout.splitlines(), printed + ["null"] * (not is_cut), about)
                self.assertEqual(ran.returncode, is_cut, about)
                self.assertEqual("run failed: step_limit" in ran.stderr, is_cut, about)
