-- Renews a broker's lease, and notes the brokers whose leases have run out.
-- KEYS: the leases, the outages.
-- ARGV: the broker, its lease in ms, its time, how long to keep an outage, the prefix of a broker's seats.
-- Returns the outages: each broker that is gone, and when that was noticed.
local leases, outages = KEYS[1], KEYS[2]
local broker, lease_ms, now, keep_ms = ARGV[1], tonumber(ARGV[2]), ARGV[3], tonumber(ARGV[4])
local held_by = ARGV[5]

-- Leases run on the engine's clock, so that a broker with a fast one cannot end the others'.
local time = redis.call("TIME")
local engine_now = time[1] * 1000 + math.floor(time[2] / 1000)

-- With no broker serving, nobody could resume, so the wait for those seats starts again.
if redis.call("ZCOUNT", leases, engine_now + 1, "+inf") == 0 then
  for _, gone in ipairs(redis.call("ZRANGE", outages, 0, -1)) do
    if redis.call("EXISTS", held_by .. gone) == 1 then
      redis.call("ZADD", outages, now, gone)
    end
  end
end

redis.call("ZADD", leases, engine_now + lease_ms, broker)
redis.call("ZREM", outages, broker)
for _, lapsed in ipairs(redis.call("ZRANGEBYSCORE", leases, "-inf", engine_now)) do
  redis.call("ZREM", leases, lapsed)
  redis.call("ZADD", outages, now, lapsed)
end
redis.call("ZREMRANGEBYSCORE", outages, "-inf", now - keep_ms)
return redis.call("ZRANGE", outages, 0, -1, "WITHSCORES")
