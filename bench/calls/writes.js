// Writes to one stdio server, each as a step of one DBOS workflow, or of a workflow of its own.
// Usage: node writes.js SERVER WRITES IN_FLIGHT FILE_WITH_DATABASE_URL [workflows]
const { readFileSync } = require("node:fs");
const { DBOS } = require("@dbos-inc/dbos-sdk");
const connect = require("./connect.js");
const timePool = require("./pool.js");

async function main(command, writes, inFlight, urlFile, workflows) {
  const client = await connect(command);
  async function charge(n) {
    const reply = await client.callTool({ name: "charge", arguments: { n } });
    return reply.structuredContent.n;
  }
  // The pool starts the steps in the order of n, as a replay needs.
  const step = (n) => DBOS.runStep(() => charge(n), { name: "charge" });
  const each = workflows ? DBOS.registerWorkflow(step, { name: "write" }) : step;
  const all = () => timePool(Number(writes), Number(inFlight), each);
  const workflow = workflows ? all : DBOS.registerWorkflow(all, { name: "writes" });
  DBOS.setConfig({
    name: "bench",
    systemDatabaseUrl: readFileSync(urlFile, "utf8"),
    enableOTLP: false,
    runAdminServer: false,
    logLevel: "error",
  });
  await DBOS.launch();
  await workflow();
  await DBOS.shutdown();
  await client.close();
}

main(...process.argv.slice(2));
