-- The longest Collatz chain, and the primes by trial division.
local function chain_length(n)
  local steps = 0
  while n ~= 1 do
    if n % 2 == 0 then n = (n // 2) else n = 3 * n + 1 end
    steps = steps + 1
  end
  return steps
end

local function is_prime(n)
  local divisor = 2
  while divisor * divisor <= n do
    if n % divisor == 0 then return false end
    divisor = divisor + 1
  end
  return true
end

local longest, primes = 0, 0
for n = 2, tonumber(arg[1]) do
  local length = chain_length(n)
  if length > longest then longest = length end
  if is_prime(n) then primes = primes + 1 end
end
print(string.format("[%d,%d]", longest, primes))
