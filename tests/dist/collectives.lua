-- What np.dist gives on any number of ranks. Each works out what the others must have sent.
local t = ...
local np = require "neap"
local dist = np.dist
local rank, size = dist.rank(), dist.size()

local function array_of(owner, shape, dtype)
  return np.random.generator(owner):integers(0, 9, shape):astype(dtype or "int64")
end

local function everyones(shape, dtype)
  local list = {}
  for owner = 1, size do
    list[owner] = array_of(owner, shape, dtype)
  end
  return list
end

local function same(got, want)
  t.equal({ got.dtype, got.device, got.shape }, { want.dtype, want.device, want.shape })
  assert(np.array_equal(got, want))
end

t.test("every dtype is reduced, gathered and broadcast", function()
  for _, dtype in ipairs { "bool", "int8", "uint64", "float16", "bfloat16", "float32" } do
    local list = everyones({ 2, 3 }, dtype)
    for _, name in ipairs { "sum", "min", "max" } do
      same(dist.all_reduce(list[rank], name), np[name](np.stack(list), 1):astype(dtype))
    end
    same(dist.all_gather(list[rank].T), np.concatenate(list, 2).T)
    same(dist.broadcast(list[rank], size), list[size])
  end
end)

t.test("numbers, tables and empty arrays are arrays too", function()
  t.equal(dist.all_reduce(rank), size * (size + 1) // 2)
  t.equal(dist.all_gather(rank), np.range(1, size))
  t.equal(dist.broadcast({ rank, 0.5 }, 1), { 1, 0.5 })
  t.equal(dist.all_gather(np.zeros { 2, 0 }).shape, { 2 * size, 0 })
  t.equal(dist.all_reduce(np.zeros(0), "max").shape, { 0 })
  t.equal(dist.all_reduce(rank == size and np.nan or 1.0, "min"), np.nan)
end)

t.test("a large array is reduced in shares, which need not be even", function()
  local list = everyones { 7, 10007 }
  local total = dist.all_reduce(list[rank])
  same(total, np.stack(list):sum(1))
  total[1] = 0
end)

t.test("exchange passes arrays round a ring, along a line and within a pair", function()
  local next, previous = rank % size + 1, (rank - 2) % size + 1
  for _, shape in ipairs { { 0 }, { 3 }, { 50000 } } do
    same(dist.exchange(array_of(rank, shape), next, previous), array_of(previous, shape))
  end
  local got = dist.exchange(rank, rank < size and next or nil, rank > 1 and previous or nil)
  t.equal(got, rank > 1 and previous or nil)
  if rank == 1 or rank == size then
    t.equal(dist.exchange(rank, size + 1 - rank, size + 1 - rank), size + 1 - rank)
  end
  dist.barrier()
end)

t.test("each is a read", function()
  local hidden = np.ones(100) * 2
  t.raises(function() np.no_transfers(dist.all_reduce, hidden) end, "no_transfers")
end)

t.test("a call that would run once, or lose a gradient, is refused", function()
  t.raises(function() np.compile(dist.all_gather)(np.ones(2)) end, "outside np.compile")
  t.raises(function() np.compile(dist.barrier)() end, "outside np.compile")
  t.raises(function() np.grad(dist.all_reduce)(1.5) end, "not differentiable")
  t.equal(np.grad(function(x) return x * dist.all_reduce(2) end)(1.5), 2 * size)
end)

t.refusals(function() return { dist = dist } end, {
  { "dist.broadcast(1, 0)", "dist.broadcast", "root", "from 1 to " .. size },
  { "dist.exchange(1, dist.size() + 1, 1)", "to must be a rank" },
  { "dist.all_reduce(1, 'mean')", "mean", "sum" },
  { "dist.all_gather()", "nil" },
})
