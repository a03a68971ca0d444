-- The start of every script. ARGV begins with the key prefix, the channel prefix and the caller's id.
local prefix, channel_prefix, broker = ARGV[1], ARGV[2], ARGV[3]
local leases = prefix .. "leases"

-- Leases run on the engine's clock, so that a broker with a fast one cannot end the others'.
local time = redis.call("TIME")
local engine_now = time[1] * 1000 + math.floor(time[2] / 1000)

local function anyone_serves()
  return redis.call("ZCOUNT", leases, engine_now + 1, "+inf") > 0
end

-- A lease that ran out while no broker was serving still holds, since none can have taken over.
local function holds_lease()
  local ends_at = tonumber(redis.call("ZSCORE", leases, broker))
  return ends_at and (ends_at > engine_now or not anyone_serves())
end

local function lease_lost()
  return redis.error_reply("LEASELOST the caller has no lease")
end

-- An engine at its memory limit refuses to grow only until a script has written. So after this
-- call, the script decides for itself. Returns whether the engine is full.
local function lift_memory_limit()
  local probe = redis.pcall("SET", prefix .. "never-set", "", "XX")
  redis.call("DEL", prefix .. "never-set")
  return type(probe) == "table" and probe.err ~= nil
end

local function engine_full()
  return redis.error_reply("ENGINEFULL the engine has reached maxmemory")
end

