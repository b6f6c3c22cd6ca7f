-- Builds expression trees, and evaluates each at many points.
local VARIABLE = { kind = "variable" }

local function grow(depth, seed)
  local next = seed * 48271 % 2147483647
  if depth == 0 then
    if next % 2 == 0 then return VARIABLE end
    return { kind = "number", value = next % 100 }
  end
  local left = grow(depth - 1, next)
  if next % 5 == 0 then return { kind = "double", operand = left } end
  local right = grow(depth - 1, next + 1)
  return { kind = next % 5 < 3 and "add" or "multiply", left = left, right = right }
end

local function evaluate(expr, x)
  local kind = expr.kind
  if kind == "variable" then
    return x
  elseif kind == "number" then
    return expr.value
  elseif kind == "add" then
    return evaluate(expr.left, x) + evaluate(expr.right, x)
  elseif kind == "multiply" then
    return evaluate(expr.left, x) * evaluate(expr.right, x) % 10007
  end
  return 2 * evaluate(expr.operand, x)
end

local total = 0
for n = 1, tonumber(arg[1]) do
  local tree = grow(9, n)
  for x = 0, 19 do total = total + evaluate(tree, x) end
end
print(string.format("%d", total))
