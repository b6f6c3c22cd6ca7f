// Many calls in flight from the official client to one stdio server.
// Usage: node pipeline.js SERVER CALLS IN_FLIGHT
const connect = require("./connect.js");
const timePool = require("./pool.js");

async function main(command, calls, inFlight) {
  const client = await connect(command);
  await timePool(Number(calls), Number(inFlight), async (n) => {
    const reply = await client.callTool({ name: "double", arguments: { n } });
    return reply.structuredContent.n;
  });
  await client.close();
}

main(...process.argv.slice(2));
