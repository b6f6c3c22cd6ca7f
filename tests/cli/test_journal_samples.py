"""Journals that earlier releases wrote can still be resumed."""

from __future__ import annotations

import json
import shutil
import unittest
from pathlib import Path
from typing import Any

from gateway_support import GatewayCase
from support import ODD_SERVER, STAALC

SAMPLES = Path(__file__).resolve().parent.parent / "journals"


class Samples(GatewayCase):
    def resume(self, journal: str) -> tuple[int, Any]:
        """The exit code, and the result if there is one."""
        (program,) = self.folder.glob("main.*")
        setup = ["--config", "config.json", "--journal", f"{journal}.journal"]
        code, out, _ = self.command("resume", program.name, *setup)
        return code, json.loads(out) if out else None

    def copy(self, folder: str) -> None:
        shutil.copytree(SAMPLES / folder, self.folder, dirs_exist_ok=True)

    def settle(self, *answer: str) -> None:
        self.assertEqual(self.resume("in-doubt"), (3, None))
        self.assertEqual(self.command("resolve", "--journal", "in-doubt.journal", *answer)[0], 0)

    def test_runlet(self) -> None:
        self.copy("runlet")
        self.environment["ODD_SERVER"] = str(ODD_SERVER)
        self.assertEqual(self.resume("finished"), (0, [1, 3]))
        self.settle("--result", '{"arguments": {"count": 9}}')
        self.assertEqual(self.resume("in-doubt"), (0, [1, 9]))
        self.assertEqual(self.received("shop"), [])
        self.assertEqual(self.resume("cut-short"), (0, [1, 3]))
        (call,) = self.received("shop")
        self.assertEqual(call["params"]["arguments"], {"item": "bolt", "count": 3})

    def test_gateway_format_1(self) -> None:
        self.copy("gateway")
        self.environment["ODD_SERVER"] = str(ODD_SERVER)
        self.setup = ["--config", "config.json"]
        (run,) = self.runs()
        self.assertEqual(self.on_terminal("y\n", "approve", run["id"], *self.setup)[0], 0)
        self.assertEqual(self.serve().outcome(run["id"]), [1, 2])
        self.assertEqual(self.sent() + self.sent("bare"), [{"n": 2}])
        self.client.finish()

    def check_staal(self, folder: str) -> None:
        self.executable = STAALC
        self.copy(folder)
        self.assertEqual(self.resume("finished"), (0, [3, 5]))
        self.settle("--performed", "by hand")
        self.assertEqual(self.resume("in-doubt"), (0, [3, 5]))
        self.assertEqual(self.resume("cut-short"), (0, [3, 5]))
        (action,) = (self.folder / "world.jsonl").read_text().splitlines()
        self.assertIn("grace", action)

    def test_staal_format_1(self) -> None:
        self.check_staal("staal-1")

    def test_staal_format_2(self) -> None:
        self.check_staal("staal-2")


if __name__ == "__main__":
    unittest.main()
