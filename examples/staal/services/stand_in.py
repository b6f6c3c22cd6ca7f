#!/usr/bin/env python3
"""Made-up payment, SMS and e-mail services on loopback. It prints each thing that it does.

Usage: STAND_IN_KEY=... stand_in.py [PORT]
"""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

KEY = os.environ["STAND_IN_KEY"]
# For each path: the member of the answer that holds the new id, and how that id starts.
SERVICES = {
    "/v1/refunds": ("id", "re"),
    "/sms/send": ("message_id", "sms"),
    "/emails": ("id", "em"),
}

answers: dict[str, dict[str, str]] = {}  # by idempotency key


class Services(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        is_json = self.headers["Content-Type"] == "application/json"
        asked = json.loads(body) if is_json else dict(parse_qsl(body))
        key = asked.pop("api_key", self.headers.get("Authorization", "").removeprefix("Bearer "))
        if self.path not in SERVICES:
            self.answer(404, {"error": "no such service"})
        elif key != KEY:
            self.answer(401, {"error": f"{key} is not the key"})
        else:
            self.answer(200, self.perform(asked))

    def perform(self, asked: dict[str, str]) -> dict[str, str]:
        member, prefix = SERVICES[self.path]
        made = f"{prefix}_{len(answers) + 1}"
        operation = self.headers.get("Idempotency-Key", made)
        if operation not in answers:
            answers[operation] = {member: made, "status": "accepted"}
            print(self.path, json.dumps(asked, sort_keys=True), flush=True)
        return answers[operation]

    def answer(self, status: int, content: dict[str, str]) -> None:
        body = json.dumps(content).encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8750), Services)
    print(f"listening on 127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
