-- A list, a map and a text that grow as the fields of a record passed through a function.
-- The record changes in place, and the text is kept in pieces until the end.
local function post(ledger, id, amount)
  local count = #ledger.amounts
  ledger.amounts[count + 1] = amount
  ledger.positions[id] = count
  ledger.trail[count + 1] = amount .. ";"
end

local ledger, seed = { amounts = {}, positions = {}, trail = {} }, 1
for _ = 1, tonumber(arg[1]) do
  seed = seed * 48271 % 2147483647
  post(ledger, seed, seed % 1000)
end
local total, ids = 0, 0
for _, amount in ipairs(ledger.amounts) do total = total + amount end
for _ in pairs(ledger.positions) do ids = ids + 1 end
print(string.format("[%d,%d,%d]", total, ids, #table.concat(ledger.trail)))
