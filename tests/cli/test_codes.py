"""The table of codes agrees with its page in the docs, and its examples do what they claim."""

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

ROOT = Path(__file__).resolve().parents[2]
TITLES = dict(
    re.findall(
        r'^RL_CODE\((\w+), \w+, "(.*)",$',
        (ROOT / "src/runlet/codes.def").read_text(),
        re.MULTILINE,
    )
)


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
        page = (ROOT / "docs/codes.md").read_text()
        rows = re.findall(r"^\| ([A-Z][A-Z0-9_]+) \| (.*) \|$", page, re.MULTILINE)
        self.assertIn("RL1001", TITLES)
        self.assertCountEqual(rows, TITLES.items())

    def test_a_wrong_example_gives_its_code_and_a_right_one_none(self) -> None:
        examples = {
            code: found
            for code in TITLES
            if (found := re.search(r"Wrong:\n(.*)\nRight:\n(.*)", runlet("explain", code), re.S))
        }
        self.assertIn("RL1001", examples)
        for code, found in examples.items():
            with self.subTest(code):
                self.assertEqual(codes_from(found[1]), {code})
                self.assertEqual(codes_from(found[2]), set())


if __name__ == "__main__":
    unittest.main()
