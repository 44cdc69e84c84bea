-- np.dist: the ranks of a job that mpirun has started.

---@type table, neap.Core
local np, core = ...

local MOST_GATHERED = 1 << 16 -- elements; past this, each rank reduces only its share
local REDUCTIONS = { "sum", "min", "max" }

---@return integer
local function rank() return (core.ranks()) end

---@return integer
local function size() return (select(2, core.ranks())) end

---@param value any
---@param what string names it in the error
---@return integer
local function some_rank(value, what)
  value = core.integer(value, what)
  if value < 1 or value > size() then
    core.fail("%s must be a rank, from 1 to %d, got %d", what, size(), value)
  end
  return value
end

---The ranks' arrays are combined by Neap's own kernels, and not by MPI. So every dtype works, NaN
---is treated as elsewhere, and the bits do not depend on the network.
---@param a neap.Value
---@param reduction? string
---@return neap.Array
local function all_reduce(a, reduction)
  local count = size()
  a, reduction = core.array(a), core.one_of(reduction, "the reduction", REDUCTIONS)
  local name = ("all_reduce by %s"):format(reduction)
  local function combine(parts, length)
    return np.astype(np[reduction](np.reshape(parts, { count, length }), 1), a.dtype)
  end
  if a.size * count <= MOST_GATHERED then
    return np.reshape(combine(core.move(name, "gather", a), a.size), a.shape)
  end
  core.move(name, "agree", a)
  local share, flat = (a.size + count - 1) // count, np.reshape(a, { -1 })
  if share * count > a.size then flat = np.pad(flat, { { 0, share * count - a.size } }) end
  local whole = core.move(name, "gather", combine(core.move(name, "deal", flat), share))
  return np.reshape(whole[{ { 1, a.size } }], a.shape)
end

---@param a neap.Value
---@return neap.Array
local function all_gather(a) return core.move("all_gather", "gather", a) end

---@param a neap.Value
---@param root integer
---@return neap.Array
local function broadcast(a, root)
  root = some_rank(root, "the root")
  return core.move(("broadcast from %d"):format(root), "broadcast", a, nil, root)
end

---@param a neap.Value
---@param to? integer
---@param from? integer
---@return neap.Array?
local function exchange(a, to, from)
  to, from = to and some_rank(to, "to") or nil, from and some_rank(from, "from") or nil
  return (core.move("exchange", "exchange", a, to, from))
end

local function barrier() core.move("barrier", "agree", false) end

np.dist = {
  rank = core.wrap("dist.rank", 0, rank),
  size = core.wrap("dist.size", 0, size),
  all_reduce = core.wrap("dist.all_reduce", 2, all_reduce),
  all_gather = core.wrap("dist.all_gather", 1, all_gather),
  broadcast = core.wrap("dist.broadcast", 2, broadcast),
  exchange = core.wrap("dist.exchange", 3, exchange),
  barrier = core.wrap("dist.barrier", 0, barrier),
}
