"""What the tests of the command, the config and the gateway share."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]

RUNLET = os.path.abspath(os.environ["RUNLET"])
STAALC = os.path.abspath(os.environ.get("STAALC", Path(RUNLET).with_name("staalc")))
ODD_SERVER = Path(__file__).resolve().with_name("odd_server.py")
PATIENCE_S = 60

# A server that never answers its handshake. It makes the file silent.input when it starts.
SILENT_SERVER = {"command": "sh", "args": ["-c", "cat 3>&1 > silent.input"]}


def tool(name: str, annotations: Json | None = None, **members: Any) -> Json:
    return {"name": name, "inputSchema": {"type": "object"}, "annotations": annotations} | members


READ = {"readOnlyHint": True}
USUAL_TOOLS = [
    tool("read", READ),
    tool("write", {"readOnlyHint": False}),
    tool("delete-all", {"idempotentHint": True}),
    tool("bare"),
]


def is_running(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class CommandCase(unittest.TestCase):
    """Each test has a folder of its own, which is also its home and its working directory."""

    executable = RUNLET

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.environment = os.environ | {"HOME": str(self.folder), "TERM": "xterm"}
        for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "NO_COLOR"):
            self.environment.pop(name, None)

    def write(self, name: str, content: str | bytes | Json) -> str:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(content) if isinstance(content, dict) else content
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return name

    def config(self, **settings: Any) -> list[str]:
        return ["--config", self.write("config.json", settings)]

    def server(self, name: str, tools: list[Json] | None = None, **script: Any) -> Json:
        """The entry of a server that odd_server.py plays."""
        listing = json.dumps({"tools": USUAL_TOOLS if tools is None else tools})
        path = self.folder / self.write(f"{name}.json", {"pages": {"first": listing}} | script)
        return {"command": sys.executable, "args": ["-S", str(ODD_SERVER), str(path)]}

    def log(self, server: str) -> list[Json]:
        """What that server has logged; nothing if it never started."""
        path = self.folder / f"{server}.log"
        lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
        return [json.loads(line) for line in lines]

    def received(self, server: str, method: str = "tools/call") -> list[Json]:
        return [line for line in self.log(server) if line.get("method") == method]

    def wait_until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            self.assertLess(time.monotonic(), deadline, "it never happened")
            time.sleep(0.005)

    def assert_gone(self, server: str) -> None:
        pids = [line["pid"] for line in self.log(server) if "pid" in line]
        self.assertTrue(pids)
        self.wait_until(lambda: not any(map(is_running, pids)))

    def start(self, *arguments: str, **options: Any) -> subprocess.Popen[str]:
        pipes: Json = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        usual: Json = {"cwd": self.folder, "env": self.environment, "encoding": "utf-8"}
        process = subprocess.Popen([self.executable, *arguments], **(pipes | usual | options))
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def command(self, *arguments: str, stdin: str = "", **options: Any) -> tuple[int, str, str]:
        """The exit code, standard output and standard error."""
        process = self.start(*arguments, **options)
        out, err = process.communicate(stdin, PATIENCE_S)
        self.assertNotIn("Sanitizer", err or "")
        return process.returncode, out, err

    runlet = command

    def report(self, program: str, *arguments: str, **options: Any) -> Json:
        """The envelope of a run, which must agree with the exit code."""
        code, out, err = self.runlet("run", "-", "--json", *arguments, stdin=program, **options)
        report: Json = json.loads(out)
        codes = {"done": 0, "invalid": 1, "failed": 1, "error": 2, "stopped": 3}
        self.assertEqual(code, codes[report["status"]], err)
        return report

    def result(self, program: str, *arguments: str, **options: Any) -> Any:
        report = self.report(program, *arguments, **options)
        self.assertEqual(report["status"], "done", report)
        return report["result"]

    def refusal(self, *arguments: str, program: str = "return 1") -> str:
        """The message for a bad command line, file or config."""
        report = self.report(program, *arguments)
        self.assertEqual(report["status"], "error", report)
        return str(report["error"])
