-- Applies an Exchange to the queues.
-- ARGV[4] is the exchange as JSON, and ARGV[5] the payloads of its puts, end to end.
-- Returns the refusals, what was taken, the drained queues, and whether it left work unfinished.
local exchange = cjson.decode(ARGV[4])
local RETURNED = "returned" -- the consumer that holds messages which wait again
local last_exchange = prefix .. "exchange:" .. broker
local LAST_EXCHANGE_KEPT_MS = 86400000
local changed = {} -- the queues whose other takers should look again
local unfinished = false -- messages remain to be expired or recovered

local function remove(queue, position, size)
  local total = total_of(queue)
  if redis.call("XDEL", stream(queue), whole(position)) == 1 then
    redis.call("XACK", stream(queue), GROUP, whole(position))
    count(total, -1, -size)
  end
  redis.call("ZREM", expiries, expiry(queue, position, size))
end

local function held_here(queue, position)
  local id = whole(position)
  return total_of(queue).exists and #redis.call("XPENDING", stream(queue), GROUP, id, id, 1, broker) == 1
end

-- The stream's count of deliveries holds a message's failures.
local function give_back(queue, position, failures)
  if held_here(queue, position) then
    redis.call("XCLAIM", stream(queue), GROUP, RETURNED, 0, whole(position), "RETRYCOUNT", failures, "JUSTID")
    changed[queue] = true
  end
end

local function move(queue, position, size, to)
  if held_here(queue, position) then
    local payload = redis.call("XRANGE", stream(queue), whole(position), whole(position))[1][2][2]
    remove(queue, position, size)
    put(to, payload, cjson.null)
    changed[to] = true
  end
end

local function expire()
  local expired = redis.call("ZRANGEBYSCORE", expiries, "-inf", "(" .. whole(exchange.now), "LIMIT", 0, exchange.expire)
  for _, entry in ipairs(expired) do
    local position, size, queue = string.match(entry, "^(%d+) (%d+) (.*)$")
    remove(queue, tonumber(position), tonumber(size))
  end
  return #expired == exchange.expire
end

local function passes(limit, need)
  local most = exchange.limits[limit]
  return most > 0 and need > most and limit
end

local function limit_passed(own, size)
  return passes("max_queue_messages", own.messages + 1)
    or passes("max_queue_bytes", own.bytes + size)
    or passes("max_queued_messages", all.messages + 1)
    or passes("max_queued_bytes", all.bytes + size)
    or passes("max_queues", own.messages == 0 and all.queues + 1 or 0)
end

-- Adds to the totals as many of a sender's puts as fit. Returns how many, and the limit that the next passes.
local function count_fitting(puts, full)
  local fitting, limit = 0, nil
  for number, each in ipairs(puts) do
    local total = total_of(each[1])
    limit = full and "maxmemory" or limit_passed(total, each[3])
    if limit then
      break
    end
    count(total, 1, each[3])
    fitting = number
  end
  return fitting, limit
end

local function send(full)
  local refusals, at, is_atomic = {}, 0, {}
  for _, sender in ipairs(exchange.atomic) do
    is_atomic[sender + 1] = true
  end
  for sender, puts in ipairs(exchange.sends) do
    local fitting, limit = count_fitting(puts, full)
    if limit then
      table.insert(refusals, { sender - 1, fitting, limit })
    end
    for number, each in ipairs(puts) do
      local queue, expires_at, size = each[1], each[2], each[3]
      if number <= fitting and limit and is_atomic[sender] then
        count(total_of(queue), -1, -size)
      elseif number <= fitting then
        append(queue, string.sub(ARGV[5], at + 1, at + size), expires_at)
        changed[queue] = true
      end
      at = at + size
    end
  end
  return refusals
end

local function is_alive(other)
  return redis.call("ZSCORE", leases, other)
end

local recover_room = exchange.recover

-- Takes back what a dead broker held, or as much of it as this exchange has room for.
local function recover(queue, holder, messages)
  local most = math.min(messages, recover_room)
  for _, entry in ipairs(redis.call("XPENDING", stream(queue), GROUP, "-", "+", most, holder)) do
    redis.call("XCLAIM", stream(queue), GROUP, RETURNED, 0, entry[1], "JUSTID")
  end
  recover_room = recover_room - most
  if most == messages then
    redis.call("XGROUP", "DELCONSUMER", stream(queue), GROUP, holder)
  else
    unfinished = true
  end
  changed[queue] = true
end

-- Returns how many messages wait, and how many of those were returned.
local function count_waiting(queue)
  local total, held, returned = total_of(queue), 0, 0
  for _, holding in ipairs(total.exists and redis.call("XPENDING", stream(queue), GROUP)[4] or {}) do
    local holder, messages = holding[1], tonumber(holding[2])
    if is_alive(holder) then
      held = held + messages
    else
      returned = returned + messages
      if holder ~= RETURNED then
        recover(queue, holder, messages)
      end
    end
  end
  return total.messages - held, returned
end

-- Brokers that want a queue share what waits in it, and the first in line gets the odd message.
local function share_of(queue, waiting)
  local line, in_line = {}, false
  for _, other in ipairs(redis.call("LRANGE", wanted(queue), 0, -1)) do
    if is_alive(other) then
      table.insert(line, other)
      in_line = in_line or other == broker
    else
      redis.call("LREM", wanted(queue), 0, other)
      changed[queue] = true
    end
  end
  if not in_line then
    table.insert(line, broker)
    redis.call("RPUSH", wanted(queue), broker)
  end
  return (line[1] == broker and math.ceil or math.floor)(waiting / #line)
end

local room = exchange.take_bytes
local taken, taken_positions, drained = {}, {}, {}

local function take(queue, most, returned)
  local messages, largest = {}, nil
  local function keep(entry, failures)
    local position, payload = string.match(entry[1], "%d+"), entry[2][2]
    table.insert(messages, tonumber(position))
    table.insert(messages, failures)
    table.insert(messages, payload)
    table.insert(taken_positions, { queue, position, failures })
    local size = #payload + exchange.take_overhead
    room, most, largest = room - size, most - 1, math.max(largest or 0, size)
  end
  if returned > 0 then
    for _, entry in ipairs(redis.call("XPENDING", stream(queue), GROUP, "-", "+", most, RETURNED)) do
      if room > 0 then
        -- At least 1, which is the count that it must have if this broker dies.
        local failures = math.max(entry[4], 1)
        keep(redis.call("XCLAIM", stream(queue), GROUP, broker, 0, entry[1], "RETRYCOUNT", failures)[1], entry[4])
      end
    end
  end
  while most > 0 and room > 0 do
    local batch = largest and math.min(most, math.ceil(room / largest), 32) or 1
    local found = redis.call("XREADGROUP", "GROUP", GROUP, broker, "COUNT", batch, "STREAMS", stream(queue), ">")
    if not found then
      break
    end
    for _, entry in ipairs(found[1][2]) do
      keep(entry, 0)
    end
  end
  return messages
end

local function serve(queue, most)
  local waiting, returned = count_waiting(queue)
  if unfinished then
    return
  end
  local share = math.min(most, share_of(queue, waiting))
  local messages = share > 0 and take(queue, share, returned) or {}
  local got = #messages / 3
  if got > 0 then
    table.insert(taken, { queue, messages })
    redis.call("LREM", wanted(queue), 0, broker)
    if got < most then
      redis.call("RPUSH", wanted(queue), broker)
    end
  end
  if got < most and (got == 0 or got == waiting) then
    table.insert(drained, queue)
  end
  changed[queue] = got < waiting and (got > 0 or changed[queue])
end

if not holds_lease() then
  return lease_lost()
end
local last = cjson.decode(redis.call("GET", last_exchange) or '{"number":0}')
if last.number >= exchange.number then
  return redis.error_reply("ERR a later exchange has overtaken this one")
end
local full = lift_memory_limit()
if last.number > exchange.answered then -- the broker never received that exchange's result
  for _, each in ipairs(last.taken) do
    give_back(each[1], tonumber(each[2]), each[3])
  end
end

unfinished = expire()
for _, held in ipairs(exchange.removals) do
  remove(held.queue, held.position, held.size)
end
for _, held in ipairs(exchange.returns) do
  give_back(held.queue, held.position, held.failures)
end
for _, each in ipairs(exchange.moves) do
  move(each[1].queue, each[1].position, each[1].size, each[2])
end
local refusals = send(full)
for _, want in ipairs(exchange.wants) do
  local queue, most = want[1], want[2]
  if most == 0 then
    changed[queue] = redis.call("LREM", wanted(queue), 0, broker) > 0 or changed[queue]
  elseif room > 0 and not unfinished then
    serve(queue, most)
  end
end
save_totals()
for queue, has_changed in pairs(changed) do
  if has_changed then
    wake(queue, broker)
  end
end
local record = cjson.encode({ number = exchange.number, taken = taken_positions })
redis.call("SET", last_exchange, record, "PX", LAST_EXCHANGE_KEPT_MS)
return { refusals, taken, drained, unfinished and 1 or 0 }
