"""The config, and the files of other MCP clients."""

from __future__ import annotations

import json
import sys
from typing import Any

from support import RUNLET, CommandCase, Json

SURROUNDINGS = 'return a.read({ do: "environment" })'


class Reading(CommandCase):
    def test_each_mistake_names_its_path(self) -> None:
        def entry(**members: Any) -> Json:
            return {"mcpServers": {"a": members}}

        mistakes: list[tuple[Json | str, str]] = [
            ("[]", "must be an object, not a list"),
            ('{\n"inputs": {,}}', "line 2"),
            ('{"limits": {"max_calls": 1, "max_calls": 2}}', "max_calls"),
            ({"limts": {}}, 'limts: unknown key; did you mean "limits"?'),
            ({"limits": {"max_call": 1}}, 'limits.max_call: unknown key; did you mean "max_calls"'),
            ({"limits": {"loop_concurrency": 0}}, "limits.loop_concurrency: must be a whole"),
            ({"limits": {"max_steps": 1.5}}, "from 1 to 9223372036854775807, not 1.5"),
            ({"limits": {"max_steps": 10**30}}, "limits.max_steps: must be"),
            ({"limits": {"max_calls": "5"}}, "must be a whole number, not a string"),
            ({"limits": {"max_calls": None}}, "must be a whole number, not null"),
            ({"retry": {"factor": 0.5}}, "retry.factor: must be a number from 1"),
            ({"result_format": "yaml"}, 'result_format: must be "json" or "toon"'),
            ({"inputs": []}, "inputs: must be an object"),
            ({"journals": "postgres://db"}, "journals: must be a folder"),
            ({"tools": {"a.b": {"quota": 1}}}, 'tools."a.b".quota: unknown key; the keys here are'),
            ({"tools": {"a.b": {"effect": "read"}}}, '"pure", "idempotent" or "unsafe"'),
            ({"tools": {"@write": {"deny": True}}}, 'tools."@write": matches no tool'),
            (entry(comand="x"), 'mcpServers.a.comand: unknown key; did you mean "command"?'),
            (entry(), 'mcpServers.a: must have either "command" or "url"'),
            (entry(command="x", type="http"), 'must have "url"'),
            (entry(command=""), "mcpServers.a.command: must not be empty"),
            (entry(command="x", args=["y", 1]), "mcpServers.a.args[1]: must be a string"),
            (entry(command="x", args=["\0"]), "NUL"),
            (entry(command="x", env={"K": []}), "mcpServers.a.env.K: must be a string, a number"),
            (entry(command="x", env={"K": "${NOT_SET}"}), "variable NOT_SET is not set"),
            (entry(command="x", envFile="absent"), "mcpServers.a.envFile: cannot read"),
        ]
        for content, message in mistakes:
            with self.subTest(message):
                refusal = self.refusal("--config", self.write("c.json", content))
                self.assertTrue(refusal.startswith("c.json: "), refusal)
                self.assertIn(message, refusal)

    def test_files_as_editors_save_them(self) -> None:
        text = '\ufeff{ // who\r\n "inputs": { /* é */ "u": "a//b", "v": [1,],\r\n },\r\n}\r\n'
        self.write("c", text)
        self.assertEqual(self.result("return [u, v]", "--config", "c"), ["a//b", [1]])
        for encoding in ("utf-16", "utf-16-le", "utf-16-be"):
            self.write("c", text[1:].encode(encoding))
            self.assertIn("UTF-16; save it as UTF-8", self.refusal("--config", "c"))

    def test_limits_apply(self) -> None:
        config = self.config(limits={"max_steps": 1e4, "deadline_ms": None})
        failure = self.report("return list.length(list.range(0, 1000000))", *config)["failure"]
        self.assertEqual(failure["code"], "RL4105")
        self.assertIn("max_steps", failure["message"])

    def test_the_default_is_the_users_and_never_the_working_directorys(self) -> None:
        for name in ("config.json", "sluice/config.json", "here/sluice/config.json"):
            self.write(name, {"inputs": {"who": name}})
        self.environment["XDG_CONFIG_HOME"] = "here"
        self.assertEqual(self.report("return who")["status"], "invalid")
        self.write(".config/sluice/config.json", {"inputs": {"who": "home"}})
        self.assertEqual(self.result("return who"), "home")
        self.environment["XDG_CONFIG_HOME"] = str(self.folder / "here")
        self.assertEqual(self.result("return who"), "here/sluice/config.json")

    def test_a_default_that_cannot_be_read_is_not_passed_over(self) -> None:
        path = self.folder / ".config/sluice/config.json"
        path.parent.mkdir(parents=True)
        path.symlink_to("moved.json")
        self.assertIn("cannot read", self.refusal())


class Entries(CommandCase):
    def test_variables(self) -> None:
        self.environment |= {"TOKEN": "s3cret", "EMPTY": "", "PRIVATE": "x"}
        self.write("a.env", "# keys\r\nexport F='x #y'\r\nG = z # why\r\nA=lost\r\n")
        env = {
            "A": "${TOKEN}/${env:TOKEN}/$TOKEN",
            "B": "${NOT_SET:-one}${EMPTY:-two}${EMPTY}${",
            "C": "${userHome}",
            "D": 8080,
            "TERM": None,
        }
        config = self.config(mcpServers={"a": self.server("a") | {"env": env, "envFile": "a.env"}})
        seen = self.result(SURROUNDINGS, *config)["variables"]
        self.assertEqual(
            [seen.get(name) for name in ("A", "B", "C", "D", "F", "G", "TERM", "PRIVATE")],
            ["s3cret/s3cret/$TOKEN", "onetwo${", str(self.folder), "8080", "x #y", "z", None, None],
        )

    def test_no_message_shows_a_variables_value(self) -> None:
        self.environment["TOKEN"] = "s3cret"
        servers = {
            "a": {"command": "/absent/${TOKEN}"},
            "b": {"command": "sh", "args": ["-c", "echo bad key $0 >&2", "${TOKEN}"]},
        }
        _, out, err = self.runlet("tools", *self.config(mcpServers=servers))
        self.assertIn("/absent/${TOKEN}", out)
        self.assertIn("bad key ${TOKEN}", out)
        self.assertNotIn("s3cret", out + err)

    def test_a_reference_in_args_stays_hidden_once_the_server_is_up(self) -> None:
        self.environment["TOKEN"] = "s3cret"
        server = self.server("a")
        words = ['"$@"; echo "bad -p$0 in $HOME" >&2', "${TOKEN}", server["command"]]
        entry = {"command": "sh", "args": ["-c", *words, *server["args"], "${userHome}"]}
        config = self.config(mcpServers={"a": entry})
        for name in ("read", "write"):
            failure = self.report(f'return a.{name}({{ do: "die" }})', *config)["failure"]
            self.assertIn(f"bad -p${{TOKEN}} in {self.folder}", failure["message"])

    def test_a_command_line_in_place_of_a_command_is_explained(self) -> None:
        _, out, _ = self.runlet("tools", *self.config(mcpServers={"a": {"command": "absent -y"}}))
        self.assertIn('`absent -y` was not found in PATH; put its arguments in "args"', out)

    def test_paths_are_relative_to_the_file(self) -> None:
        self.write("etc/work/keep", "")
        (self.folder / "etc/python").symlink_to(sys.executable)
        entry = self.server("a") | {"command": "./python"}
        for given, directory in ((entry, "etc"), (entry | {"cwd": "work"}, "etc/work")):
            self.write("etc/c.json", {"mcpServers": {"a": given}})
            found = self.result(SURROUNDINGS, "--config", "etc/c.json")["directory"]
            self.assertEqual(found, str(self.folder / directory))

    def test_those_that_are_not_started_harm_no_other(self) -> None:
        servers: Json = {
            "a": self.server("a"),
            "off": self.server("off") | {"disabled": True, "env": {"K": "${NOT_SET}"}},
            "web": {"type": "streamable-http", "url": "https://example.invalid", "headers": {}},
            "sluice": {"command": RUNLET, "args": ["mcp"]},
            "wrapped": {"command": "env", "args": ["A=1", "runlet", "mcp"]},
        }
        config = self.config(mcpServers=servers, tools={"web.drop": {"deny": True}})
        self.assertEqual(self.result("return a.read().tool", *config), "read")
        self.assertIn("disabled", self.report("return off.read()", *config)["errors"][0]["message"])
        self.assertIn('"url"', self.report("return web.read()", *config)["errors"][0]["message"])
        self.assertEqual(self.states(*config), ["a: ready", "off: unavailable", "web: unavailable"])
        self.assertEqual(self.log("off"), [])

    def states(self, *arguments: str) -> list[str]:
        lines = self.runlet("tools", *arguments)[1].splitlines()
        return [line.partition(",")[0] for line in lines if line[:1].strip()]

    def test_vs_code(self) -> None:
        env = {"W": "${workspaceFolder}/${workspaceFolderBasename}", "R": "${input:region}"}
        content = {
            "inputs": [{"id": "region", "default": "eu"}, {"id": "key", "password": True}],
            "servers": {
                "a": self.server("a") | {"type": "stdio", "env": env, "dev": {}},
                "asks": self.server("asks") | {"env": {"K": "${input:key}"}},
                "odd": {"command": ["x"]},
            },
        }
        servers = ["--servers", self.write("app/.vscode/mcp.json", content)]
        seen = self.result(SURROUNDINGS, *servers)
        self.assertEqual(seen["directory"], str(self.folder / "app"))
        self.assertEqual(seen["variables"]["W"], f"{self.folder}/app/app")
        self.assertEqual(seen["variables"]["R"], "eu")
        out = self.runlet("tools", *servers)[1]
        self.assertIn("servers.asks.env.K: ${input:key} is a prompt", out)
        self.assertIn("servers.odd.command: must be a string", out)

    def test_claude_code_and_which_entry_wins(self) -> None:
        def named(name: str) -> Json:
            return self.server("a") | {"env": {"WHO": name}}

        content = {
            "numStartups": 4,
            "mcpServers": {"a": named("user"), "b": named("user")},
            "projects": {
                str(self.folder / "app"): {"mcpServers": {"a": named("project")}},
                str(self.folder / "other"): {"mcpServers": {"c": named("other")}},
            },
        }
        self.write("app/src/keep", "")
        servers = ["--servers", str(self.folder / self.write(".claude.json", content))]
        program = SURROUNDINGS + ".variables.WHO"
        self.assertEqual(self.states(*servers), ["a: ready", "b: ready"])
        self.assertEqual(self.result(program, *servers), "user")
        self.assertEqual(self.result(program, *servers, cwd=self.folder / "app/src"), "project")
        config = self.config(mcpServers={"a": named("ours")})
        self.assertEqual(self.result(program, *servers, *config), "ours")

    def test_a_file_with_no_servers_is_refused(self) -> None:
        self.assertIn("neither", self.refusal("--servers", self.write("s.json", {"name": "x"})))


class Rules(CommandCase):
    def with_rules(self, rules: Json) -> list[str]:
        servers = {"a": self.server("a"), "b": self.server("b")}
        return self.config(mcpServers=servers, tools=rules)

    def accounts(self, rules: Json) -> dict[str, str]:
        """What `runlet tools` says of each tool of server a."""
        code, out, err = self.runlet("tools", *self.with_rules(rules))
        self.assertEqual(code, 0, err)
        lines = out.splitlines()
        return {
            line[4:].partition("(")[0]: after.strip()
            for line, after in zip(lines, lines[1:])
            if line.startswith("  a.")
        }

    def test_every_matching_entry_applies_and_caution_wins(self) -> None:
        rules = {
            "a.*": {"timeout_ms": 900, "deny": False},
            "*.b*e": {"effect": "pure", "timeout_ms": 5000},
            "a.r*": {"effect": "pure"},
            "a.read": {"effect": "idempotent", "concurrency": 2},
            "a.delete-all": {"deny": True},
            "@writes": {"concurrency": 3},
        }
        self.assertEqual(
            self.accounts(rules),
            {
                "bare": "pure, time-out 900 ms",
                "read": "idempotent, 2 at a time, time-out 900 ms",
                "write": "unsafe, 3 at a time, time-out 900 ms",
            },
        )

    def test_a_denied_tool_cannot_be_named(self) -> None:
        config = self.with_rules({"@writes": {"deny": True}, "a.bare": {"effect": "pure"}})
        self.assertEqual(self.result("return a.bare().tool", *config), "bare")
        (error,) = self.report("return a.write()", *config)["errors"]
        self.assertEqual(error["code"], "RL2102")
        self.assertNotIn("a.delete_all", error["candidates"])

    def test_a_time_out_applies(self) -> None:
        config = self.with_rules({"a.read": {"timeout_ms": 20}})
        report = self.report('return a.read({ do: "hold" })', *config)
        self.assertEqual(report["failure"]["code"], "TOOL_UNAVAILABLE")

    def test_an_entry_that_matches_nothing_is_refused_once_that_is_known(self) -> None:
        config = self.with_rules({"a.wirte": {"deny": True}, "*.nothing": {"deny": True}})
        self.assertEqual(self.result("return b.read().tool", *config), "read")
        refusal = self.refusal(*config, program="return a.write()")
        self.assertIn('tools."a.wirte": matches no tool; the nearest is a.write', refusal)
        self.assertEqual(self.received("a"), [])
        code, _, err = self.runlet("tools", *self.with_rules({"*.nothing": {"deny": True}}))
        self.assertEqual(code, 2)
        self.assertIn(json.dumps("*.nothing"), err)

    def test_an_entry_for_no_server_is_refused_at_once(self) -> None:
        self.assertIn("the nearest server is a", self.refusal(*self.with_rules({"aa.*": {}})))
