local Tree = {}
Tree.__index = Tree
function Tree:size()
  if self.left == nil then return 1 end
  return 1 + self.left:size() + self.right:size()
end
local function grow(depth)
  if depth == 0 then return setmetatable({}, Tree) end
  return setmetatable({left = grow(depth - 1), right = grow(depth - 1)}, Tree)
end
local kept = grow(16)
local total = 0
for _ = 1, 200 do total = total + grow(12):size() end
print(total + kept:size())
