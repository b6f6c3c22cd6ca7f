// Many calls in flight from the official client to one stdio server.
// Usage: node pipeline.js SERVER CALLS IN_FLIGHT
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const timePool = require("./pool.js");

async function main(command, calls, inFlight) {
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command }));
  await client.listTools(); // so that it validates each result, as Runlet does
  await timePool(Number(calls), Number(inFlight), async (n) => {
    const reply = await client.callTool({ name: "double", arguments: { n } });
    return reply.structuredContent.n;
  });
  await client.close();
}

main(...process.argv.slice(2));
