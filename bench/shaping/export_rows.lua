-- Reshape most of the orders and print them all: the result is megabytes of JSON.
local cjson = require "cjson"
local file = assert(io.open(arg[1], "rb"))
local inputs = cjson.decode(file:read("*a")).inputs
file:close()

local rows = {}
for _, o in ipairs(inputs.orders) do
  if o.status ~= "cancelled" then
    rows[#rows + 1] = {
      buyer = { id = o.customer_id, name = o.contact.name },
      day = o.created_at:sub(1, 10),
      id = o.id,
      paid = o.status == "completed",
      total = o.unit_cents * o.quantity / 100,
    }
  end
end
print(cjson.encode(rows))
