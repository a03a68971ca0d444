-- Applies a batch of writes. Each checks its version, stores, sets its deadline and publishes.
-- ARGV[4] is the writes as JSON. Each write's document follows, with the payloads of its messages.
-- Returns a Verdict for each write.
local STORED, STALE, TAKEN, FULL = 0, 1, 2, 3
local deadlines = prefix .. "deadlines"

-- An index is a sorted set of "key session-id", all of one score, so it is ordered by key.
local function index(name)
  return prefix .. "index:" .. name
end

local function judge(session, write)
  if tonumber(redis.call("HGET", session, "version") or 0) ~= write.follows then
    return STALE
  end
  for _, cap in ipairs(write.caps) do
    if redis.call("ZCARD", index(cap[1])) >= cap[2] then
      return FULL
    end
  end
  for _, key in ipairs(write.added) do
    if redis.call("ZLEXCOUNT", index(key[1]), "[" .. key[2] .. " ", "(" .. key[2] .. "!") > 0 then
      return TAKEN
    end
  end
  return STORED
end

local function apply(session, write, document)
  if document == "" then
    redis.call("DEL", session)
    redis.call("ZREM", deadlines, write.id)
  else
    redis.call("HSET", session, "version", write.version, "document", document)
    redis.call("ZADD", deadlines, write.wake_at, write.id)
  end
  for _, key in ipairs(write.removed) do
    redis.call("ZREM", index(key[1]), key[2] .. " " .. write.id)
  end
  for _, key in ipairs(write.added) do
    redis.call("ZADD", index(key[1]), 0, key[2] .. " " .. write.id)
  end
  if write.notice ~= "" then
    redis.call("PUBLISH", channel_prefix .. write.channel, write.notice .. document)
  end
end

local function enqueue(messages, at)
  for number, message in ipairs(messages) do
    put(message[1], ARGV[at + number], message[2])
    wake(message[1])
  end
end

local function frees_room(writes)
  for _, write in ipairs(writes) do
    if write.frees_room then
      return true
    end
  end
end

if not holds_lease() then
  return lease_lost()
end
local writes = cjson.decode(ARGV[4])
if lift_memory_limit() and not frees_room(writes) then
  return engine_full()
end

local verdicts, at = {}, 5
for number, write in ipairs(writes) do
  local session = prefix .. "session:" .. write.id
  verdicts[number] = judge(session, write)
  if verdicts[number] == STORED then
    apply(session, write, ARGV[at])
    enqueue(write.messages, at)
  end
  at = at + 1 + #write.messages
end
save_totals()
return verdicts
