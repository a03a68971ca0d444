-- Adds ARGV[1] to the count KEYS[1], which lasts ARGV[2] ms from its first addition.
local count = redis.call("INCRBY", KEYS[1], ARGV[1])
if redis.call("PTTL", KEYS[1]) < 0 then
  redis.call("PEXPIRE", KEYS[1], ARGV[2])
end
return count
