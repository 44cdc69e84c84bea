-- Both sets of workloads, as one table.
local folder = arg[0]:match "^(.-)[^/]*$" .. "../benchmarks/"
local workloads = dofile(folder .. "workloads.lua")
for name, workload in pairs(dofile(folder .. "science.lua")) do
  workloads[name] = workload
end
return workloads
