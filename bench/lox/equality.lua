local function count(a, b, c, d, e)
  local equal = 0
  for _ = 1, 10000000 do
    if a == 1 then equal = equal + 1 end
    if a == nil then equal = equal + 1 end
    if a == true then equal = equal + 1 end
    if a == "str" then equal = equal + 1 end
    if a == b then equal = equal + 1 end
    if c == c then equal = equal + 1 end
    a, b, c, d, e = b, c, d, e, a
  end
  return equal
end
print(count(1, nil, true, "str", "stru"))
