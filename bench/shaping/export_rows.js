// Reshape most of the orders and print them all: the result is megabytes of JSON.
const { inputs } = JSON.parse(require("fs").readFileSync(process.argv[2], "utf8"));

const rows = inputs.orders
  .filter((o) => o.status !== "cancelled")
  .map((o) => ({
    buyer: { id: o.customer_id, name: o.contact.name },
    day: o.created_at.slice(0, 10),
    id: o.id,
    paid: o.status === "completed",
    total: (o.unit_cents * o.quantity) / 100,
  }));
console.log(JSON.stringify(rows));
