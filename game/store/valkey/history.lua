-- A history is a sorted set of chunks, scored by number. `histories` scores each by its session's removal.
local histories, history_bytes = prefix .. "histories", prefix .. "history-bytes"

local function forget_chunks(id, from, to)
  local chunks = redis.call("ZRANGEBYSCORE", prefix .. "history:" .. id, from, to)
  for _, chunk in ipairs(chunks) do
    redis.call("ZREM", prefix .. "history:" .. id, chunk)
    redis.call("INCRBY", history_bytes, -#chunk)
  end
  return #chunks
end

-- `outline` is the session's id, the chunk's number, the last number that is too old, and the removal's time.
local function append_chunk(outline, chunk)
  local id, number, too_old, removed_at = unpack(outline)
  forget_chunks(id, number, "+inf")
  forget_chunks(id, "-inf", too_old)
  redis.call("ZADD", prefix .. "history:" .. id, number, chunk)
  redis.call("INCRBY", history_bytes, #chunk)
  redis.call("ZADD", histories, removed_at, id)
end
