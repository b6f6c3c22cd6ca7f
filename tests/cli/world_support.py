"""What the tests of Staal's own capabilities share, and a kill at every crash point."""

from __future__ import annotations

import itertools
import json
import re
import signal
from collections import Counter
from collections.abc import Callable
from typing import Any

from peers import ROOT
from staalc_support import StaalcCase
from support import Json

RELEASE = ROOT / "build"
SECRET = "made-up-secret-1"


def grant(cap: str, *only: str, **members: Any) -> Json:
    return {"cap": cap} | ({"only": list(only)} if only else {}) | members


def trying(cap: str, parameters: str, call: str) -> str:
    """A program that makes one action with `c`, and gives its result as JSON or else its error."""
    names = ", ".join(re.findall(r"(\w+): ", parameters))
    return f"""
fn act(c: cap {cap}, {parameters}) {{ print(json({call})) }}
fn main(c: cap {cap}, {parameters}) -> Text {{
    let made = try act(c, {names})
    return made.error
}}"""


class WorldCase(StaalcCase):
    def setUp(self) -> None:
        super().setUp()
        self.environment["TEST_SECRET"] = SECRET

    def attempt(self, program: str, **config: Any) -> Any:
        """The result or the error of a program made by `trying`."""
        *printed, error = self.output(*self.run_words(program, **config)).splitlines()
        return json.loads(printed[0] if printed else error)

    def journaled(self, program: str, **config: Any) -> list[str]:
        """The words after `run` and `resume`."""
        return [*self.run_words(program, **config)[1:], "--journal", "journal", "--log", "log"]

    def stop(self, *arguments: str) -> str:
        """The message of a command that must stop in doubt."""
        code, out, err = self.command(*arguments)
        self.assertEqual((code, out), (3, ""), err)
        self.assertIn("run stopped: in_doubt", err)
        return err

    def resolve(self, *answer: str) -> None:
        self.output("resolve", "--journal", "journal", *answer)

    def text_of(self, name: str) -> str:
        path = self.folder / name
        return path.read_text("utf-8") if path.exists() else ""

    def assert_kept_secret(self, *texts: str) -> None:
        for text in *texts, self.text_of("journal"), self.text_of("log"):
            self.assertNotIn(SECRET, text)

    def crash_everywhere(
        self,
        words: list[str],
        reset: Callable[[], object],
        check: Callable[[Any], object],
        after_kill: Callable[[], object] = lambda: None,
        verdict: Callable[[int], list[str]] | None = None,
    ) -> None:
        """Kills a run at each crash point in turn, takes it to its end, and checks its result.

        `verdict` is the operator's word on an operation. Without it no resume may stop; with it,
        some must stop on an action that happened, and some on one that did not.
        """
        tally: Counter[str] = Counter()
        for point in itertools.count(1):
            (self.folder / "journal").unlink(missing_ok=True)
            reset()
            code, out, err = self.run_until(point, words)
            if code != 0:
                self.assertEqual(code, -signal.SIGKILL, err)
                after_kill()
                journal = self.text_of("journal")
                tally["open"] += journal.count('"j":"intent"') > journal.count('"j":"result"')
                out = self.finish(words, verdict, tally)
            with self.subTest(point=point, journal=self.text_of("journal")):
                check(json.loads(out))
            if code == 0:
                break
        self.assertGreater(tally["open"], 0)
        self.assertTrue(not verdict or tally["happened"] and tally["did not"], tally)

    def run_until(self, point: int, words: list[str]) -> tuple[int, str, str]:
        """The sanitizers would add crash points of their own, so this is the release build."""
        crashing = {"LD_PRELOAD": str(RELEASE / "libcrash_points.so"), "CRASH_AT": str(point)}
        environment = self.environment | crashing
        return self.command("run", *words, executable=RELEASE / "staalc", env=environment)

    def finish(self, words: list[str], verdict, tally: Counter[str]) -> str:
        has_begun = "\n" in self.text_of("journal")
        if not has_begun:
            (self.folder / "journal").unlink(missing_ok=True)
        code, out, err = self.command("resume" if has_begun else "run", *words)
        if code == 3 and verdict:
            [operation] = re.findall(r"--operation (\d+) --retry", err)
            answer = verdict(int(operation))
            tally["did not" if answer == ["--retry"] else "happened"] += 1
            self.resolve(*answer)
            code, out, err = self.command("resume", *words)
        self.assertEqual(code, 0, err)
        return out
