// The other side of every network workload. It prints its ports, and ends with its input.
const fs = require("fs");
const http = require("http");
const https = require("https");
const net = require("net");
const tls = require("tls");
const timePool = require("../calls/pool.js");

const [cert, key] = process.argv.slice(2).map((path) => fs.readFileSync(path));
const ANSWERS = {
  "/page": "x".repeat(1000),
  "/v1/messages/count_tokens": JSON.stringify({ input_tokens: 90 }),
  "/v1/messages": JSON.stringify({
    content: [{ type: "text", text: '{"value": "wren"}' }],
    stop_reason: "end_turn",
    usage: { input_tokens: 90, output_tokens: 6 },
  }),
};

// One client of a program that listens. It tries again until the program has started.
function callIn(port, done) {
  const socket = net.connect(port, "127.0.0.1", () => socket.write("ping\n"));
  socket.on("error", () => setTimeout(callIn, 1, port, done));
  socket.on("end", () => done(0)).resume();
}

function answer(request, response) {
  const [path, order] = request.url.split("?");
  if (path === "/call-in") {
    const [port, count, width] = order.split(",").map(Number);
    timePool(count, width, () => new Promise((done) => callIn(port, done)));
  }
  request.on("end", () => response.end(ANSWERS[path])).resume();
}

function pong(socket) {
  socket.on("error", () => {}).once("data", () => socket.write("pong\n"));
}

const servers = {
  http: http.createServer(answer),
  https: https.createServer({ cert, key }, answer),
  tcp: net.createServer(pong),
  tls: tls.createServer({ cert, key }, pong),
};
const listening = Object.entries(servers).map(
  ([name, server]) =>
    new Promise((done) => server.listen(0, "127.0.0.1", () => done([name, server.address().port]))),
);
Promise.all(listening).then((ports) => console.log(JSON.stringify(Object.fromEntries(ports))));
process.stdin.on("end", () => process.exit()).resume();
