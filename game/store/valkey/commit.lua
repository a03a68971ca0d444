-- Applies a batch of writes. Each checks its version, stores, sets its deadline and publishes.
-- ARGV[4] is the writes as JSON. Each write's document follows, with the payloads of its messages
-- and the two arguments of its history's chunk.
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
    local entry = redis.call("ZRANGEBYLEX", index(key[1]), "[" .. key[2] .. " ", "(" .. key[2] .. "!")[1]
    if entry and entry ~= key[2] .. " " .. write.takes_from then
      return TAKEN
    end
  end
  return STORED
end

-- While a backup runs, this hash keeps what each change replaced, so that the backup is of one moment.
local before = prefix .. "before-backup"
local is_backing_up = redis.call("EXISTS", before) == 1

local function remember_session(session, id)
  local old = redis.call("HMGET", session, "version", "document")
  local kept = old[1] and table.concat({ old[1], redis.call("ZSCORE", deadlines, id), old[2] }, " ")
  redis.call("HSETNX", before, "session " .. id, kept or "")
end

local function remember_key(key, id, was_there)
  redis.call("HSETNX", before, table.concat({ "key", key[1], key[2], id }, " "), was_there)
end

local function remove_key(key, id)
  if redis.call("ZREM", index(key[1]), key[2] .. " " .. id) == 1 and is_backing_up then
    remember_key(key, id, "1")
  end
end

local function add_key(key, id)
  if redis.call("ZADD", index(key[1]), 0, key[2] .. " " .. id) == 1 and is_backing_up then
    remember_key(key, id, "")
  end
end

local function apply(session, write, document)
  if is_backing_up then
    remember_session(session, write.session_id)
  end
  if document == "" then
    redis.call("DEL", session)
    redis.call("ZREM", deadlines, write.session_id)
  else
    redis.call("HSET", session, "version", write.version, "document", document)
    redis.call("ZADD", deadlines, write.wake_at, write.session_id)
  end
  for _, key in ipairs(write.removed) do
    remove_key(key, write.session_id)
  end
  for _, key in ipairs(write.added) do
    if write.takes_from ~= "" then
      remove_key(key, write.takes_from)
    end
    add_key(key, write.session_id)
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
  local session = prefix .. "session:" .. write.session_id
  verdicts[number] = judge(session, write)
  if verdicts[number] == STORED then
    apply(session, write, ARGV[at])
    enqueue(write.messages, at)
  end
  at = at + 1 + #write.messages
  if write.history then
    if verdicts[number] == STORED then
      append_chunk(cjson.decode(ARGV[at]), ARGV[at + 1])
    end
    at = at + 2
  end
end
save_totals()
return verdicts
