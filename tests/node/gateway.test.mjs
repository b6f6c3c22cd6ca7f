// The official SDK's client calls `runlet mcp`, which stands before the three reference servers.
import assert from "node:assert/strict";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "runlet-gateway-")));
const files = join(folder, "files");
const memoryFile = join(folder, "memory.jsonl");
const client = new Client({ name: "gateway-test", version: "1" }, { capabilities: { elicitation: {} } });

function reference(name, ...args) {
  const script = `../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`;
  return {
    command: process.execPath,
    args: [fileURLToPath(new URL(script, import.meta.url)), ...args],
  };
}

async function compose(program, inputs = {}) {
  const result = await client.callTool({ name: "compose", arguments: { program, inputs } });
  assert.equal(result._meta["sluice/run"].status, "done", result.content[0].text);
  return JSON.parse(result.content[0].text);
}

before(async () => {
  mkdirSync(files);
  const config = join(folder, "config.json");
  const mcpServers = {
    fs: reference("filesystem", files),
    memory: { ...reference("memory"), env: { MEMORY_FILE_PATH: memoryFile } },
    everything: reference("everything", "stdio"),
  };
  const tools = {
    "everything.gzip-file-as-resource": { deny: true }, // it downloads
    "fs.create_directory": { approve: true },
  };
  writeFileSync(config, JSON.stringify({ mcpServers, tools, journals: "runs" }));
  await client.connect(
    new StdioClientTransport({
      command: process.env.RUNLET,
      args: ["mcp", "--config", config],
      env: process.env, // the SDK would drop the sanitizers' options
    }),
  );
});

after(async () => {
  await client.close();
  rmSync(folder, { recursive: true });
});

test("the client accepts the gateway's tools", async () => {
  const { tools } = await client.listTools();
  assert.deepEqual(
    tools.map((tool) => tool.name),
    ["compose", "find_tools", "get_run"],
  );
  await client.ping();
});

test("one program joins the data of three servers", async () => {
  const path = join(files, "hours.json");
  const hours = [
    { name: "Ada", office: 30, remote: 8 },
    { name: "Björn", office: 4, remote: 31 },
  ];
  writeFileSync(path, JSON.stringify(hours));
  const program = `
    stored = memory.create_entities({ entities: [
      { name: "Ada", entityType: "person", observations: ["compilers"] },
      { name: "Björn", entityType: "person", observations: ["storage"] },
    ] })
    return for row in json.parse(fs.read_text_file({ path }).content) {
      known = after stored { return memory.open_nodes({ names: [row.name] }) }
      sum = everything.get_sum({ a: row.office, b: row.remote })
      return {
        name: row.name,
        team: known.entities[0].observations[0],
        hours: number.parse(regex.find_all(sum, "[0-9]+")[-1]),
      }
    }`;
  assert.deepEqual(await compose(program, { path }), [
    { name: "Ada", team: "compilers", hours: 38 },
    { name: "Björn", team: "storage", hours: 35 },
  ]);
});

test("a loop that creates 50 entities leaves 50", async () => {
  await compose(`
    return for n in list.range(0, 50) {
      entity = { name: "item " + n, entityType: "item", observations: [] }
      return memory.create_entities({ entities: [entity] })
    }`);
  const stored = readFileSync(memoryFile, "utf8").trim().split("\n").map(JSON.parse);
  assert.equal(stored.filter((entity) => entity.entityType === "item").length, 50);
});

test("a misspelt field is refused from the server's own schema", async () => {
  const program = "return memory.read_graph().entites";
  const result = await client.callTool({ name: "compose", arguments: { program } });
  assert.equal(result.isError, true);
  assert.match(result.content[0].text, /RL2103.*entities/s);
});

test("find_tools gives a signature with its fields' descriptions", async () => {
  const query = "add observations to an entity";
  const result = await client.callTool({ name: "find_tools", arguments: { query } });
  assert.match(result.content[0].text, /^memory\.add_observations\(.*name of the entity/s);
});

test("a read sees the writes that stand before it, and no others", async () => {
  const path = join(files, "order.txt");
  const program = `
    old = fs.read_text_file({ path })
    _ = fs.write_file({ path, content })
    new = fs.read_text_file({ path })
    return [new.content, old.content]`;
  writeFileSync(path, "0");
  for (let n = 1; n <= 20; n++) {
    assert.deepEqual(await compose(program, { path, content: `${n}` }), [`${n}`, `${n - 1}`]);
  }
});

test("a loop of 20 gated writes asks once, and the answer may leave some out", async () => {
  const forms = [];
  client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
    forms.push(params);
    return { action: "accept", content: { call_1: true, call_4: false } };
  });
  const program = `
    return for n in list.range(0, 20) {
      return boundary {
        _ = fs.create_directory({ path: files + "/gated-" + n })
        return "made"
      } catch err { return err.code }
    }`;
  const outcomes = await compose(program, { files });
  assert.equal(forms.length, 1);
  assert.ok(forms[0].message.includes(`20. fs.create_directory({"path":"${files}/gated-19"})`));
  outcomes.forEach((outcome, n) => {
    const expected = n === 3 ? ["RL3101", false] : ["made", true];
    assert.deepEqual([outcome, existsSync(join(files, `gated-${n}`))], expected);
  });
});

test("an image passes from one server to another, and comes back as a block", async () => {
  const path = join(files, "image.txt");
  const program = `
    images = for block in everything.get_tiny_image() {
      skip if block.type != "image"
      return block
    }
    _ = fs.write_file({ path, content: images[0].data })
    return images[0]`;
  const result = await client.callTool({ name: "compose", arguments: { program, inputs: { path } } });
  const image = result.content.find((block) => block.type === "image");
  assert.equal(image.data, readFileSync(path, "utf8"));
});

test("progress keeps a client with a short time-out waiting", async () => {
  const program = "return everything.trigger_long_running_operation({ duration: 3, steps: 1 })";
  const options = { timeout: 2500, resetTimeoutOnProgress: true, onprogress: () => {} };
  const result = await client.callTool({ name: "compose", arguments: { program } }, undefined, options);
  assert.match(result.content[0].text, /completed/);
});

test("JSON inside a string field is pointed out", async () => {
  const program = `return fs.read_text_file({ path: "${files}/hours.json" }).content.name`;
  const result = await client.callTool({ name: "compose", arguments: { program } });
  assert.match(result.content[0].text, /json\.parse/);
});
