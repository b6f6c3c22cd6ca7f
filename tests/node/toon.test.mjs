// Checks `runlet run --format toon` against the notation's own fixtures and its reference encoder.
// Runlet sorts keys and has only the default options, so not every fixture's text can be matched.
// Each is therefore checked through the reference encoder, and directly wherever that is possible.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { encode } from "@toon-format/toon";

const FIXTURES = new URL(
  "../../node_modules/@toon-format/spec/tests/fixtures/encode/",
  import.meta.url,
);

const folder = mkdtempSync(join(tmpdir(), "runlet-toon-"));
const program = join(folder, "echo.rnlt");
const config = join(folder, "config.json");
writeFileSync(program, "return x\n");
writeFileSync(config, "{}");
after(() => rmSync(folder, { recursive: true }));

function assertPrints(value, expected) {
  const input = `x=${JSON.stringify(value)}`;
  const command = ["run", program, "--config", config, "--format", "toon", "--input", input];
  assert.equal(execFileSync(process.env.RUNLET, command, { encoding: "utf8" }), `${expected}\n`);
}

function withSortedKeys(value) {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (value === null || typeof value !== "object") return value;
  const keys = Object.keys(value).sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  const sorted = Object.fromEntries(keys.map((key) => [key, withSortedKeys(value[key])]));
  assert.deepEqual(Object.keys(sorted), keys, "JavaScript has moved a key that is an index");
  return sorted;
}

const fixtures = readdirSync(FIXTURES).flatMap(
  (name) => JSON.parse(readFileSync(new URL(name, FIXTURES), "utf8")).tests,
);

function appliesDirectly({ input, options: { delimiter = ",", indentSize = 2 } = {} }) {
  const isSorted = JSON.stringify(input) === JSON.stringify(withSortedKeys(input));
  return isSorted && delimiter === "," && indentSize === 2;
}

test("every fixture is accounted for", () => {
  assert.equal(fixtures.length, 160);
  assert.equal(fixtures.filter(appliesDirectly).length, 115);
});

for (const fixture of fixtures) {
  const { name, input, options, expected } = fixture;
  const direct = appliesDirectly(fixture);
  test(`${name} (${direct ? "the fixture's text" : "as the reference, with keys sorted"})`, () => {
    assert.equal(encode(input, options), expected);
    assertPrints(input, direct ? expected : encode(withSortedKeys(input)));
  });
}

const KEYS = ["a", "b", "id", "_x.y", "", "007", "a b", "a-b", "é", "\uffff", "😀", 'q"\n', "true"];
const PIECES = [..." \t\n\r\b\f\0\x7f,:|\"\\[]{}#-+.eEaé😀\u00a0\ufeff", "0", "12", "true", "null"];
const NUMBERS = [0, -1, 0.5, 1e-6, 1e-7, 1 / 3, 2 ** 53, 1e20, 1e21, -1.5e300];

class Generator {
  constructor(seed) {
    this.state = seed;
  }

  below(bound) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * bound);
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  list(most, make) {
    return Array.from({ length: this.below(most + 1) }, make);
  }

  object(most, make) {
    return Object.fromEntries(this.list(most, () => [this.pick(KEYS), make()]));
  }

  primitive() {
    if (this.below(2)) return this.list(4, () => this.pick(PIECES)).join("");
    return this.pick([null, true, false, this.below(1e6) / 100, ...NUMBERS]);
  }

  // Gives a function that makes rows of one table, and now and then a row that spoils it.
  rowMaker(depth) {
    const column = () =>
      depth > 0 && this.below(4) === 0 ? this.rowMaker(depth - 1) : () => this.primitive();
    const columns = Object.entries(this.object(4, column));
    return () =>
      this.below(15) === 0
        ? this.value(1)
        : Object.fromEntries(columns.map(([key, make]) => [key, make()]));
  }

  value(depth) {
    const kind = depth > 0 ? this.below(5) : 4;
    if (kind === 4) return this.primitive();
    const make = kind < 2 ? () => this.value(depth - 1) : this.rowMaker(2);
    return kind % 2 ? this.list(4, make) : this.object(4, make);
  }
}

function assertMatchesReference(value) {
  assertPrints(value, encode(withSortedKeys(value)));
}

test("random values at the root match the reference", () => {
  const generator = new Generator(1);
  for (let i = 0; i < 40; i++) assertMatchesReference(generator.value(3));
});

test("random values as items and as fields match the reference", () => {
  const generator = new Generator(2);
  for (let i = 0; i < 10; i++) {
    const values = Array.from({ length: 200 }, () => generator.value(4));
    assertMatchesReference(values);
    // So many keys make a dictionary.
    assertMatchesReference(Object.fromEntries(values.map((value, at) => [`k${at}`, value])));
  }
});
