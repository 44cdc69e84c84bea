-- Times one workload in Neap; time_peer.py is its twin.
-- Usage: neap time.lua WORKLOADS.lua NAME FOLDER INPUT_COUNT
-- Prints the first call's seconds, the median call's and one call's bytes, and saves the results in
-- FOLDER.
local np = require "neap"
local here = arg[0]:match "^(.-)[^/]*$"
local measure, peak_resident = dofile(here .. "measure.lua"), dofile(here .. "resident.lua")
local workload, folder = dofile(arg[1])[arg[2]], arg[3]

local inputs = {}
for i = 1, tonumber(arg[4]) do
  inputs[i] = np.load(("%s/in%d.npy"):format(folder, i))
end
np.eval(table.unpack(inputs))

---@return neap.Array[]
local function call() return np.eval { workload(table.unpack(inputs)) } end

local first, median = measure(call)

-- The pool keeps freed arrays resident, so those are counted by their peak.
collectgarbage()
np.reset_stats()
local before = np.stats().bytes + peak_resident()
local results = call()
local needed = np.stats().peak_bytes + peak_resident() - before
for i, result in ipairs(results) do
  np.save(("%s/out%d.npy"):format(folder, i), result)
end
print(first, median, needed)
