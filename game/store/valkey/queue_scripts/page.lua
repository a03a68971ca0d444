-- Reads a queue's messages, the delayed too, in the order of their positions. It changes nothing.
-- ARGV[4] on: the queue, the position to start after, and the most bytes and messages to read.
-- Returns whether that was all, and for each message: position, whether it is held, and the rest of a Put.
local queue, room, most = ARGV[4], tonumber(ARGV[6]), tonumber(ARGV[7])

local function entry_after(key, position)
  return redis.call("XRANGE", key, whole(position + 1), "+", "COUNT", 1)[1]
end

local function score(key, member)
  return tonumber(redis.call("ZSCORE", key, member)) or false
end

local messages = {}
local queued_entry, delayed_entry = entry_after(stream(queue), ARGV[5]), entry_after(delayed(queue), ARGV[5])
while room > 0 and #messages < most and (queued_entry or delayed_entry) do
  local is_delayed = not queued_entry or (delayed_entry and unpack_entry(delayed_entry) < unpack_entry(queued_entry))
  local position, payload, attempts, expires_at = unpack_entry(is_delayed and delayed_entry or queued_entry)
  local id, is_held, not_before = whole(position), false, false
  if is_delayed then
    not_before = score(delays, id .. " " .. queue)
    delayed_entry = entry_after(delayed(queue), position)
  else
    local pending = redis.call("XPENDING", stream(queue), GROUP, id, id, 1)[1]
    if pending then
      is_held, attempts = score(leases, pending[2]), pending[4]
    end
    expires_at = score(expiries, expiry(queue, position, #payload))
    queued_entry = entry_after(stream(queue), position)
  end
  table.insert(messages, { position, is_held and 1 or 0, payload, expires_at or false, not_before, attempts })
  room = room - #payload
end
return { (queued_entry or delayed_entry) and 0 or 1, messages }
