// The network workloads in Node. Usage: peer.js WORKLOAD COUNT WIDTH PLACE ROOT_CERTIFICATE
const fs = require("fs");
const net = require("net");
const tls = require("tls");
const timePool = require("../calls/pool.js");

const [workload, count, width, place, rootPath] = process.argv.slice(2);
const ca = fs.readFileSync(rootPath);
const [host, port] = place.split(":");

function client() {
  const protocol = require(place.startsWith("https") ? "https" : "http");
  const agent = new protocol.Agent({ keepAlive: true, ca });
  return (method, url, body) =>
    new Promise((resolve, reject) => {
      const take = (response) => {
        let text = "";
        response.setEncoding("utf8").on("data", (part) => (text += part));
        response.on("end", () => resolve(text));
      };
      protocol.request(url, { method, agent }, take).on("error", reject).end(body);
    });
}

function requesting(method, body) {
  const request = client();
  return async () => (await request(method, place, body)).length;
}

function exchange(socket) {
  return new Promise((resolve, reject) => {
    socket.on("error", reject).write("ping\n");
    socket.once("data", (reply) => resolve(socket.destroy() && reply.length));
  });
}

function serving() {
  const guests = [];
  const hosts = [];
  const pair = () => {
    if (guests.length && hosts.length) guests.shift()(hosts.shift());
  };
  const greet = (socket) => (asked) => {
    guests.push((done) => socket.end("pong\n", () => done(asked.length)));
    pair();
  };
  net.createServer((socket) => socket.once("data", greet(socket))).listen(port, host);
  return () => new Promise((done) => hosts.push(done) && pair());
}

function proposing() {
  const request = client();
  const ask = async (path, body) =>
    JSON.parse(await request("POST", place + path, JSON.stringify(body)));
  const schema = { type: "object", properties: { value: { type: "string" } }, required: ["value"] };
  return async (n) => {
    const messages = [{ role: "user", content: JSON.stringify([n]) }];
    const output_config = { format: { type: "json_schema", schema } };
    const asked = { model: "stand-in", system: "Name a bird.", messages, output_config };
    const { input_tokens } = await ask("/v1/messages/count_tokens", asked);
    const reply = await ask("/v1/messages", { ...asked, max_tokens: 500 - input_tokens });
    return JSON.parse(reply.content[0].text).value.length;
  };
}

function database(work) {
  const { Pool } = require("pg");
  const connectionString = fs.readFileSync(place, "utf8");
  const pool = new Pool({ connectionString, ssl: { ca, host: "127.0.0.1" }, max: Number(width) });
  return (n) => work(pool, [String(n)]);
}

async function select(pool, params) {
  const { rows } = await pool.query("SELECT id, name FROM items WHERE id = $1", params);
  return JSON.stringify(rows).length;
}

async function insert(client, params) {
  return (await client.query("INSERT INTO sales VALUES ($1)", params)).rowCount;
}

// Only with a COMMIT of its own is a broken connection known to have changed nothing.
async function insertAndCommit(pool, params) {
  const client = await pool.connect();
  await client.query("BEGIN");
  const count = await insert(client, params);
  await client.query("COMMIT");
  client.release();
  return count;
}

const WORKLOADS = {
  http_get: () => requesting("GET"),
  http_post: () => requesting("POST", "ping"),
  https_get: () => requesting("GET"),
  tcp_exchange: () => () => exchange(net.connect(port, host)),
  tls_exchange: () => {
    const secureContext = tls.createSecureContext({ ca });
    return () => exchange(tls.connect({ host, port, secureContext }));
  },
  tcp_serve: serving,
  model: proposing,
  postgres_query: () => database(select),
  postgres_execute: () => database(insertAndCommit),
  postgres_autocommit: () => database(insert),
};

timePool(Number(count), Number(width), WORKLOADS[workload]()).then(() => process.exit());
