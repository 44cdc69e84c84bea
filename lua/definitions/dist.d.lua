---@meta
-- # Across machines
-- Under `mpirun`, each [rank](distributed.md) runs the script. Without it there is one. Each call
-- reads its array, which must have the same shape and dtype on every rank that takes part.

---@class neap
local np = {}

np.dist = {}

---This process's rank, from 1.
---```lua
---print(np.dist.rank()) --> 1
---```
---@return integer
function np.dist.rank() end

---The number of ranks.
---```lua
---print(np.dist.size()) --> 1
---```
---@return integer
function np.dist.size() end

---The sum, least or greatest of each element over the ranks, in the dtype of `a`. Every rank gets the
---same bits.
---```lua
---print(np.dist.all_reduce({ 1, 2 }, "max")) --> {1, 2}
---```
---@param a neap.Value
---@param reduction? "sum"|"min"|"max"
---@return neap.Array
function np.dist.all_reduce(a, reduction) end

---Every rank's array, joined along axis 1 in order of rank. Arrays of rank 0 make a vector.
---```lua
---print(np.dist.all_gather(np.dist.rank())) --> {1}
---```
---@param a neap.Value
---@return neap.Array
function np.dist.all_gather(a) end

---The array of the rank `root`. The others' arrays give only the shape and dtype.
---```lua
---print(np.dist.broadcast({ 1, 2 }, 1)) --> {1, 2}
---```
---@param a neap.Value
---@param root integer
---@return neap.Array
function np.dist.broadcast(a, root) end

---Sends `a` to the rank `to`, and gives the array that the rank `from` sends here. Only those ranks
---take part. Either may be nil, and with no `from` the result is nil.
---```lua
---print(np.dist.exchange({ 1, 2 }, 1, 1)) --> {1, 2}
---```
---@param a neap.Value
---@param to? integer
---@param from? integer
---@return neap.Array?
function np.dist.exchange(a, to, from) end

---Waits until every rank has called this.
---```lua
---np.dist.barrier()
---print "all here" --> all here
---```
function np.dist.barrier() end
