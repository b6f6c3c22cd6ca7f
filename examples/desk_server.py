#!/usr/bin/env python3
"""A small help desk as an MCP server on stdio, for the demo, the examples and the docs.

Its data is made up and lives in memory. Each call takes DESK_DELAY_MS (default 100), as a call to
a remote service would, and calls overlap.
"""

import json
import os
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

DELAY_S = int(os.environ.get("DESK_DELAY_MS", "100")) / 1000
PAGE_SIZE = 10

CUSTOMERS = {
    key: {"id": key, "name": name, "plan": plan}
    for key, name, plan in [
        ("c1", "Alder Freight", "enterprise"),
        ("c2", "Birch & Daughters", "free"),
        ("c3", "Cedar Clinics", "enterprise"),
        ("c4", "Dogwood Games", "team"),
    ]
}
TICKETS: dict[int, Json] = {
    key: {
        "id": key,
        "subject": subject,
        "status": status,
        "customer_id": customer,
        "hours_waiting": hours,
        "notes": [],
    }
    for key, subject, status, customer, hours in [
        (101, "Invoices show the old address", "open", "c2", 30),
        (102, "Single sign-on loops", "open", "c1", 52),
        (103, "Export stops at 10,000 rows", "open", "c4", 7),
        (104, "Password reset mail is late", "closed", "c2", 0),
        (105, "Audit log has a gap", "open", "c3", 26),
        (106, "Dark theme hides the cursor", "open", "c2", 71),
        (107, "Webhooks arrive twice", "open", "c1", 3),
        (108, "Seat count is off by one", "closed", "c4", 0),
        (109, "Search ignores accents", "open", "c4", 18),
        (110, "API returns 500 on upload", "open", "c3", 41),
        (111, "Please delete my account", "closed", "c5", 0),
        (112, "Calendar is a day behind", "open", "c2", 12),
    ]
}


class Refusal(Exception):
    """A tool's failure, as a code and a message."""


def record(optional: tuple[str, ...] = (), **properties: Json) -> Json:
    required = [name for name in properties if name not in optional]
    return {"type": "object", "properties": properties, "required": required}


def list_of(item: Json) -> Json:
    return {"type": "array", "items": item}


INTEGER, STRING = {"type": "integer"}, {"type": "string"}
STATUS = {"type": "string", "enum": ["open", "closed"]}
TICKET = record(
    id=INTEGER,
    subject=STRING,
    status=STATUS,
    customer_id=STRING,
    hours_waiting=INTEGER,
    notes=list_of(STRING),
)


def find(table: dict[Any, Json], key: object, what: str) -> Json:
    if key not in table:
        raise Refusal("NOT_FOUND", f"no {what} {key}")
    return table[key]


def list_tickets(status: str | None = None, page: int = 0) -> Json:
    found = [ticket for ticket in TICKETS.values() if status in (None, ticket["status"])]
    start, end = page * PAGE_SIZE, (page + 1) * PAGE_SIZE
    return {
        "tickets": [{"id": each["id"], "subject": each["subject"]} for each in found[start:end]],
        "has_more": end < len(found),
    }


def get_ticket(id: int) -> Json:
    return find(TICKETS, id, "ticket")


def get_customer(id: str) -> Json:
    return find(CUSTOMERS, id, "customer")


def add_note(id: int, text: str) -> Json:
    notes = get_ticket(id)["notes"]
    notes.append(text)
    return {"note_count": len(notes)}


@dataclass(frozen=True)
class Tool:
    perform: Callable[..., Json]
    description: str
    takes: Json
    gives: Json
    only_reads: bool = True


TOOLS = {
    tool.perform.__name__: tool
    for tool in [
        Tool(
            list_tickets,
            f"Lists tickets, {PAGE_SIZE} to a page. Pages count from 0.",
            record(optional=("status", "page"), status=STATUS, page={**INTEGER, "minimum": 0}),
            record(
                tickets=list_of(record(id=INTEGER, subject=STRING)), has_more={"type": "boolean"}
            ),
        ),
        Tool(get_ticket, "Gives one ticket in full.", record(id=INTEGER), TICKET),
        Tool(
            get_customer,
            "Gives one customer. Fails with NOT_FOUND for a deleted account.",
            record(id=STRING),
            record(id=STRING, name=STRING, plan={**STRING, "enum": ["free", "team", "enterprise"]}),
        ),
        Tool(
            add_note,
            "Adds an internal note to a ticket.",
            record(id=INTEGER, text=STRING),
            record(note_count=INTEGER),
            only_reads=False,
        ),
    ]
}

FIXED_RESULTS: dict[str, Json] = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "desk", "version": "1"},
    },
    "ping": {},
    "tools/list": {
        "tools": [
            {
                "name": name,
                "description": tool.description,
                "inputSchema": tool.takes,
                "outputSchema": tool.gives,
                "annotations": {"readOnlyHint": tool.only_reads, "openWorldHint": False},
            }
            for name, tool in TOOLS.items()
        ]
    },
}

# Guards the data and standard output.
LOCK = threading.Lock()


def call_tool(params: Json) -> Json:
    failed = False
    try:
        value = TOOLS[params["name"]].perform(**params.get("arguments", {}))
    except (Refusal, KeyError, TypeError) as error:
        code, message = error.args if isinstance(error, Refusal) else ("BAD_CALL", repr(error))
        failed, value = True, {"code": code, "message": message, "retryable": False}
    content = [{"type": "text", "text": json.dumps(value)}]
    return {"content": content, "structuredContent": value, "isError": failed}


def answer(request: Json) -> None:
    method = request["method"]
    reply = {"jsonrpc": "2.0", "id": request["id"]}
    with LOCK:
        if method == "tools/call":
            reply["result"] = call_tool(request.get("params", {}))
        elif method in FIXED_RESULTS:
            reply["result"] = FIXED_RESULTS[method]
        else:
            reply["error"] = {"code": -32601, "message": f"no method {method}"}
        print(json.dumps(reply), flush=True)


def main() -> None:
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request and "method" in request:
            delay_s = DELAY_S if request["method"] == "tools/call" else 0
            threading.Timer(delay_s, answer, [request]).start()


if __name__ == "__main__":
    main()
