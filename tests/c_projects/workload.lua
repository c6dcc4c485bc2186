-- Exercises Lua's compiler, machine, collector and libraries. Nothing printed depends on an address.
local function digest(text)
  local hash = 0xcbf29ce484222325
  for i = 1, #text do hash = (hash ~ text:byte(i)) * 0x100000001b3 end
  return ("%d:%016x"):format(#text, hash)
end
math.randomseed(42)

-- Every operator on every pair of awkward values, run and also folded by the compiler.
local values = {"0", "1", "-1", "7", "-7", "63", "64", "0.0", "-0.0", "0.5", "-2.5", "1e308", "5e-324",
  "2^53", "(0/0)", "(1/0)", "0x7fffffffffffffff", "0x8000000000000000", "'10'", "'x'", "nil"}
for operator in ("+ - * / // % ^ & | ~ << >> < <= == .. and or"):gmatch("%S+") do
  local results = {}
  for _, a in ipairs(values) do
    for _, b in ipairs(values) do
      for _, form in ipairs {"return (%s) OP (%s)", "local a, b = %s, %s return a OP b"} do
        local source = form:format(a, b):gsub("OP", {OP = operator})
        local _, result = pcall(assert(load(source, "=case")))
        results[#results + 1] = tostring(result):gsub("%-nan", "nan")
      end
    end
  end
  print(operator, digest(table.concat(results, " ")))
end

for _, name in ipairs {"sin", "tan", "exp", "log", "sqrt", "floor", "ceil", "modf", "tointeger"} do
  print(name, math[name](2.75), math[name](1e15))
end
print(("%5d|%-8s|%+.3f|%e|%g|%a|%q|%#x"):format(42, "ab", math.pi, 1e-7, 1e20, 0.1, "a\n\0", 255))
print(string.unpack("<i3 >I8 d f z s2", string.pack("<i3 >I8 d f z s2", -5, 1 << 60, 0.1, 0.1, "z", "s")))
print(utf8.char(72, 228, 8364, 128512), utf8.len("añ€😀"), utf8.offset("añ€😀", 4), tonumber("z1", 36))
print(os.date("!%Y-%m-%d %H:%M:%S", 1e9), tonumber("0x1.8p3"), math.ult(1, -1))

-- Strings and sorting.
local words = {}
for i = 1, 30000 do
  local letters = {}
  for j = 1, math.random(2, 9) do letters[j] = math.random(97, 107) end
  words[i] = string.char(table.unpack(letters))
end
local text = table.concat(words, " ")
print(digest(text:gsub("%f[%w](%w)(%w*)", function(a, b) return b:reverse() .. a:upper() end)))
print(select(2, text:gsub("%bak", "")), text:find("(a.-b)%s+(c+)%f[%s]"))
table.sort(words, function(a, b) return #a ~= #b and #a < #b or #a == #b and a < b end)
print(digest(table.concat(words)))

-- Tables that grow and shrink, under both collectors.
local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end
local function size(node) return 1 + (node[1] and size(node[1]) + size(node[2]) or 0) end
for _, mode in ipairs {"incremental", "generational"} do
  collectgarbage(mode)
  local total, finalised, map = 0, 0, {}
  local weak = setmetatable({}, {__mode = "k"})
  for round = 1, 40 do
    total = total + size(tree(11))
    weak[setmetatable({}, {__gc = function() finalised = finalised + 1 end})] = round
    for _ = 1, 2000 do map[math.random(5000) / 2] = math.random(3) > 1 and round or nil end
  end
  for key, value in pairs(map) do total = total + key * value end
  collectgarbage()
  collectgarbage()
  print(mode, total, finalised, next(weak))
end

-- Coroutines and errors, which are longjmp underneath.
local function permutations(items, n)
  if n == 0 then coroutine.yield(items) end
  for i = 1, n do
    items[n], items[i] = items[i], items[n]
    permutations(items, n - 1)
    items[n], items[i] = items[i], items[n]
  end
end
local weight = 0
for items in coroutine.wrap(function() permutations({1, 2, 3, 4, 5, 6, 7, 8}, 8) end) do
  weight = (weight * 31 + items[1] * items[8]) % 1000003
end
local through_c = coroutine.wrap(function(...) return pcall(yield_from_c, ...) end)
print(weight, through_c(1, 2), through_c(2.5))
print(checked_sum(1, "2", 3.5), pcall(checked_sum, 1, {}))
local function endless() return 1 + endless() end
local function endless_in_c() return string.gsub("a", ".", endless_in_c) end
print(select(2, pcall(endless)):match("stack overflow"), (pcall(endless_in_c)))
print(load("for i = 1 do end", "=bad"))
print(xpcall(function()
  local _ <close> = setmetatable({}, {__close = function(_, why) print("closed", why) end})
  error({code = 7})
end, function(why) return why.code end))

-- Floating point, through metamethods and a dumped function.
local Complex = {}
local function complex(re, im) return setmetatable({re = re, im = im}, Complex) end
Complex.__add = function(a, b) return complex(a.re + b.re, a.im + b.im) end
Complex.__mul = function(a, b) return complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re) end
for y = -1, 1, 0.125 do
  for x = -2, 0.5, 0.04 do
    local z, c, steps = complex(0, 0), complex(x, y), 0
    repeat z, steps = z * z + c, steps + 1 until steps == 90 or z.re ^ 2 + z.im ^ 2 > 4
    io.write(string.char(32 + steps))
  end
  io.write("\n")
end
local dumped = string.dump(function(limit)
  local sum = 0
  for n = 1, limit do
    if n % 3 == 0 then goto skip end
    sum = sum + (-1) ^ n / n
    ::skip::
  end
  return sum
end, true)
print(digest(dumped), ("%.17g"):format(load(dumped, "", "b")(300000)))

local file = io.tmpfile()
file:write(12, " ", 0.25, " 0x1p4\n", text)
file:seek("set")
print(file:read("n", "n", "n", "L", 20))
print("done")
