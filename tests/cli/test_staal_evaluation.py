"""Random programs print what a plain model of Staal does, and stop at exactly the same step."""

import os
import random
import subprocess

from staal_model import Program
from support import CommandCase

STAALC = os.path.abspath(os.environ["STAALC"])
PROGRAMS = int(os.environ.get("SLUICE_RANDOM_PROGRAMS", "50"))
MOST_STEPS = 20000


class StaalEvaluationTest(CommandCase):
    def test_random_programs(self):
        for seed in range(PROGRAMS):
            program = Program(seed)
            self.write("main.staal", program.source)
            _, steps, _ = program.run(MOST_STEPS)
            for max_steps in (steps, steps - 1, random.Random(seed).randrange(1, steps)):
                printed, _, is_cut = program.run(max_steps)
                config = self.config(entry="main", limits={"max_steps": max_steps})
                command = [STAALC, "run", "main.staal", *config]
                ran = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
                about = f"seed {seed}, max_steps {max_steps}: {ran.stderr}"
                self.assertEqual(ran.stdout.splitlines(), printed + ["null"] * (not is_cut), about)
                self.assertEqual(ran.returncode, is_cut, about)
                self.assertEqual("run failed: step_limit" in ran.stderr, is_cut, about)
