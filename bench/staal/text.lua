-- Writes reports of comma-separated rows, and reads them back.
local CITIES = { "Lagos", "Accra", "Nairobi", "Cape Town", "Dar es Salaam" }

local function report(first)
  local rows = { "id,city,customer,cents" }
  for id = first, first + 99 do
    local city = CITIES[id % 5 + 1]
    rows[#rows + 1] =
      string.format("%d,%s,customer-%d@example.com,%d", id, city, id % 977, id * 31 % 10000)
  end
  return table.concat(rows, "\n")
end

local cents, letters = 0, 0
for n = 0, tonumber(arg[1]) - 1 do
  for row in report(n * 100):gmatch("[^\n]+") do
    local _, city, customer, digits = row:match("^([^,]*),([^,]*),([^,]*),([^,]*)$")
    local amount = tonumber(digits)
    if amount then
      cents = cents + amount
      local label = city:sub(1, 3):upper() .. ":" .. customer:gsub("@", " at ")
      if label:find("7 at", 1, true) then letters = letters + #label end
    end
  end
end
print(string.format("[%d,%d]", cents, letters))
