// The least that a gateway on the official SDK can be: it hands each call to one stdio server.
// Usage: node pass_through.js SERVER
const { Server } = require("@modelcontextprotocol/sdk/server/index.js");
const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");
const { CallToolRequestSchema } = require("@modelcontextprotocol/sdk/types.js");
const connect = require("./connect.js");

async function main(command) {
  const client = await connect(command);
  const server = new Server({ name: "pass-through", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(CallToolRequestSchema, (request) => client.callTool(request.params));
  process.stdin.on("end", () => client.close());
  await server.connect(new StdioServerTransport());
}

main(process.argv[2]);
