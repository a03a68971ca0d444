-- ARGV[4] is "add", with each chunk's outline and the chunk; or "prune", with a time, a size and a count.
if ARGV[4] == "add" then
  for at = 5, #ARGV, 2 do
    append_chunk(cjson.decode(ARGV[at]), ARGV[at + 1])
  end
  return
end

local removed_before, most_bytes, allowance = tonumber(ARGV[5]), tonumber(ARGV[6]), tonumber(ARGV[7])
while allowance > 0 do
  local id, removed_at = unpack(redis.call("ZRANGE", histories, 0, 0, "WITHSCORES"))
  local fits = tonumber(redis.call("GET", history_bytes) or 0) <= most_bytes
  if not id or (fits and tonumber(removed_at) >= removed_before) then
    return
  end
  redis.call("ZREM", histories, id) -- first, since a full engine allows nothing else before a deletion
  allowance = allowance - 1 - forget_chunks(id, "-inf", "+inf")
end
