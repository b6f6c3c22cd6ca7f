"""Each table of codes agrees with its page in the docs, and its examples do what they claim."""

from __future__ import annotations

import json
import os
import re
import subprocess
import tempfile
import textwrap
import unittest
from pathlib import Path
from typing import Any

from staalc_support import StaalcCase

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = re.compile(r"Wrong:\n(.*)\nRight:\n(.*)", re.DOTALL)


def titles(language: str) -> dict[str, str]:
    table = (ROOT / "src" / language / "codes.def").read_text()
    return dict(re.findall(r'^\w+_CODE\((\w+), (?:\w+, )?"(.*)",$', table, re.MULTILINE))


def runlet(*arguments: str, program: str = "") -> str:
    with tempfile.TemporaryDirectory() as empty:
        return subprocess.run(
            [os.environ["RUNLET"], *arguments],
            input=program,
            env={**os.environ, "XDG_CONFIG_HOME": empty},
            capture_output=True,
            text=True,
            check=False,
        ).stdout


def codes_from(example: str) -> set[str]:
    """Run an example, and return the codes of all that it reports."""
    report: dict[str, Any] = json.loads(
        runlet("run", "-", "--json", program=textwrap.dedent(example))
    )
    failures = [report["failure"]] if "failure" in report else []
    return {
        item["code"] for item in report.get("errors", []) + report.get("warnings", []) + failures
    }


class CodesTest(unittest.TestCase):
    def test_the_docs_list_each_code_with_its_title(self) -> None:
        for language, name in (("runlet", "docs/codes.md"), ("staal", "docs/staal/codes.md")):
            page = (ROOT / name).read_text()
            rows = re.findall(r"^\| ([A-Z][A-Z0-9_]+) \| (.*) \|$", page, re.MULTILINE)
            self.assertTrue(rows)
            self.assertCountEqual(rows, titles(language).items())

    def test_a_wrong_example_gives_its_code_and_a_right_one_none(self) -> None:
        examples = {
            code: found
            for code in titles("runlet")
            if (found := EXAMPLE.search(runlet("explain", code)))
        }
        self.assertIn("RL1001", examples)
        for code, found in examples.items():
            with self.subTest(code):
                self.assertEqual(codes_from(found[1]), {code})
                self.assertEqual(codes_from(found[2]), set())


class StaalCodesTest(StaalcCase):
    def test_a_wrong_example_gives_its_code_and_a_right_one_none(self) -> None:
        for code in titles("staal").keys() - {"E108"}:
            with self.subTest(code):
                ((wrong, right),) = EXAMPLE.findall(self.output("explain", code))
                self.assertEqual(self.codes_of(textwrap.dedent(wrong)), [code])
                self.assertEqual(self.codes_of(textwrap.dedent(right)), [])


if __name__ == "__main__":
    unittest.main()
