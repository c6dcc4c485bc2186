local Counter = {}
Counter.__index = Counter
function Counter:step() return 1 end
function Counter:advance() self.count = self.count + self:step(); return self end
local Double = setmetatable({}, Counter)
Double.__index = Double
function Double:step() return Counter.step(self) + 1 end
local a = setmetatable({count = 0}, Counter)
local b = setmetatable({count = 0}, Double)
for _ = 1, 3000000 do
  a:advance():advance()
  b:advance()
end
print(a.count + b.count)
