-- Prints what bench.lua expects, from the CPU in float64. Each line is a workload, a size, and the
-- sketch of one result. This runs at packing time, while the CPU has its matrix libraries.
local here = arg[0]:match "^(.-)[^/]*$"
local workloads = dofile(here .. "workloads.lua")
local make_inputs = dofile(here .. "../benchmarks/inputs.lua")
local sketch = dofile(here .. "sketch.lua")

local names = {}
for name in pairs(workloads) do
  names[#names + 1] = name
end
table.sort(names)

for _, name in ipairs(names) do
  for _, size in ipairs { "full", "small" } do
    local inputs = make_inputs(name, size)
    for i, input in ipairs(inputs) do
      inputs[i] = input.dtype == "float32" and input:astype "float64" or input
    end
    for _, result in ipairs { workloads[name](table.unpack(inputs)) } do
      io.write(name, " ", size)
      for _, sum in ipairs(sketch(result)) do
        io.write((" %.17g"):format(sum))
      end
      io.write "\n"
    end
  end
end
