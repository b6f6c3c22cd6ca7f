"""The demo, the example programs, and every block of code in the README and the docs.

A block marked `runlet` runs against the example server, and states its outcome in comments:

    # => VALUE          the result, as JSON; it may go on over further comment lines
    # fails: CODE       the failure at run time
    # error: CODE       the compile error
    # warns: CODE       a warning, beside one of the first two; otherwise there may be none

A block marked `staal` states its outcome likewise, on one line. If it states none, it must pass the
check. Its `main` runs with simulated capabilities.

    // => VALUE         the result, as JSON
    // fails: KIND      the failure at run time
    // error: CODE      each compile error
    // model: VALUE     each reply of the model
    // file: PATH       starts another file
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from staalc_support import StaalcCase

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
RUNLET = os.environ["RUNLET"]
PAGES = [ROOT / "README.md", EXAMPLES / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
LINK = re.compile(r"\]\(([\w./-]+)(?:#[\w-]*)?\)")


def blocks(language: str) -> list[tuple[Path, str]]:
    fenced = re.compile(rf"^```(?:{language})\n(.*?)^```$", re.MULTILINE | re.DOTALL)
    found = [(page, block) for page in PAGES for block in fenced.findall(page.read_text("utf-8"))]
    assert found
    return found


def outcome(program, config):
    ended = subprocess.run(
        [RUNLET, "run", "-", "--config", config, "--json"],
        input=program,
        capture_output=True,
        encoding="utf-8",
        timeout=60,
    )
    report = json.loads(ended.stdout)
    found = {
        "exit": ended.returncode,
        "error": [item["code"] for item in report.get("errors", [])],
        "warns": [item["code"] for item in report.get("warnings", [])],
        "fails": [report["failure"]["code"]] if "failure" in report else [],
    }
    if "result" in report:
        found["result"] = canonical(report["result"])
    return found, ended.stdout


def canonical(value):
    """As text, since Python takes true for 1."""
    return json.dumps(value, sort_keys=True)


def stated_outcome(program):
    stated = {
        word: re.findall(rf"^# {word}: (\w+)", program, re.MULTILINE)
        for word in ("error", "warns", "fails")
    }
    _, arrow, result = program.partition("\n# => ")
    if arrow:
        stated["result"] = canonical(json.loads(result.replace("\n#", "")))
    return {"exit": 0 if arrow else 1, **stated}


class Examples(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        server = {
            "command": sys.executable,
            "args": ["-S", str(EXAMPLES / "desk_server.py")],
            "env": {"DESK_DELAY_MS": "0"},
        }
        self.config = Path(self.enterContext(tempfile.TemporaryDirectory())) / "config.json"
        self.config.write_text(json.dumps({"mcpServers": {"desk": server}}))

    def assert_as_stated(self, program):
        found, printed = outcome(program, self.config)
        self.assertEqual(found, stated_outcome(program), f"\n{program}\n{printed}")

    def test_example_programs_give_their_results(self):
        programs = sorted(set(EXAMPLES.glob("*.rnlt")) - {EXAMPLES / "mistake.rnlt"})
        self.assertTrue(programs)
        for program in programs:
            with self.subTest(program.name):
                result = program.with_suffix(".out").read_text(encoding="utf-8")
                self.assert_as_stated(f"{program.read_text(encoding='utf-8')}# => {result}")

    def test_blocks_in_the_docs_do_as_they_state(self):
        for page, block in blocks("runlet|rnlt"):
            with self.subTest(page=page.name, block=block.splitlines()[0]):
                self.assert_as_stated(block)

    def test_links_in_the_docs_lead_somewhere(self):
        for page in PAGES:
            for target in LINK.findall(page.read_text("utf-8")):
                with self.subTest(page=page.name, target=target):
                    self.assertTrue((page.parent / target).exists())

    def test_the_demo_refunds_each_order_once(self):
        ended = subprocess.run(
            [ROOT / "scripts" / "demo.sh", RUNLET], capture_output=True, text=True, timeout=120
        )
        self.assertEqual(ended.returncode, 0, ended.stderr)
        self.assertRegex(ended.stdout, r'(?s)kill -9.*"refunded":199.*each.*A-17.*"refunds":199')
        self.assertRegex(ended.stderr, r"(?s)RL2103.*cents")


class StaalExamples(StaalcCase):
    def assert_as_stated(self, block: str) -> None:
        def stated(word: str) -> list[str]:
            return re.findall(rf"^// {word} (.*)", block, re.MULTILINE)

        self.assertEqual(self.codes_of(block), stated("error:"))
        if not stated("=>") and not stated("fails:"):
            return
        grants = json.loads(self.output("schema", "main.staal"))["grants"]
        replies = [{"output": json.loads(reply)} for reply in stated("model:")]
        config = self.config(
            entry="main",
            grants={grant["name"]: {"cap": grant["cap"]} for grant in grants},
            adapters={"simulated": {}},
            model={"provider": "script", "responses": replies},
        )
        _, out, err = self.command("run", "main.staal", *config)
        self.assertEqual(re.findall(r"run failed: (\w+)", err), stated("fails:"), err)
        for result in stated("=>"):
            self.assertEqual(canonical(json.loads(out)), canonical(json.loads(result)))

    def test_blocks_in_the_docs_do_as_they_state(self) -> None:
        for page, block in blocks("staal"):
            with self.subTest(page=page.name, block=block):
                self.assert_as_stated(block)

    def test_example_programs_print_what_is_beside_them(self) -> None:
        programs = sorted((EXAMPLES / "staal").glob("*.staal"))
        self.assertTrue(programs)
        for program in programs:
            with self.subTest(program.name):
                config = program.with_suffix(".json")
                words = ["test" if program.stem.endswith("_test") else "run", program.name]
                words += ["--config", config.name] if config.exists() else []
                expected = program.with_suffix(".out").read_text("utf-8")
                self.assertEqual(self.command(*words, cwd=program.parent), (0, expected, ""))


class ServiceExamples(StaalcCase):
    SERVICES = EXAMPLES / "staal" / "services"

    def setUp(self) -> None:
        super().setUp()
        self.environment["STAND_IN_KEY"] = "made-up-key-1"
        script = str(self.SERVICES / "stand_in.py")
        self.stand_in = self.start("0", executable=script)
        address = self.stand_in.stdout.readline().split()[-1]
        text = (self.SERVICES / "config.json").read_text().replace("127.0.0.1:8750", address)
        self.setting = json.loads(text)

    def refund(self, **order):
        inputs = {"order": self.setting["inputs"]["order"] | order}
        config = self.config(**self.setting | {"inputs": inputs})
        return self.command("run", str(self.SERVICES / "main.staal"), *config)

    def performed(self):
        self.stand_in.kill()
        return [line.split(" ", 1) for line in self.stand_in.stdout]

    def test_each_service_acts_once_on_the_canonical_target(self) -> None:
        self.assertEqual(self.refund(), (0, (self.SERVICES / "main.out").read_text(), ""))
        refund, text, letter = (json.loads(asked) for _, asked in self.performed())
        self.assertEqual(refund, {"payment": "pay_17", "amount": "8450", "currency": "eur"})
        self.assertEqual((text["to"], letter["to"]), ("+447700900123", "customer@example.com"))

    def test_a_target_that_only_looks_allowed_is_refused(self) -> None:
        for order in (
            {"phone": "+447700900123,+15550100"},
            {"email": "eve@elsewhere.test, ada@example.com"},
            {"email": "root,ada@example.com"},
        ):
            self.assertIn("run failed: capability", self.refund(**order)[2])
        self.assertNotIn("/emails", [path for path, _ in self.performed()])

    def test_a_wrong_key_that_is_echoed_stays_hidden(self) -> None:
        self.environment["STAND_IN_KEY"] = "made-up-key-2"
        self.assertRegex(self.refund()[2], r"401: .*\[secret removed\] is not the key")
