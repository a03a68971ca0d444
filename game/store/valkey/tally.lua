-- Adds ARGV[5] to the count named ARGV[4], which lasts ARGV[6] ms from its first addition.
local count = redis.call("INCRBY", ARGV[4], ARGV[5])
if redis.call("PTTL", ARGV[4]) < 0 then
  redis.call("PEXPIRE", ARGV[4], ARGV[6])
end
return count
