// Encode a message for each order, then parse them all back and summarise.
const { inputs } = JSON.parse(require("fs").readFileSync(process.argv[2], "utf8"));

const messages = inputs.orders.map((o) =>
  JSON.stringify({ kind: o.status, order: { id: o.id, units: o.quantity }, to: o.contact }));
const completed = [];
for (const message of messages) {
  const event = JSON.parse(message);
  if (event.kind === "completed") completed.push({ name: event.to.name, units: event.order.units });
}
console.log(JSON.stringify({
  completed: completed.length,
  last_name: completed.at(-1).name,
  units: completed.reduce((sum, c) => sum + c.units, 0),
}));
