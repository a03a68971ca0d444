-- Adds a page of an export. It needs no lease, and no limit but the engine's own applies.
-- ARGV[4] and ARGV[5] are its declarations and its puts as JSON, and ARGV[6] their payloads, end to end.
if lift_memory_limit() then
  return engine_full()
end
for _, declaration in ipairs(cjson.decode(ARGV[4])) do
  save_declaration(declaration, 0)
end
local at = 0
for _, each in ipairs(cjson.decode(ARGV[5])) do
  local queue, size, expires_at, not_before, attempts = unpack(each)
  put(queue, string.sub(ARGV[6], at + 1, at + size), expires_at, not_before, attempts)
  at = at + size
end
save_totals()
