-- Balls that bounce in a box, each a record of two vectors. A ball changes in place.
local function plus(a, b)
  return { x = a.x + b.x, y = a.y + b.y }
end

local function advance(ball)
  local velocity = ball.velocity
  local position = plus(ball.position, velocity)
  ball.position = position
  if position.x < 0 or position.x > 1000 then
    velocity.x = -velocity.x
    ball.bounces = ball.bounces + 1
  end
  if position.y < 0 or position.y > 1000 then
    velocity.y = -velocity.y
    ball.bounces = ball.bounces + 1
  end
end

local bounces, distance = 0, 0
for n = 0, tonumber(arg[1]) - 1 do
  local ball = {
    position = { x = n * 37 % 1000, y = n * 91 % 1000 },
    velocity = { x = 1 + n % 23, y = 1 + n % 41 },
    bounces = 0,
  }
  for _ = 1, 500 do advance(ball) end
  bounces = bounces + ball.bounces
  distance = distance + ball.position.x + ball.position.y
end
print(string.format("[%d,%d]", bounces, distance))
