// The official client, connected to a stdio server.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

module.exports = async function connect(command) {
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command }));
  await client.listTools(); // so that it validates each result, as Runlet does
  return client;
};
