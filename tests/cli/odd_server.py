"""An MCP server on stdio that misbehaves on request.

Usage: odd_server.py SCRIPT.json

The script's keys are all optional:

    pages       {cursor: raw result} for tools/list, where "first" stands for no cursor
    initialize  the members of the reply to initialize
    banner      text for standard output, before anything else
    quit        text for standard error, after which the server exits
    child       Python source to run as a child, which shares our pipes
    stubborn    true to outlive standard input, and to ignore SIGTERM as the child then does

Each message read, and each process started, is a line of SCRIPT.log. A call does what the method
of Actions named by its argument `do` does, and by default gives the tool's name and its arguments.
"""

from __future__ import annotations

import json
import os
import select
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

Json = dict[str, Any]

STDOUT_LOCK = threading.Lock()


def write(text: str) -> None:
    with STDOUT_LOCK:
        sys.stdout.buffer.write(text.encode(errors="surrogateescape"))
        sys.stdout.buffer.flush()


def send(message: Json) -> None:
    write(json.dumps({"jsonrpc": "2.0"} | message) + "\n")


def complain(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Actions:
    """Each gives the call's structured result, or None if it has seen to the reply itself."""

    def __init__(self, script: Json) -> None:
        self.script = script
        self.total = 0
        self.answers: Json = {}
        self.answered = threading.Semaphore(0)
        self.pair = threading.Barrier(2)
        self.held: Json | None = None

    def echo(self, call: Json) -> Json:
        return {"tool": call["params"]["name"], "arguments": call["params"]["arguments"]}

    def raw(self, call: Json, text: str) -> None:
        write(text.replace("$ID", str(call["id"])).replace("$BAD", "\udcff") + "\n")

    def environment(self, _call: Json) -> Json:
        return {"variables": dict(os.environ), "directory": os.getcwd()}

    def token(self, _call: Json) -> Json:
        return {"id": os.environ["KEY"]}

    def signal_client(self, _call: Json) -> Json:
        """Answers once the client has had time to act on its SIGTERM."""
        os.kill(os.getppid(), signal.SIGTERM)
        time.sleep(0.2)
        return {}

    def flood(self, _call: Json) -> Json:
        complain("chatter\n" * 500_000)
        return {}

    def double(self, _call: Json, text: str) -> Json:
        return {"text": text * 2}

    def die(self, _call: Json) -> None:
        complain(f"\x1b[31mfatal\x1b[0m: bad key {os.environ.get('KEY')}\n    at main (x.js:1)")
        os._exit(7)

    def add(self, _call: Json) -> Json:
        """Loses an update unless calls come one at a time."""
        before = self.total
        time.sleep(0.005)
        self.total = before + 1
        return {"total": self.total}

    def meet(self, _call: Json) -> Json:
        """Ends only if another call overlaps it."""
        self.pair.wait()
        return {}

    def hold(self, call: Json) -> None:
        self.held = call

    def release(self, _call: Json) -> Json:
        assert self.held is not None
        send({"id": self.held["id"], "result": {"structuredContent": {"late": True}}})
        return {"late": False}

    def ask(self, _call: Json, methods: list[str]) -> Json:
        send({"method": "notifications/tools/list_changed"})
        for method in methods:
            send({"id": method, "method": method})
            self.answered.acquire()
        return self.answers

    def relist(self, _call: Json, tools: list[Json]) -> Json:
        self.script["pages"] = {"first": json.dumps({"tools": tools})}
        write('{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}\n' * 50)
        return {}

    def refuse(self, call: Json) -> None:
        send({"id": call["id"], "result": {"content": [], "isError": True}})

    def refuse_once(self, call: Json) -> Json | None:
        self.total += 1
        return {} if self.total > 1 else self.refuse(call)

    def perform(self, call: Json) -> None:
        arguments = dict(call["params"]["arguments"])
        action = arguments.pop("do", None)
        result = getattr(self, action)(call, **arguments) if action else self.echo(call)
        if result is not None:
            send({"id": call["id"], "result": {"content": [], "structuredContent": result}})


def exit_on_next_request(call: Json) -> None:
    """Answers, and exits once another request lies in the pipe, without reading it."""
    send({"id": call["id"], "result": {"content": []}})
    select.select([sys.stdin], [], [])
    os._exit(0)


def stall(call: Json) -> None:
    """Answers, sends pings if asked to, and reads nothing until the file `go` exists."""
    send({"id": call["id"], "result": {"content": []}})
    for _ in range(call["params"]["arguments"].get("pings", 0)):
        send({"id": "x" * 2**20, "method": "ping"})
        with open("pings", "ab") as count:
            count.write(b".")
    while not os.path.exists("go"):
        time.sleep(0.005)


def serve(script: Json, log: Any) -> None:
    actions = Actions(script)
    greeting = {"result": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}}}
    for line in sys.stdin.buffer:
        log.write(line)
        message = json.loads(line)
        method = message.get("method")
        if method == "initialize":
            send({"id": message["id"]} | script.get("initialize", greeting))
        elif method == "tools/list":
            page = script["pages"][message["params"].get("cursor", "first")]
            write(f'{{"result":{page},"jsonrpc":"2.0","id":{message["id"]}}}\r\n')
        elif method == "tools/call" and message["params"]["arguments"].get("do") == "leave":
            exit_on_next_request(message)
        elif method == "tools/call" and message["params"]["arguments"].get("do") == "stall":
            stall(message)
        elif method == "tools/call":
            threading.Thread(target=actions.perform, args=(message,), daemon=True).start()
        elif method is None:
            actions.answers[message["id"]] = message.get("error", {}).get("code", "answered")
            actions.answered.release()


def main(path: Path) -> None:
    script = json.loads(path.read_text(encoding="utf-8"))
    with path.with_suffix(".log").open("ab", buffering=0) as log:
        log.write(b'{"pid": %d}\n' % os.getpid())
        if script.get("stubborn"):
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if "child" in script:
            child = subprocess.Popen([sys.executable, "-S", "-c", script["child"]])
            log.write(b'{"pid": %d}\n' % child.pid)
        write(script.get("banner", ""))
        if "quit" in script:
            complain(script["quit"])
            os._exit(3)
        serve(script, log)
    if script.get("stubborn"):
        time.sleep(60)
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
