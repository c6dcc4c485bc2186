local function spell(piece, times)
  local text = ""
  for _ = 1, times do text = text .. piece end
  return text
end
local matches = 0
for _ = 1, 200000 do
  if spell("ab", 24) == spell("abab", 12) then matches = matches + 1 end
end
print(matches)
