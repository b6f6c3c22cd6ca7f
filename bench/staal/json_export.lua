-- Writes many small records as JSON.
local encode = require("cjson").encode

local bytes = 0
for id = 0, tonumber(arg[1]) - 1 do
  local order = {
    id = id,
    customer = "customer-" .. id % 977 .. "@example.com",
    paid = id % 3 == 0,
    status = 'ready to "ship"',
    lines = { { sku = "A-17", quantity = id % 12 }, { sku = "B-4", quantity = 1 } },
  }
  bytes = bytes + #encode(order)
end
print(string.format("%d", bytes))
