-- Returns each queue's QueueSummary, as JSON.
local summaries, sizes = {}, redis.call("HGETALL", queues)
for at = 1, #sizes, 2 do
  local queue, held = sizes[at], 0
  local messages = redis.call("XLEN", stream(queue))
  for _, holding in ipairs(messages > 0 and redis.call("XPENDING", stream(queue), GROUP)[4] or {}) do
    if redis.call("ZSCORE", leases, holding[1]) then
      held = held + holding[2]
    end
  end
  local later = redis.call("XLEN", delayed(queue))
  table.insert(summaries, cjson.encode({ queue, messages + later, held, tonumber(sizes[at + 1]), later }))
end
return "[" .. table.concat(summaries, ",") .. "]"
