-- Long loops take linear work and bounded memory, with no help from collectgarbage.
local np, t = require "neap", ...
local MB = 1 << 20

t.test("a deep graph is evaluated along the way, by the same few kernels", function()
  local x = np.zeros(100)
  local cost = t.cost(function()
    for _ = 1, 300000 do
      x = x + 1
    end
    t.between(np.stats().kernels, 1, 300000)
    return x
  end)
  t.equal(x[-1], 300000)
  t.between(cost.extra_bytes, 0, 16 * MB)
  t.between(cost.compiles + cost.cache_hits, 0, 8)
end)

t.test("a deep chain of views is read, and another dropped unread", function()
  local kept, dropped = np.array { { 1, 2 }, { 3, 4 } }, np.ones { 2, 2 }
  for _ = 1, 50001 do
    kept, dropped = kept.T, dropped:flip(1)
  end
  t.equal(kept, { { 1, 3 }, { 2, 4 } })
end)

t.test("a graph that shares each node twice is not expanded into a tree", function()
  local x = np.ones { 100, 100 }
  for _ = 1, 60 do
    x = x + x.T
  end
  t.equal(x:max(), 2 ^ 60)
end)

t.test("one expression may add 10,000 distinct arrays", function()
  local total = 0
  for i = 1, 10000 do
    total = total + np.array { i, -i }
  end
  t.equal(total, { 50005000, -50005000 })
end)

t.test("a loop that reads only a summary does not redo its history", function()
  local x, steps = np.zeros(1000), 20000
  local cost = t.cost(function()
    for step = 1, steps do
      x = x + 1
      assert(x:sum():item() == 1000 * step)
    end
  end)
  t.between(cost.kernels, steps, 3 * steps)
  t.between(cost.compiles + cost.cache_hits, 0, 8)
  -- The work still behind x is a step or two, so its plan is no longer than a short chain's.
  t.between(#np.explain(x), 0, 5 * #np.explain(np.zeros(1000) + 1 + 1 + 1))
end)

t.test("updating one element does not copy the array", function()
  local x = np.eval(np.range(1, 10000000) * 0)
  local cost = t.cost(function()
    for i = 2, 20000 do
      x[i] = x[i - 1] + 1
    end
    return x
  end)
  t.equal(x[{ { 19999, 20001 } }], { 19998, 19999, 0 })
  t.between(cost.extra_bytes, 0, 40 * MB) -- half of one copy
end)

t.test("old values survive updates in place", function()
  local x = np.eval(np.zeros(100000))
  local history, windows = {}, {}
  for i = 1, 300 do
    history[i], windows[i] = x:copy(), x[{ { 1, 3 } }]
    x[i % 3 + 1] = i
    t.equal(x[i % 3 + 1], i)
  end
  for _, i in ipairs { 150, 300, 4, 299, 5 } do
    t.equal(history[i]:sum(), 3 * i - 6)
    t.equal(windows[i]:max(), i - 1)
  end
  t.equal(x:sum(), 897)
end)

t.test("dead buffers are freed though the collector cannot see their size", function()
  local steps = os.getenv "NEAP_TEST_ALL" == "1" and 1000 or 30
  local base = np.eval(np.zeros(5000000))
  for _, mode in ipairs { "incremental", "generational" } do
    local previous = collectgarbage(mode)
    local cost = t.cost(function()
      for step = 1, steps do
        assert(np.eval(base + step)[1]:item() == step)
      end
    end)
    collectgarbage(previous)
    t.between(cost.extra_bytes, 0, 400 * MB)
  end
end)

t.test("pending work does not hold unbounded data alive", function()
  local chunk, total = ("\1"):rep(8 * MB), 0
  local cost = t.cost(function()
    for _ = 1, 150 do
      total = total + np.frombytes(chunk, "uint8")
    end
    return total
  end)
  t.equal(total[-1], 150)
  t.between(cost.extra_bytes, 0, 600 * MB)
end)

t.test("bytes follows live buffers, and peak_bytes remembers", function()
  t.cost(function() end)
  local before = np.stats().bytes
  local held = { np.eval(np.range(1, MB) * 2) }
  t.near(np.stats().bytes - before, 8 * #held[1], MB)
  held[1] = nil
  collectgarbage()
  collectgarbage()
  t.near(np.stats().bytes, before, 1000)
  t.near(np.stats().peak_bytes - before, 8 * MB, MB)
  np.reset_stats()
  local stats = np.stats()
  t.equal({ stats.kernels, stats.compiles, stats.cache_hits }, { 0, 0, 0 })
  t.equal(stats.peak_bytes, stats.bytes)
end)

t.test("results are right with the collector stopped", function()
  collectgarbage "stop"
  local x = np.zeros(20000)
  for i = 1, 200 do
    x[i] = i
    x = np.eval(x + 1)
  end
  local still_stopped = not collectgarbage "isrunning"
  collectgarbage "restart"
  t.equal({ x[1]:item(), x[200]:item(), x[-1]:item(), still_stopped }, { 201, 201, 200, true })
end)

for name, step in pairs {
  ["means"] = function(x) return np.eval(x + 1), x:mean() end,
  ["elements"] = function(x) return np.eval(x + 1), x[7] end,
  ["elements of an array that is rewritten"] = function(x)
    local probe = x[7]
    x[{ { 2, -2 } }] = x[{ { 2, -2 } }] + 1
    return x, probe
  end,
  ["means of work that never ran"] = function(x) return x + 1, x:mean() end,
} do
  t.test("a history of " .. name .. " does not keep each step's array", function()
    local x, history = np.eval(np.zeros(MB // 8)), {}
    local cost = t.cost(function()
      for i = 1, 300 do
        x, history[i] = step(x)
      end
      history = np.stack(history)
      return history
    end)
    t.equal(history, np.range(0.0, 299))
    t.between(cost.extra_bytes, 0, 64 * MB)
  end)
end

t.test("sums taken between updates in place need no old versions", function()
  local x, total = np.eval(np.ones(MB // 8)), 0
  local cost = t.cost(function()
    for i = 1, 200 do
      x[i] = 0
      total = total + x:sum()
    end
    return total
  end)
  t.equal(total, 200 * MB / 8 - 100 * 201)
  t.between(cost.extra_bytes, 0, MB // 2)
end)

t.test("an assignment by an index array along a later axis copies nothing", function()
  local cache, step = np.eval(np.zeros { 4, 512, 64 }), np.ones { 4, 1, 64 }
  local cost = t.cost(function()
    for i = 1, 10 do
      cache = cache:dynamic_update_slice(step * i, np.array(i), 2)
      cache[{ {}, np.array { 1, -1 }, 1 }] = -1
      t.equal(cache:sum(), 4 * (32 * i * (i + 1) - 3))
    end
  end)
  t.between(cost.extra_bytes, 0, MB // 2)
end)

t.test("a view of a view of a view is not planned from the start at each read", function()
  local queue = np.eval(np.range(1, 500))
  for i = 2, 400 do
    queue = queue[{ { 2 } }]
    t.equal(queue[1], i)
  end
  t.between(tonumber(np.explain(queue + 1):match "(%d+) instructions"), 1, 40)
end)
