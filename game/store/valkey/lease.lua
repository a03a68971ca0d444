-- Renews a broker's lease, or ends it, and notes the brokers whose leases have run out.
-- KEYS: the leases, the outages. ARGV: the broker, its lease in ms (0 ends it), its time, how long to keep an outage.
-- Returns the outages: each broker that is gone, and when that was noticed.
local leases, outages = KEYS[1], KEYS[2]
local broker, lease_ms, now, keep_ms = ARGV[1], tonumber(ARGV[2]), ARGV[3], tonumber(ARGV[4])

-- Leases run on the engine's clock, so that a broker with a fast one cannot end the others'.
local time = redis.call("TIME")
local engine_now = time[1] * 1000 + math.floor(time[2] / 1000)

redis.call("ZADD", leases, engine_now + lease_ms, broker)
redis.call("ZREM", outages, broker)
for _, lapsed in ipairs(redis.call("ZRANGEBYSCORE", leases, "-inf", engine_now)) do
  redis.call("ZREM", leases, lapsed)
  redis.call("ZADD", outages, now, lapsed)
end
redis.call("ZREMRANGEBYSCORE", outages, "-inf", now - keep_ms)
return redis.call("ZRANGE", outages, 0, -1, "WITHSCORES")
