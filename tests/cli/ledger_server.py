"""An MCP server on stdio that keeps a ledger of the writes that it receives.

Usage: ledger_server.py FOLDER, which has the files `ledger` and `alive`

Each write is a line of FOLDER/ledger, with its tool, its key and its arguments. It is answered
after its `wait_ms`, so answers overtake each other, and it fails if its `bad` is true. The
server holds a lock on FOLDER/alive until it exits, which it does once it has read all of its input.
"""

import fcntl
import heapq
import json
import os
import select
import sys
import time

TOOLS = [
    {"name": name, "inputSchema": {"type": "object"}, "annotations": hints}
    for name, hints in [
        ("charge", {"readOnlyHint": False}),
        ("note", {"readOnlyHint": False}),
        ("put", {"idempotentHint": True}),
        ("look", {"readOnlyHint": True}),
    ]
]


def answer(request: dict, ledger: int) -> tuple[float, dict]:
    """The result, and how many seconds it waits."""
    if request["method"] == "initialize":
        return 0, {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}}
    if request["method"] == "tools/list":
        return 0, {"tools": TOOLS}
    name, arguments = request["params"]["name"], request["params"]["arguments"]
    if name != "look":
        key = request["params"]["_meta"]["sluice/idempotencyKey"]
        line = json.dumps({"tool": name, "key": key, "arguments": arguments})
        os.write(ledger, line.encode() + b"\n")
    result: dict = {"content": [], "structuredContent": {"id": arguments["id"]}}
    if arguments["bad"]:
        result = {"content": [{"type": "text", "text": "declined"}], "isError": True}
    return arguments["wait_ms"] / 1000, result


def serve(ledger: int) -> None:
    due: list[tuple[float, str]] = []
    rest = b""
    while True:
        patience = max(0, due[0][0] - time.monotonic()) if due else None
        if select.select([0], [], [], patience)[0]:
            more = os.read(0, 1 << 16)
            if not more:
                return
            *lines, rest = (rest + more).split(b"\n")
            for request in map(json.loads, lines):
                if "id" in request:
                    wait_s, result = answer(request, ledger)
                    reply = {"jsonrpc": "2.0", "id": request["id"], "result": result}
                    heapq.heappush(due, (time.monotonic() + wait_s, json.dumps(reply)))
        while due and due[0][0] <= time.monotonic():
            try:
                os.write(1, heapq.heappop(due)[1].encode() + b"\n")
            except BrokenPipeError:
                pass  # what the dead client had already sent still takes effect


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    fcntl.flock(os.open("alive", os.O_RDONLY), fcntl.LOCK_SH)
    serve(os.open("ledger", os.O_WRONLY | os.O_APPEND))
