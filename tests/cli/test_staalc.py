"""The verbs and options of `staalc`."""

from __future__ import annotations

import json
import re
import signal
from typing import Any

from staalc_support import StaalcCase
from support import PATIENCE_S, Json

GREET = """
fn main(who: Text, sizes: List<Int, 3>, times: Int = 2) -> (Text, Int) {
    return (who, sum(sizes) * times)
}
"""

ORDER = """
type Line { item: Text, price: Money }
enum Plan { Free, Paid { seats: Int } }
type Tree { name: Text, children: List<Tree, 2> }

fn main(lines: List<Line, 2>, plan: Plan, tree: Tree, tags: Set<Text, 2>, counts: Map<Int, Int, 2>,
        note: Optional<Text> = none) -> (List<Line, 2>, Plan, Tree, Map<Int, Int, 2>) {
    return (lines, plan, tree, counts)
}

fn guarded(key: Secret, pay: cap shop.pay(max: 40 USD, each: 5 USD, uses: 3, only: ["a*"])) {
    let line = read_line()
}

fn asks() -> Int {
    return validate propose(Int)
}
"""

LIBRARY = """
capability acme.sms {
    needs post: cap net.http.post(uses: 4)
    needs key: Secret
    needs base: Text

    action send(body: Text) -> Text {
        let reply = post.post("https://sms.example/send", body, [header("X-Key", key)])
        return reply.body
    }
}

fn main(sms: cap acme.sms.send(uses: 1), db: cap db.postgres.query) {
}
"""

TYPES: dict[str, type] = {
    "object": dict,
    "array": list,
    "string": str,
    "integer": int,
    "boolean": bool,
    "null": type(None),
}


def conforms(value: Any, schema: Any, root: Json) -> bool:
    """JSON Schema 2020-12, for the keywords that `staalc schema` uses; any other is a KeyError."""
    if isinstance(schema, bool):
        return schema

    def each(values: Any, part: Any) -> bool:
        return all(conforms(item, part, root) for item in values)

    known, start = schema.get("properties", {}), len(schema.get("prefixItems", []))
    checks = {
        "type": lambda name: type(value) is TYPES[name],
        "$ref": lambda path: each([value], root["$defs"][path.removeprefix("#/$defs/")]),
        "anyOf": lambda parts: any(each([value], part) for part in parts),
        "const": lambda only: value == only,
        "enum": lambda choices: value in choices,
        "minimum": lambda least: value >= least,
        "maximum": lambda most: value <= most,
        "pattern": lambda pattern: re.search(pattern, value),
        "required": lambda names: value.keys() >= set(names),
        "properties": lambda _: all(each([value[k]], known[k]) for k in value.keys() & known),
        "additionalProperties": lambda part: each((value[k] for k in value.keys() - known), part),
        "propertyNames": lambda part: each(value, part),
        "maxProperties": lambda most: len(value) <= most,
        "prefixItems": lambda parts: all(each([item], part) for item, part in zip(value, parts)),
        "items": lambda part: each(value[start:], part),
        "minItems": lambda least: len(value) >= least,
        "maxItems": lambda most: len(value) <= most,
        "uniqueItems": lambda _: len(set(value)) == len(value),
    }
    keywords = schema.keys() - {"$schema", "$defs", "description"}
    return all(checks[key](schema[key]) for key in sorted(keywords, key=lambda key: key != "type"))


class Usage(StaalcCase):
    def test_help_and_version(self) -> None:
        code, out, _ = self.command("--help")
        self.assertEqual(code, 0)
        for word in ("check", "run", "config", "schema", "test", "explain", "--entry", "--log"):
            self.assertIn(f"\n  {word} ", out)
        self.assertNotIn("--heal", out)
        self.assertRegex(self.output("--version"), r"^staalc \d+\.\d+\.\d+\n$")

    def test_mistakes(self) -> None:
        self.write("main.staal", GREET)
        for words, message in {
            "": "no command was given",
            "main.staal": "unknown command main.staal",
            "chek main.staal": "did you mean check?",
            "check": "check needs a FILE",
            "check absent.staal": "absent.staal",
            "check main.staal main.staal": "unexpected argument",
            "check main.staal --log x": "check does not take --log",
            "run main.staal --json": "unknown option --json",
            "run main.staal --entry": "--entry needs NAME",
            "run main.staal --log a --log b": "--log is given twice",
            "run main.staal --config c.json --input a=1": "does not go with --input",
            "run main.staal --engine both": "must be interpreter or native, not both",
            "test main.staal --engine steam": "must be interpreter, native or both, not steam",
            "test main.staal absent": "cannot read absent",
            "run main.staal --entry mian": "no function `mian`; the nearest is `main`",
            "run main.staal --input who": "--input who: write NAME=VALUE",
            "run main.staal --input who=a --input who=b": "--input who: it is given twice",
            "run main.staal --input who=\udcff": "--input who: it is not UTF-8",
            "run main.staal --input sizes=one": "--input sizes: ",
            "run main.staal --input woh=a": "inputs.woh: main has no such parameter; the nearest",
            "run main.staal --input who=a": "inputs.sizes: is required, since main takes sizes: L",
            "run main.staal --input who=a --input sizes=[1,true]": "inputs.sizes[1]: ",
            "explain E999": "`staalc explain` lists them all",
        }.items():
            with self.subTest(words):
                self.assertIn(message, self.refused(*words.split()))

    def test_explain(self) -> None:
        self.assertRegex(self.output("explain", "e007"), r"^E007: .+\n\n.+")
        self.assertIn("\nE101: ", self.output("explain"))


class Running(StaalcCase):
    def test_check(self) -> None:
        self.assertEqual(self.output("check", self.write("a.staal", GREET)), "a.staal: ok\n")
        self.write("b.staal", 'fn main() -> Int {\n    print("hi")\n    return "x"\n}\n')
        for verb in ("check", "run", "config", "schema"):
            code, out, err = self.command(verb, "b.staal")
            self.assertEqual((code, out), (1, ""))
            self.assertRegex(err, r"(?s)^b\.staal:3:\d+: error\[E101\]: .*\n1 error\(s\)\n$")

    def test_inputs_from_options(self) -> None:
        words = ["run", self.write("main.staal", GREET), "--engine", "interpreter"]
        words += ["--input", 'who= "é=1" ', "--input", "sizes=[1, 2]"]
        self.assertEqual(self.output(*words), '[" \\"é=1\\" ",6]\n')
        self.assertEqual(json.loads(self.output(*words, "--input", "times=5"))[1], 15)

    def test_only_a_config_grants(self) -> None:
        message = self.refused("run", self.write("main.staal", ORDER), "--entry", "guarded")
        self.assertIn("guarded takes the capability `pay`, which only a config file", message)

    def test_a_failure_has_its_place(self) -> None:
        self.write("main.staal", 'fn main(n: Int) -> Int {\n    print("a")\n    return 1 / n\n}\n')
        code, out, err = self.command("run", "main.staal", "--input", "n=0")
        self.assertEqual((code, out), (1, "a\n"))
        self.assertRegex(err, r"^staalc: run failed: value: .+\nmain\.staal:3:\d+: note: ")
        self.assertIn("return 1 / n", err)

    def test_the_log_is_replaced_only_by_a_run(self) -> None:
        words = ["run", self.write("main.staal", "fn main(n: Int) {\n}\n"), "--input"]
        log = self.folder / self.write("run.log", "older\n" * 100)
        self.refused(*words, "n=true", "--log", "run.log")
        self.assertEqual(log.read_text(), "older\n" * 100)
        self.assertEqual(self.output(*words, "n=1", "--log", "run.log"), "null\n")
        events = [json.loads(line)["event"] for line in log.read_text().splitlines()]
        self.assertEqual(events, ["run_start", "run_end"])
        self.assertIn("absent/run.log", self.refused(*words, "n=1", "--log", "absent/run.log"))

    def test_an_interrupt_ends_the_run_and_its_log(self) -> None:
        self.write("main.staal", 'fn main() {\n    print("name?")\n    let x = read_line()\n}\n')
        process = self.start("run", "main.staal", "--log", "run.log")
        assert process.stdout and process.stderr
        self.assertEqual(process.stdout.readline(), "name?\n")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(PATIENCE_S), 1)
        self.assertRegex(process.stderr.read(), "^staalc: run failed: cancelled: ")
        last = json.loads((self.folder / "run.log").read_text().splitlines()[-1])
        self.assertEqual((last["event"], last["ok"]), ("run_end", False))


class Describing(StaalcCase):
    def describe(self, verb: str, program: str, *words: str) -> Json:
        text = self.output(verb, self.write("main.staal", program), *words)
        self.assertEqual(text, json.dumps(json.loads(text), indent=2) + "\n")
        described: Json = json.loads(text)
        return described

    def test_a_skeleton_runs_as_it_is(self) -> None:
        skeleton = self.describe("config", ORDER)
        lines = [{"item": "", "price": {"amount": "0.00", "currency": "USD"}}]
        self.assertEqual(list(skeleton), ["entry", "inputs"])
        self.assertEqual(list(skeleton["inputs"]), ["lines", "plan", "tree", "tags", "counts"])
        self.assertEqual(self.run_with(ORDER, **skeleton)[:2], [lines, {"kind": "Free"}])

    def test_a_skeleton_has_grants_secrets_and_a_model(self) -> None:
        skeleton = self.describe("config", ORDER, "--entry", "guarded")
        grant = {"cap": "shop.pay", "uses": 3, "only": ["a*"]}
        grant["max"], grant["each"] = ({"amount": a, "currency": "USD"} for a in ("40.00", "5.00"))
        rest = {"secrets": {"key": {"env": "KEY"}}, "adapters": {"simulated": {}}}
        self.assertEqual(
            skeleton, {"entry": "guarded", "inputs": {}, "grants": {"pay": grant}} | rest
        )
        self.environment["KEY"] = "made-up-token-1"
        self.assertIsNone(self.run_with(ORDER, **skeleton))
        model = self.describe("config", ORDER, "--entry", "asks")["model"]
        self.assertEqual(model["api_key"], {"env": "ANTHROPIC_API_KEY"})

    def test_a_skeleton_has_what_a_library_needs(self) -> None:
        self.write("acme.staal", LIBRARY.partition("fn main")[0])
        importer = "import acme\n\nfn main" + LIBRARY.partition("fn main")[2]
        post = {"cap": "net.http.post", "uses": 4}
        needs = {"post": post, "key": {"env": "ACME_SMS_KEY"}, "base": ""}
        for program in (LIBRARY, importer):
            skeleton = self.describe("config", program)
            self.assertEqual(skeleton["grants"]["sms"]["needs"], needs)
            self.assertEqual(list(skeleton["grants"]["db"]["databases"]), ["database"])
            self.assertNotIn("adapters", skeleton)

    def test_a_schema_keeps_the_operators_parameters_apart(self) -> None:
        schema = self.describe("schema", ORDER, "--entry", "guarded")
        self.assertEqual(schema.pop("input")["properties"], {})
        self.assertEqual(schema.pop("output")["type"], "null")
        grants = [{"name": "pay", "cap": "shop.pay"}]
        self.assertEqual(
            schema,
            {"entry": "guarded", "grants": grants, "secrets": ["key"], "reads_console": True},
        )

    def test_a_schema_agrees_with_the_run(self) -> None:
        schema = self.describe("schema", ORDER)
        self.assertFalse(schema["reads_console"])
        line = {"item": "tea", "price": {"amount": "8.5", "currency": "EUR"}}
        good = {
            "lines": [line, line | {"price": {"amount": "900", "currency": "JPY"}}],
            "plan": {"kind": "Paid", "seats": 3},
            "tree": {"name": "a", "children": [{"name": "b", "children": []}]},
            "tags": ["y", "x"],
            "counts": {"-4": 1},
        }
        for inputs in (good, good | {"note": None}, good | {"note": "hi"}):
            self.assertTrue(conforms(inputs, schema["input"], schema["input"]))
            result = self.run_with(ORDER, inputs=inputs)
            self.assertTrue(conforms(result, schema["output"], schema["output"]))
            self.assertFalse(conforms(result[1:], schema["output"], schema["output"]))
        bad: list[Json] = [
            {"lines": [line] * 3},
            {"lines": [line | {"price": {"amount": "8.5", "currency": "JPY"}}]},
            {"plan": {"kind": "Free", "seats": 3}},
            {"plan": {"kind": "Paid", "seats": 2**63}},
            {"tree": {"name": "a", "children": [{"name": "b"}]}},
            {"tags": ["x", "x"]},
            {"counts": {"04": 1}},
            {"note": 1},
            {"spare": 1},
        ]
        for change in bad:
            with self.subTest(change):
                self.assertFalse(conforms(good | change, schema["input"], schema["input"]))
                self.assertIn(f"inputs.{min(change)}", self.mistake(ORDER, inputs=good | change))


class Testing(StaalcCase):
    PASSING = "fn test_ok() {\n}\n"

    def test_folders_are_walked_in_order(self) -> None:
        for name in ("t/b_test", "t/a/z_test", "t/c_test"):
            self.write(f"{name}.staal", self.PASSING)
        for name in ("t/helper", "t/.git/a_test", "t/target/a_test", "t/node_modules/a_test"):
            self.write(f"{name}.staal", "not a program")
        (self.folder / "t/loop").symlink_to(".")
        lines = [f"ok   t/{name}_test.staal::test_ok\n" for name in ("a/z", "b", "c")]
        for folder in ("t", "t/"):
            self.assertEqual(self.output("test", folder), "".join(lines) + "3 passed, 0 failed\n")

    def test_verdicts(self) -> None:
        self.write("test_lib.staal", 'pub fn test_imported() {\n    fail("no")\n}\n')
        program = """import test_lib
fn test_red() { fail("on purpose") }
fn test_green(bell: cap door.ring(uses: 1)) { print("hi") bell.ring("a") }
fn test_greedy(bell: cap door.ring(only: ["a"])) { bell.ring("b") }
fn test_model() { let n = validate propose(Int) }
fn test_result() -> Int { return 1 }
fn test_data(n: Int) { }
fn test_disk(disk: cap fs.read) { }
fn test_generic<T>(x: T) { }
"""
        code, out, err = self.command("test", self.write("a.staal", program))
        self.assertEqual(code, 1)
        self.assertRegex(err, r"(?s)^a\.staal:2:\d+: note: .*\nhi\n")
        self.assertIn("FAIL a.staal::test_red: action: on purpose\nok   a.staal::test_green\n", out)
        self.assertTrue(out.endswith("\n1 passed, 7 failed\n"), out)
        kinds = dict(re.findall(r"FAIL a.staal::test_(\w+): (\w+):", out))
        wanted = {"red": "action", "greedy": "capability", "model": "provider"}
        self.assertEqual(
            kinds, wanted | dict.fromkeys(("result", "data", "disk", "generic"), "config")
        )

    def test_each_test_has_the_whole_script(self) -> None:
        body = '{ if validate propose(Int) != 7 { fail("wrong") } }'
        self.write("a.staal", f"fn test_one() {body}\nfn test_two() {body}\n")
        script = self.config(model={"provider": "script", "responses": [{"output": 7}]})
        self.assertIn("2 passed, 0 failed", self.output("test", "a.staal", *script))
        message = self.refused("test", "a.staal", *self.config(entry="main"))
        self.assertIn("config.json: entry: unknown key", message)

    def test_what_holds_no_tests_fails_and_hides_no_others(self) -> None:
        self.write("ok.staal", self.PASSING)
        self.write("empty/notes.txt", "")
        for path, message in {
            "empty": "staalc: empty has no file named *_test.staal",
            self.write("bare.staal", "fn f() {\n}\n"): "staalc: bare.staal has no function named",
            self.write("wrong.staal", "fn test_f() {\n    g()\n}\n"): "wrong.staal:2:5: error[",
        }.items():
            code, out, err = self.command("test", path, "ok.staal")
            self.assertEqual((code, out), (1, "ok   ok.staal::test_ok\n1 passed, 0 failed\n"))
            self.assertIn(message, err)
