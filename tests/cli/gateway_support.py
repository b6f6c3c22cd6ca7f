"""An MCP client on the wire, for `runlet mcp` and `staalc mcp`."""

import json
import os
import pty

from support import CommandCase


def texts(result):
    return [block["text"] for block in result["content"]]


def status(result):
    return result["_meta"]["sluice/run"]["status"]


def run_id(result):
    return result["_meta"]["sluice/run"]["id"]


class Client:
    def __init__(self, case, process):
        self.case, self.process, self.last_id = case, process, 0

    def send_line(self, line):
        print(line, file=self.process.stdin, flush=True)

    def send(self, **message):
        self.send_line(json.dumps({"jsonrpc": "2.0"} | message))

    def receive(self):
        line = self.process.stdout.readline()
        self.case.assertTrue(line, line or self.process.stderr.read())
        return json.loads(line)

    def ask(self, method, **params):
        """The whole reply, which must be the next message."""
        self.last_id += 1
        self.send(id=self.last_id, method=method, params=params)
        reply = self.receive()
        self.case.assertEqual(reply["id"], self.last_id)
        return reply

    def call(self, name, /, **arguments):
        return self.ask("tools/call", name=name, arguments=arguments)["result"]

    def begin(self, request_id, program, **arguments):
        params = {"name": "compose", "arguments": {"program": program} | arguments}
        self.send(id=request_id, method="tools/call", params=params)

    def value_of(self, result):
        self.case.assertEqual((status(result), result.get("isError")), ("done", None), result)
        return json.loads(texts(result)[0])

    def value(self, program, **arguments):
        return self.value_of(self.call("compose", program=program, **arguments))

    def outcome(self, run):
        return self.value_of(self.call("get_run", run=run))

    def unfinished(self, program, expected_status, **arguments):
        """The id of a run that is not done, and its text."""
        result = self.call("compose", program=program, **arguments)
        is_error = None if expected_status == "awaiting_approval" else True
        self.case.assertEqual(
            (status(result), result.get("isError")), (expected_status, is_error), result
        )
        return run_id(result), texts(result)[0]

    def complaint(self, program, expected_status, **arguments):
        return self.unfinished(program, expected_status, **arguments)[1]

    def finish(self):
        """Ends the input, and gives the messages that still came."""
        self.process.stdin.close()
        rest = [json.loads(line) for line in self.process.stdout]
        err = self.process.stderr.read()
        self.case.assertEqual(self.process.wait(), 0, err)
        return rest

    def kill(self):
        self.process.kill()
        self.process.wait()


class GatewayCase(CommandCase):
    def connect(self, *arguments):
        return Client(self, self.start("mcp", *arguments))

    def serve(self, **settings):
        """Starts one more gateway, which becomes `client`."""
        self.setup = self.config(**settings) if settings else getattr(self, "setup", [])
        self.client = self.connect(*self.setup)
        return self.client

    def on_terminal(self, typed, *arguments):
        """A command whose standard input is a terminal."""
        keys, terminal = pty.openpty()
        try:
            process = self.start(*arguments, stdin=terminal)
            os.write(keys, typed.encode())
            out, err = process.communicate(timeout=60)
        finally:
            os.close(keys)
            os.close(terminal)
        return process.returncode, out, err

    def runs(self, *run):
        code, out, err = self.command("runs", *run, *self.setup, "--json")
        self.assertEqual(code, 0, out + err)
        return json.loads(out)

    def sent(self, tool="write"):
        """The arguments of each call of that tool that the server `a` has received."""
        calls = (call["params"] for call in self.received("a"))
        return [call["arguments"] for call in calls if call["name"] == tool]
