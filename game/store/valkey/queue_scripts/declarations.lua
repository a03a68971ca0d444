-- The lifetimes of queues. sqlite/queue_declarations.py has the same rules.
--   declarations     a hash of each declared queue's [idle_ms, ends_at, dropped]
--   reviews          a sorted set of those queues, by when to review them next
--   consumed:BROKER  a set of the queues that have consumers on that broker
local declarations, reviews = prefix .. "declarations", prefix .. "reviews"
local IN_USE = 0

local function consumed_on(some_broker)
  return prefix .. "consumed:" .. some_broker
end

local function is_private(queue)
  return string.find(queue, "^/subscription/") or string.find(queue, "^/reply%-queue/")
end

-- Whether it has a consumer on any live broker, but for one.
local function is_consumed(queue, but)
  for _, each in ipairs(redis.call("ZRANGE", leases, 0, -1)) do
    if each ~= but and redis.call("SISMEMBER", consumed_on(each), queue) == 1 then
      return true
    end
  end
  return false
end

local function find_declaration(queue)
  local stored = redis.call("HGET", declarations, queue)
  if stored then
    local idle_ms, ends_at, dropped = unpack(cjson.decode(stored))
    return { queue = queue, idle_ms = idle_ms, ends_at = ends_at, dropped = dropped }
  end
end

local function save_declaration(declaration, review_at)
  local fields = string.format("[%.0f,%.0f,%.0f]", declaration.idle_ms, declaration.ends_at, declaration.dropped)
  redis.call("HSET", declarations, declaration.queue, fields)
  if review_at then
    redis.call("ZADD", reviews, review_at, declaration.queue)
  end
end

-- Its entries in `expiries` and `delays` stay until their times come.
local function delete_queue(queue)
  local total = total_of(queue)
  redis.call("UNLINK", stream(queue), delayed(queue))
  count(total, -total.messages, -total.bytes)
  total.exists, total.delayed = false, 0
  redis.call("HDEL", declarations, queue)
  redis.call("ZREM", reviews, queue)
end

local function review(declaration, exchange)
  if is_consumed(declaration.queue) then
    declaration.ends_at = IN_USE
    save_declaration(declaration, exchange.now + exchange.in_use_check_ms)
    return
  end
  if declaration.ends_at == IN_USE then
    declaration.ends_at = exchange.now + declaration.idle_ms
  end
  if declaration.ends_at > exchange.now then
    save_declaration(declaration, math.min(declaration.ends_at, exchange.now + exchange.abandoned_ms))
  else
    delete_queue(declaration.queue)
  end
end

local function review_due(exchange)
  for _, queue in ipairs(redis.call("ZRANGEBYSCORE", reviews, "-inf", exchange.now, "LIMIT", 0, exchange.upkeep)) do
    if is_private(queue) or total_of(queue).messages > 0 or is_consumed(queue) then
      review(find_declaration(queue), exchange)
    else -- it is empty and abandoned, so nothing is lost
      delete_queue(queue)
    end
  end
end

local function apply_change(change, exchange)
  local declared = find_declaration(change.queue)
  if change.type == "Declaration" then
    change.dropped = declared and declared.dropped or 0
    review(change, exchange)
  elseif change.type == "Consumption" then
    redis.call(change.is_consumed and "SADD" or "SREM", consumed_on(broker), change.queue)
    if declared then
      review(declared, exchange)
    end
  elseif not is_consumed(change.queue) then
    delete_queue(change.queue)
  end
end

