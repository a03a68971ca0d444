-- Applies an Exchange to the queues.
-- ARGV[4] is the exchange as JSON, and ARGV[5] the payloads of its offers and puts, end to end.
-- Returns the fields of an ExchangeResult, and the queues in which a delay has ended.
local exchange = cjson.decode(ARGV[4])
local RETURNED = "returned" -- the consumer that holds messages which wait again
local last_exchange = prefix .. "exchange:" .. broker
local LAST_EXCHANGE_KEPT_MS = 86400000
local DEAD_LETTERS = "DLQ"
local changed = {} -- the queues whose other takers should look again
local postponed = {} -- and those whose takers must learn of a new delay
local unfinished = false -- messages remain to be recovered
local is_expiring = false -- or to be expired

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

-- The stream's count of deliveries holds a message's attempts.
local function give_back(queue, position, attempts)
  if held_here(queue, position) then
    redis.call("XCLAIM", stream(queue), GROUP, RETURNED, 0, whole(position), "RETRYCOUNT", attempts, "JUSTID")
    changed[queue] = true
  end
end

-- Removes a message that this broker holds. Returns its payload and its time of expiry.
local function lift(held)
  if held_here(held.queue, held.position) then
    local id = whole(held.position)
    local payload = redis.call("XRANGE", stream(held.queue), id, id)[1][2][2]
    local expires_at = redis.call("ZSCORE", expiries, expiry(held.queue, held.position, held.size))
    remove(held.queue, held.position, held.size)
    return payload, tonumber(expires_at)
  end
end

local function postpone(held)
  local payload, expires_at = lift(held)
  if payload then
    put(held.queue, payload, expires_at, held.not_before, held.attempts)
    postponed[held.queue] = true
  end
end

local function bury(held)
  local payload = lift(held)
  if payload then
    put(DEAD_LETTERS, payload)
    changed[DEAD_LETTERS] = true
  end
end

local function remove_delayed(queue, entry)
  local total, position, payload = total_of(queue), unpack_entry(entry)
  redis.call("XDEL", delayed(queue), entry[1])
  redis.call("ZREM", delays, whole(position) .. " " .. queue)
  count(total, -1, -#payload)
  total.delayed = total.delayed - 1
end

-- Returns the queues that have gained messages.
local function end_delays()
  local fed, room = {}, exchange.upkeep_bytes
  for _, member in ipairs(redis.call("ZRANGEBYSCORE", delays, "-inf", exchange.now, "LIMIT", 0, exchange.upkeep)) do
    local id, queue = string.match(member, "^(%d+) (.*)$")
    local entry = redis.call("XRANGE", delayed(queue), id, id)[1]
    if entry then
      local _, payload, attempts, expires_at = unpack_entry(entry)
      remove_delayed(queue, entry)
      put(queue, payload, expires_at, nil, attempts)
      if not changed[queue] then
        table.insert(fed, queue)
      end
      changed[queue], room = true, room - #payload
    else -- its queue was deleted
      redis.call("ZREM", delays, member)
    end
    if room <= 0 then
      break
    end
  end
  return fed
end

local function next_due()
  if redis.call("EXISTS", delays, reviews) == 0 then
    return exchange.forever
  end
  local first_delay = redis.call("ZRANGE", delays, 0, 0, "WITHSCORES")[2]
  local first_review = redis.call("ZRANGE", reviews, 0, 0, "WITHSCORES")[2]
  return math.min(tonumber(first_delay) or exchange.forever, tonumber(first_review) or exchange.forever)
end

local function expire()
  local expired = redis.call("ZRANGEBYSCORE", expiries, "-inf", "(" .. whole(exchange.now), "LIMIT", 0, exchange.upkeep)
  for _, entry in ipairs(expired) do
    local position, size, queue = string.match(entry, "^(%d+) (%d+) (.*)$")
    remove(queue, tonumber(position), tonumber(size))
  end
  return #expired == exchange.upkeep
end

local function passes(limit, need)
  local most = exchange.limits[limit]
  return most > 0 and need > most and limit
end

local abandoned = nil -- how many queues do not count towards max_queues, once that was needed

local function has_too_many_queues()
  if not abandoned and passes("max_queues", all.queues + 1) then
    local since = "(" .. whole(exchange.now - exchange.quiet_ms)
    abandoned = redis.call("HLEN", queues) - redis.call("ZCOUNT", changes, since, "+inf")
  end
  return passes("max_queues", all.queues + 1 - (abandoned or 0))
end

local function most_under(limit)
  return exchange.limits[limit] > 0 and exchange.limits[limit] or math.huge
end

-- Looked up once, since a commit checks thousands of puts while every game waits.
local queue_messages, queue_bytes = most_under("max_queue_messages"), most_under("max_queue_bytes")
local queued_messages, queued_bytes = most_under("max_queued_messages"), most_under("max_queued_bytes")

local function limit_passed(own, size)
  return (own.messages >= queue_messages and "max_queue_messages")
    or (own.bytes + size > queue_bytes and "max_queue_bytes")
    or (all.messages >= queued_messages and "max_queued_messages")
    or (all.bytes + size > queued_bytes and "max_queued_bytes")
end

local payloads_read = 0

-- Adds the next put, which has been counted, or only passes over its payload.
local function add_next(each, is_admitted)
  local queue, size, expires_at, not_before, attempts = each[1], each[2], each[3], each[4], each[5] or 0
  payloads_read = payloads_read + size
  if not is_admitted then
    return
  end
  -- This broker's own consumers get it in this exchange, unless it has other work left.
  local handed_over_at = exchange.now + exchange.handover_ms
  if expires_at and expires_at < handed_over_at and is_consumed(queue, not is_expiring and broker) then
    expires_at = handed_over_at
  end
  append(queue, string.sub(ARGV[5], payloads_read - size + 1, payloads_read), expires_at, not_before, attempts)
  if not_before then
    postponed[queue] = true
  else
    changed[queue] = true
  end
end

local function crowds_out(own)
  return own.messages > 0
    and (passes("max_queued_messages", (own.messages + all.messages) / exchange.private_share)
      or passes("max_queued_bytes", (own.bytes + all.bytes) / exchange.private_share))
end

local has_lost_subscription, dropped = 0, {}

local function offer(each, full)
  local queue, size = each[1], each[2]
  local declaration = find_declaration(queue)
  local is_admitted = declaration and not (full or crowds_out(total_of(queue)) or limit_passed(total_of(queue), size))
  if is_admitted then
    count(total_of(queue), 1, size)
  elseif declaration then
    declaration.dropped = declaration.dropped + 1
    save_declaration(declaration)
  elseif string.find(queue, "^/subscription/") then
    has_lost_subscription = 1
  end
  add_next(each, is_admitted)
end

local spares_used = {} -- a sender, for each queue that it started beyond max_queues

-- Adds to the totals as many of a sender's puts as fit. Returns how many, and the limit that the next passes.
local function count_fitting(sender, puts, full)
  local fitting, limit, spares = 0, nil, exchange.spares[tostring(sender)] or 0
  for number, each in ipairs(puts) do
    local total = total_of(each[1])
    limit = full and "maxmemory" or limit_passed(total, each[2])
    if not limit and total.messages == 0 and has_too_many_queues() and not is_consumed(each[1]) then
      if spares > 0 then
        spares = spares - 1
        table.insert(spares_used, sender)
      else
        limit = "max_queues"
      end
    end
    if limit then
      break
    end
    count(total, 1, each[2])
    fitting = number
  end
  return fitting, limit
end

local function send(full)
  local refusals, is_atomic = {}, {}
  for _, sender in ipairs(exchange.atomic) do
    is_atomic[sender + 1] = true
  end
  for sender, puts in ipairs(exchange.sends) do
    local fitting, limit = count_fitting(sender - 1, puts, full)
    if limit then
      table.insert(refusals, { sender - 1, fitting, limit })
    end
    for number, each in ipairs(puts) do
      local is_undone = number <= fitting and limit and is_atomic[sender]
      if is_undone then
        count(total_of(each[1]), -1, -each[2])
      end
      add_next(each, number <= fitting and not is_undone)
    end
  end
  return refusals
end

local function is_alive(other)
  return redis.call("ZSCORE", leases, other)
end

local recover_room = exchange.upkeep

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
  return total.messages - total.delayed - held, returned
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
  local function keep(entry, attempts)
    local position, payload = string.match(entry[1], "%d+"), entry[2][2]
    if attempts > 0 then -- the count that it must have if this broker dies
      redis.call("XCLAIM", stream(queue), GROUP, broker, 0, entry[1], "RETRYCOUNT", attempts + 1, "JUSTID")
    end
    table.insert(messages, tonumber(position))
    table.insert(messages, attempts)
    table.insert(messages, payload)
    table.insert(taken_positions, { queue, position, attempts })
    local size = #payload + exchange.take_overhead
    room, most, largest = room - size, most - 1, math.max(largest or 0, size)
  end
  if returned > 0 then
    for _, entry in ipairs(redis.call("XPENDING", stream(queue), GROUP, "-", "+", most, RETURNED)) do
      if room > 0 then
        keep(redis.call("XCLAIM", stream(queue), GROUP, broker, 0, entry[1], "RETRYCOUNT", 1)[1], entry[4])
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
      keep(entry, tonumber(entry[2][4]) or 0)
    end
  end
  return messages
end

local function purge(queue, most)
  local waiting, returned = count_waiting(queue)
  local messages = not unfinished and waiting > 0 and take(queue, math.min(most, waiting), returned) or {}
  for at = 1, #messages, 3 do
    remove(queue, messages[at], #messages[at + 2])
    table.remove(taken_positions)
  end
  local purged = #messages / 3
  while purged < most and room > 0 and total_of(queue).delayed > 0 do
    local entry = redis.call("XRANGE", delayed(queue), "-", "+", "COUNT", 1)[1]
    remove_delayed(queue, entry)
    purged, room = purged + 1, room - #entry[2][2]
  end
  return purged
end

-- No queue waits for the expiry of another's messages.
local function drop_expired(queue, messages)
  local kept = {}
  for at = 1, #messages, 3 do
    local position, size = messages[at], #messages[at + 2]
    local expires_at = tonumber(redis.call("ZSCORE", expiries, expiry(queue, position, size)))
    if expires_at and expires_at < exchange.now then
      remove(queue, position, size)
    else
      for field = at, at + 2 do
        table.insert(kept, messages[field])
      end
    end
  end
  return kept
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
    table.insert(taken, { queue, is_expiring and drop_expired(queue, messages) or messages })
    local declaration = is_private(queue) and find_declaration(queue)
    if declaration and declaration.dropped > 0 then
      table.insert(dropped, { queue, declaration.dropped })
    end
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

local fed = {}
if next_due() <= exchange.now then
  review_due(exchange)
  fed = end_delays()
end
is_expiring = expire()
for _, held in ipairs(exchange.removals) do
  remove(held.queue, held.position, held.size)
end
for _, held in ipairs(exchange.returns) do
  if held.is_dead then
    bury(held)
  elseif held.not_before then
    postpone(held)
  else
    give_back(held.queue, held.position, held.attempts)
  end
end
for _, change in ipairs(exchange.changes) do
  apply_change(change, exchange)
end
for _, each in ipairs(exchange.offers) do
  offer(each, full)
end
local refusals, purged = send(full), 0
for queue, most in pairs(exchange.purges) do
  purged = purged + purge(queue, most)
end
for _, want in ipairs(exchange.wants) do
  local queue, most = want[1], want[2]
  if most == 0 then
    changed[queue] = redis.call("LREM", wanted(queue), 0, broker) > 0 or changed[queue]
  elseif room > 0 and not unfinished then
    serve(queue, most)
  end
end
save_totals(exchange.now)
for queue in pairs(postponed) do
  changed[queue] = true
end
for queue, has_changed in pairs(changed) do
  if has_changed then
    wake(queue, broker)
  end
end
local record = cjson.encode({ number = exchange.number, taken = taken_positions })
redis.call("SET", last_exchange, record, "PX", LAST_EXCHANGE_KEPT_MS)
return { refusals, taken, drained, (unfinished or is_expiring) and 1 or 0, purged, has_lost_subscription, dropped, spares_used, next_due(), fed }
