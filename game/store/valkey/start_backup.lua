-- Makes the hash ARGV[4], to last ARGV[5] ms, even on a full engine. Returns 0 if it exists already.
lift_memory_limit()
return redis.call("HSETNX", ARGV[4], "started", "") == 1 and redis.call("PEXPIRE", ARGV[4], ARGV[5]) or 0
