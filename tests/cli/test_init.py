"""`runlet init`."""

import json

from gateway_support import Client, GatewayCase

CONFIG = ".config/sluice/config.json"
WHERE = 'return a.read({ do: "environment" })'


class Init(GatewayCase):
    def init(self, file):
        code, out, err = self.command("init", file)
        self.assertEqual(code, 0, err)
        return json.loads(out), err

    def test_an_editors_servers_work_from_the_printed_entry(self):
        self.environment["TOKEN"] = "a-secret-value"
        variables = {"KEY": "${env:TOKEN}", "ROOT": "${workspaceFolder}/é", "MODE": "${input:mode}"}
        servers = {
            "a": self.server("a")
            | {"type": "stdio", "env": variables, "envFile": ".env", "dev": {}},
            "remote": {"url": "https://example.invalid"},
            "sluice": {"command": "runlet", "args": ["mcp"]},
        }
        text = json.dumps(
            {"servers": servers, "inputs": [{"id": "mode", "default": 'q"'}]}, indent=1
        )
        self.write("my project/.env", "FROM_FILE=1\n")
        file = self.write(
            "my project/.vscode/mcp.json", "\ufeff// mine\r\n" + text.replace("\n", "\r\n")
        )
        printed, notes = self.init(file)
        self.assertRegex(notes, r"^a: copied\nremote: NOT copied: .*url")
        self.assertNotIn("a-secret-value", (self.folder / CONFIG).read_text())
        self.assertEqual((self.folder / CONFIG).stat().st_mode & 0o077, 0)
        entry = printed["servers"]["sluice"]
        self.assertEqual(
            (entry["command"], entry["env"]), (self.executable, {"TOKEN": "${env:TOKEN}"})
        )
        seen, project = (
            Client(self, self.start(*entry["args"], cwd="/")).value(WHERE),
            f"{self.folder}/my project",
        )
        self.assertEqual(seen["directory"], project)
        expected = {"KEY": "a-secret-value", "ROOT": f"{project}/é", "MODE": 'q"', "FROM_FILE": "1"}
        self.assertEqual({name: seen["variables"][name] for name in expected}, expected)

    def test_a_config_keeps_its_text_and_its_servers(self):
        file = self.write(
            "client.json", {"mcpServers": {"a": self.server("a"), "b": self.server("b")}}
        )
        mine = json.dumps(self.server("b") | {"env": {"MINE": "1"}})
        for start, end in [
            ("{", "}"),
            ('// { "mcpServers": {\n{', ' "inputs": {}, }'),
            ('{ "mcpServers": {', " /* none */ } }"),
            ('{ "mcpServers": {', f' "b": {mine} // kept\n}} }}'),
        ]:
            with self.subTest(start + end):
                self.write(CONFIG, start + end)
                self.assertIn("mcpServers", self.init(file)[0])
                text = (self.folder / CONFIG).read_text()
                self.assertTrue(text.startswith(start) and text.endswith(end), text)
                self.assertEqual(self.result("return [a.read().tool, b.read().tool]"), ["read"] * 2)
                self.assertEqual(self.init(file)[1].count("already"), 2)
                self.assertEqual((self.folder / CONFIG).read_text(), text)

    def test_a_bad_file_changes_nothing(self):
        good = self.write("good.json", {"mcpServers": {"a": self.server("a")}})
        for bad in self.write("bad.json", "{"), self.write("other.json", {}), "absent.json":
            code, out, err = self.command("init", bad)
            self.assertEqual((code, out, bad in err), (2, "", True))
        self.assertFalse((self.folder / CONFIG).exists())
        self.write(CONFIG, '{"tool": {}}')
        self.assertEqual(self.command("init", good)[0], 2)
        self.assertEqual((self.folder / CONFIG).read_text(), '{"tool": {}}')
