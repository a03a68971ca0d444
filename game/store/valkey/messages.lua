-- Stored queues, for the scripts that add to them.
--   queue:NAME    a stream. Its one group has a consumer for each broker, which holds what it took.
--   wanted:NAME   a list of the brokers that wait for its messages, in the order of their turns
--   queues        a hash of each queue's bytes
--   queued        a hash of the messages and bytes of all queues, and the last position given
--   expiries      a sorted set of "position size queue", by the time of expiry
local GROUP = "brokers"
local queues, queued, expiries = prefix .. "queues", prefix .. "queued", prefix .. "expiries"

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
    all.queues = redis.call("HLEN", queues)
    -- From the clock, so that a position is not used again even after a failover has lost writes.
    last_position = math.max(tonumber(stored[3]) or 0, time[1] * 1000000 + time[2])
  end
  if not totals[queue] then
    local messages = redis.call("XLEN", stream(queue))
    local bytes = tonumber(redis.call("HGET", queues, queue)) or 0
    totals[queue] = { messages = messages, bytes = bytes, exists = messages > 0 }
  end
  return totals[queue]
end

local function count(total, messages, bytes)
  all.queues = all.queues + (total.messages + messages > 0 and 1 or 0) - (total.messages > 0 and 1 or 0)
  total.messages, total.bytes, total.changed = total.messages + messages, total.bytes + bytes, true
  all.messages, all.bytes, all.changed = all.messages + messages, all.bytes + bytes, true
end

-- Adds a message that has been counted.
local function append(queue, payload, expires_at)
  local total = total_of(queue)
  if not total.exists then
    redis.call("XGROUP", "CREATE", stream(queue), GROUP, 0, "MKSTREAM")
    total.exists = true
  end
  last_position = last_position + 1
  redis.call("XADD", stream(queue), whole(last_position), "payload", payload)
  if expires_at ~= cjson.null then
    redis.call("ZADD", expiries, expires_at, expiry(queue, last_position, #payload))
  end
end

local function put(queue, payload, expires_at)
  count(total_of(queue), 1, #payload)
  append(queue, payload, expires_at)
end

local function save_totals()
  for queue, total in pairs(totals) do
    if total.changed and total.messages == 0 then
      redis.call("DEL", stream(queue))
      redis.call("HDEL", queues, queue)
    elseif total.changed then
      redis.call("HSET", queues, queue, whole(total.bytes))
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

