local ROUNDS = 100
local COUNT = 1100

local values, state, total = {}, 1, 0
for _ = 1, ROUNDS do
  for i = 1, COUNT do
    state = state * 16807 % 2147483647
    values[i] = state
  end
  for last = COUNT - 1, 1, -1 do
    for i = 1, last do
      local left, right = values[i], values[i + 1]
      if left > right then values[i], values[i + 1] = right, left end
    end
  end
  total = total + values[551]
end
print(total)
