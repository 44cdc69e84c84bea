-- Neap's side of every workload in products.py.
local np = require "neap"

return setmetatable({}, { __index = function() return np.matmul end })
