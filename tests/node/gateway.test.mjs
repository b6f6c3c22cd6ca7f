// The official SDK's client calls `runlet mcp`, which stands before the three reference servers.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "runlet-gateway-")));
const files = join(folder, "files");
const memoryFile = join(folder, "memory.jsonl");
const client = new Client({ name: "gateway-test", version: "1" });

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
  // That tool downloads.
  const tools = { "everything.gzip-file-as-resource": { deny: true } };
  writeFileSync(config, JSON.stringify({ mcpServers, tools }));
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
    ["compose", "find_tools"],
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
