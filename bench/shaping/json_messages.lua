-- Encode a message for each order, then parse them all back and summarise.
local cjson = require "cjson"
local file = assert(io.open(arg[1], "rb"))
local inputs = cjson.decode(file:read("*a")).inputs
file:close()

local messages = {}
for i, o in ipairs(inputs.orders) do
  messages[i] = cjson.encode({ kind = o.status, order = { id = o.id, units = o.quantity }, to = o.contact })
end
local completed = {}
for _, message in ipairs(messages) do
  local event = cjson.decode(message)
  if event.kind == "completed" then
    completed[#completed + 1] = { name = event.to.name, units = event.order.units }
  end
end
local units = 0
for _, c in ipairs(completed) do units = units + c.units end
print(cjson.encode({ completed = #completed, last_name = completed[#completed].name, units = units }))
