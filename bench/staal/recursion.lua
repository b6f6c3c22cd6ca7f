-- Calls and returns, with little else.
local function fibonacci(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end

local function takeuchi(x, y, z)
  if y >= x then return z end
  return takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y))
end

local first, second = 0, 0
for round = 0, tonumber(arg[1]) - 1 do
  first = first + fibonacci(14 + round % 5)
  second = second + takeuchi(11 + round % 3, 8, 3)
end
print(string.format("[%d,%d]", first, second))
