-- Renews the caller's lease, and notes the brokers whose leases have run out.
-- ARGV[4] on: the lease in ms, the caller's time, how long to keep an outage, the prefix of a broker's
-- seats, "new" to take a lease without holding one, and the format of the keys.
-- Returns the outages (each broker that is gone, and when that was noticed), whether the engine is
-- full, and whether the caller's pub/sub connection is on this engine.
local outages = prefix .. "outages"
local lease_ms, now, keep_ms = tonumber(ARGV[4]), ARGV[5], tonumber(ARGV[6])
local held_by, is_new = ARGV[7], ARGV[8] == "new"

if redis.call("GET", prefix .. "format") == "restoring" then
  return not is_new and lease_lost() -- a caller that asks for a new lease gets nil
end
if not (is_new or holds_lease()) then
  return lease_lost()
end
local full = lift_memory_limit()

-- Each format only adds keys to the one before it, so this is the whole migration.
if is_new and (tonumber(redis.call("GET", prefix .. "format")) or 0) < tonumber(ARGV[9]) then
  redis.call("SET", prefix .. "format", ARGV[9])
end

if not anyone_serves() then
  -- Nobody could resume, so the wait for those seats starts again.
  for _, gone in ipairs(redis.call("ZRANGE", outages, 0, -1)) do
    if redis.call("EXISTS", held_by .. gone) == 1 then
      redis.call("ZADD", outages, now, gone)
    end
  end
  -- The caller has lived through the gap, so it was the engine's, and the others get time to return.
  if not is_new then
    for _, other in ipairs(redis.call("ZRANGEBYSCORE", leases, 1, engine_now)) do
      redis.call("ZADD", leases, engine_now + lease_ms, other)
    end
  end
end

redis.call("ZADD", leases, engine_now + lease_ms, broker)
redis.call("ZREM", outages, broker)
for _, lapsed in ipairs(redis.call("ZRANGEBYSCORE", leases, "-inf", engine_now)) do
  redis.call("ZREM", leases, lapsed)
  redis.call("ZADD", outages, now, lapsed)
  redis.call("UNLINK", prefix .. "consumed:" .. lapsed)
end
redis.call("ZREMRANGEBYSCORE", outages, "-inf", now - keep_ms)
local listeners = redis.call("PUBLISH", channel_prefix .. "broker:" .. broker, "")
return { redis.call("ZRANGE", outages, 0, -1, "WITHSCORES"), full and 1 or 0, listeners }
