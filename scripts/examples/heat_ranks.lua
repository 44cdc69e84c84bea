-- Heat flow in a square plate, with a band of its rows on each rank. The result has the same bits
-- on any number of ranks.
--
--   mpirun -n 4 neap heat_ranks.lua [points along a side] [steps] [plate.npy]

local np = require "neap"
local dist = np.dist

local n = assert(math.tointeger(arg[1] or 256), "points must be an integer")
local steps = assert(math.tointeger(arg[2] or 2000), "steps must be an integer")
local rank, ranks = dist.rank(), dist.size()
assert(n % ranks == 0, "the points along a side must be a multiple of the ranks")

-- The plate's edges, which are held at zero, lie just outside these points.
local dx = 1 / (n + 1)
local dt = 0.2 * dx ^ 2 -- the method is stable up to 0.25
local height = n // ranks
local x, y = np.meshgrid(np.range(1, n) * dx, np.range((rank - 1) * height + 1, rank * height) * dx)

-- A sine wave keeps its shape and fades, the faster the shorter it is.
local function wave(across, down, time)
  local fade = math.exp(-(across ^ 2 + down ^ 2) * np.pi ^ 2 * time)
  return fade * np.sin(across * np.pi * x) * np.sin(down * np.pi * y)
end

local function exact(time)
  return wave(1, 1, time) + 0.8 * wave(1, 3, time)
end

-- The band has a halo: a copy of each neighbour's nearest row, or else the cold edge.
local u = np.pad(exact(0), 1)
local above, below = rank > 1 and rank - 1 or nil, rank < ranks and rank + 1 or nil
local before, inside, after = { 1, -3 }, { 2, -2 }, { 3, -1 }

local function step()
  local top, bottom = dist.exchange(u[-2], below, above), dist.exchange(u[2], above, below)
  if top then u[1] = top end
  if bottom then u[-1] = bottom end
  local here = u[{ inside, inside }]
  local around = u[{ before, inside }] + u[{ after, inside }]
    + u[{ inside, before }] + u[{ inside, after }]
  u[{ inside, inside }] = here + dt / dx ^ 2 * (around - 4 * here)
end

-- Every rank takes part in a collective, and one prints.
local function report(time)
  local band = u[{ inside, inside }]
  local hottest = dist.all_reduce(band:max(), "max"):item()
  local worst = dist.all_reduce(np.abs(band - exact(time)):max(), "max"):item()
  if rank == 1 then print(("%9.7f  %9.6f  %13.1e"):format(time, hottest, worst)) end
end

if rank == 1 then print("     time    hottest  largest error") end
for done = 1, steps do
  step()
  if done % math.ceil(steps / 5) == 0 or done == steps then report(done * dt) end
end

local plate = dist.all_gather(u[{ inside, inside }])
if rank == 1 then
  np.show(plate)
  if arg[3] then np.save(arg[3], plate) end
end
