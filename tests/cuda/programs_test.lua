-- Programs on a GPU: where carries live, and what crosses between devices.
local t = ...
local np = require "neap"

local CUDA = { device = "cuda" }

t.test("an exported function runs where its arguments live", function()
  local path = os.tmpname()
  local weights = np.range(1, 100) * 0.5
  local function fn(x, w) return (x:expand_dims(2) * w):sum(2), x:sum() end
  np.export(path, function(x) return fn(x, weights) end, np.spec { "n" })
  local imported = np.import(path)
  os.remove(path)
  for _, n in ipairs { 0, 1, 7, 200 } do
    local x = np.range(1, n) / 3
    local rows, total = imported(x:to "cuda")
    t.equal({ rows.device, total.device, imported(x).device }, { "cuda:0", "cuda:0", "cpu" })
    t.equal({ rows:totable(), total:item() }, np.tree_map(np.totable, { fn(x, weights) }))
  end
  np.reset_stats()
  np.eval(imported(np.ones(300, CUDA)))
  t.equal(#np.transfers(), 0) -- the constants entered once
end)

t.test("a predicate that the host does not know is read once for each step", function()
  local x = np.eval(np.ones(500, CUDA) + 0)
  local function double()
    return np.while_loop(function(v) return v:sum():lt(3000) end, function(v) return v * 2 end, x)
  end
  np.reset_stats()
  local result = double()
  local moved = np.transfers()
  t.equal({ #moved, moved[1].reason, moved[1].bytes }, { 4, "read", 1 })
  t.equal(result[1], 8)
  t.contains(select(2, pcall(np.no_transfers, double)), "no_transfers", "predicate")
end)

t.test("a scan keeps its rows on the GPU", function()
  local xs = np.eval(np.ones({ 3, 100 }, CUDA) + 0)
  np.reset_stats()
  local sums, ys = np.scan(function(c, x) return c + 1, { c, (x * c):sum() } end, 1, xs)
  t.equal({ np.stats().transfers, np.stats().syncs, ys[2].device }, { 0, 0, "cuda:0" })
  t.equal({ sums:item(), ys[1]:totable(), ys[2]:totable() }, { 4, { 1, 2, 3 }, { 100, 200, 300 } })
end)

t.test("a compiled function keeps the devices that it was recorded with", function()
  local f = np.compile(function(x) return (x * 2):to "cuda" + 1, x end)
  local moved, kept = f(np.range(1, 100))
  t.equal({ moved.device, kept.device, moved[-1]:item() }, { "cuda:0", "cpu", 201 })
  t.raises(function() np.export("unwritten.nbc", f, np.spec { 2 }) end, "names no device", ":to")
  t.raises(function() np.cond(true, np.copy, function(x) return x:to "cuda" end, kept) end,
    "is cpu in one and cuda:0 in the other")
end)
