-- Stored queues, for the scripts that add to them.
--   queue:NAME    a stream. Its one group has a consumer for each broker, which holds what it took.
--   delayed:NAME  a stream of the messages that will join the queue later
--   wanted:NAME   a list of the brokers that wait for its messages, in the order of their turns
--   queues        a hash of each queue's bytes
--   queued        a hash of the messages and bytes of all queues, and the last position given
--   changes       a sorted set of the queues, by the time of their last change
--   expiries      a sorted set of "position size queue", by the time of expiry
--   delays        a sorted set of "position queue", by the time when the delay ends
local GROUP = "brokers"
local queues, queued, expiries = prefix .. "queues", prefix .. "queued", prefix .. "expiries"
local changes, delays = prefix .. "changes", prefix .. "delays"

local function delayed(queue)
  return prefix .. "delayed:" .. queue
end

local function stream(queue)
  return prefix .. "queue:" .. queue
end

local function wanted(queue)
  return prefix .. "wanted:" .. queue
end

local function whole(number)
  return string.format("%.0f", number)
end

local function expiry(queue, position, size)
  return whole(position) .. " " .. size .. " " .. queue
end

-- The totals are read once, and `save_totals` writes them.
local totals, all, last_position = {}, nil, nil

local function total_of(queue)
  if not all then
    local stored = redis.call("HMGET", queued, "messages", "bytes", "position")
    all = { messages = tonumber(stored[1]) or 0, bytes = tonumber(stored[2]) or 0 }
    all.queues, all.has_delays = redis.call("HLEN", queues), redis.call("EXISTS", delays) == 1
    -- From the clock, so that a position is not used again even after a failover has lost writes.
    last_position = math.max(tonumber(stored[3]) or 0, time[1] * 1000000 + time[2])
  end
  if not totals[queue] then
    local messages = redis.call("XLEN", stream(queue))
    local later = all.has_delays and redis.call("XLEN", delayed(queue)) or 0
    local bytes = tonumber(redis.call("HGET", queues, queue)) or 0
    totals[queue] = { messages = messages + later, delayed = later, bytes = bytes, exists = messages > 0 }
  end
  return totals[queue]
end

local function count(total, messages, bytes)
  all.queues = all.queues + (total.messages + messages > 0 and 1 or 0) - (total.messages > 0 and 1 or 0)
  total.messages, total.bytes, total.changed = total.messages + messages, total.bytes + bytes, true
  all.messages, all.bytes, all.changed = all.messages + messages, all.bytes + bytes, true
end

-- Adds a message that has been counted. Each time is a number, or else nil or false.
local function append(queue, payload, expires_at, not_before, attempts)
  local total = totals[queue]
  last_position = last_position + 1
  local position = whole(last_position)
  if not_before then
    local expires = expires_at and whole(expires_at) or ""
    redis.call("XADD", delayed(queue), position, "payload", payload, "attempts", attempts, "expires_at", expires)
    redis.call("ZADD", delays, not_before, position .. " " .. queue)
    total.delayed = total.delayed + 1
    return
  end
  if not total.exists then
    redis.call("XGROUP", "CREATE", stream(queue), GROUP, 0, "MKSTREAM")
    total.exists = true
  end
  if attempts > 0 then
    redis.call("XADD", stream(queue), position, "payload", payload, "attempts", attempts)
  else
    redis.call("XADD", stream(queue), position, "payload", payload)
  end
  if expires_at then
    redis.call("ZADD", expiries, expires_at, expiry(queue, last_position, #payload))
  end
end

-- Each time may also be cjson.null.
local function put(queue, payload, expires_at, not_before, attempts)
  count(total_of(queue), 1, #payload)
  append(queue, payload, tonumber(expires_at), tonumber(not_before), attempts or 0)
end

-- The position, payload, attempts and time of expiry of a stream's entry. Only a delayed one has the last.
local function unpack_entry(entry)
  local fields = entry[2]
  return tonumber(string.match(entry[1], "%d+")), fields[2], tonumber(fields[4]) or 0, tonumber(fields[6])
end

local function save_totals(now)
  for queue, total in pairs(totals) do
    if total.changed and total.messages == 0 then
      redis.call("DEL", stream(queue), delayed(queue))
      redis.call("HDEL", queues, queue)
      redis.call("ZREM", changes, queue)
    elseif total.changed then
      redis.call("HSET", queues, queue, whole(total.bytes))
      redis.call("ZADD", changes, now or 0, queue)
      if total.messages == total.delayed then
        redis.call("DEL", stream(queue))
      end
    end
  end
  if all and all.changed then
    redis.call("HSET", queued, "messages", all.messages, "bytes", whole(all.bytes), "position", whole(last_position))
  end
end

-- Tells the brokers that wait for a queue, but for one, to try it again.
local function wake(queue, but)
  for _, waiting in ipairs(redis.call("LRANGE", wanted(queue), 0, -1)) do
    if waiting ~= but then
      redis.call("PUBLISH", channel_prefix .. "broker:" .. waiting, queue)
    end
  end
end

