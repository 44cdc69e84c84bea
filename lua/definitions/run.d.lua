---@meta
-- # Read
-- A read runs the work behind an array, and brings the result to the host. `tostring(a)`, `print`
-- and `..` read too, and leave out the middle of an array of more than 1,000 elements.

---@class neap
local np = {}

---The only element of an array, as a Lua integer, float or boolean. A `uint64` wraps, as it does in
---`string.unpack`.
---```lua
---print(np.sum({ 1, 2 }):item() == 3) --> true
---```
---@param a neap.Value
---@return any
function np.item(a) end

---The elements as nested Lua tables, or for rank 0 as `item` gives it.
---```lua
---print(np.eye(2):totable()[2][2]) --> 1.0
---```
---@param a neap.Value
---@return any
function np.totable(a) end

---The elements as a string, row-major and in the machine's byte order.
---```lua
---print(np.array({ 72, 105 }, { dtype = "uint8" }):tobytes()) --> Hi
---```
---@param a neap.Value
---@return string
function np.tobytes(a) end

---Whether two arrays have the same shape and equal elements, as a Lua boolean.
---```lua
---print(np.array_equal({ 1, 2 }, { 1.0, 2.0 })) --> true
---```
---@param a neap.Value
---@param b neap.Value
---@param options? {equal_nan: boolean?}
---@return boolean
function np.array_equal(a, b, options) end

---Whether `isclose` holds everywhere, as a Lua boolean.
---```lua
---print(np.allclose({ 0.1 + 0.2 }, { 0.3 })) --> true
---```
---@param a neap.Value
---@param b neap.Value
---@param options? neap.Tolerance
---@return boolean
function np.allclose(a, b, options) end

-- # Run and measure

---Computes arrays, and nested tables of them, on their own devices, waits, and returns its
---arguments. A view of a computed array stays a view, unless it is a sliver of a large one.
---```lua
---local x = np.eval(np.range(1, 1000) * 2)
---print(np.stats().bytes >= 8 * x.size) --> true
---```
---@generic T
---@param a T
---@param ... neap.Value
---@return T
---@return any ...
function np.eval(a, ...) end

---The plan for these arrays, or tables of them, as text and without running it: each kernel's
---device, loops and source lines, why each fusion stopped, each transfer, and the bytecode. A last
---table `{ source = true }` adds each kernel's LLVM IR or CUDA source.
---```lua
---local plan = np.explain(np.range(1, 1000):sqrt():sum())
---print(plan:match "kernel %d") --> kernel 1
---```
---@param a neap.Value
---@param ... neap.Value
---@return string
function np.explain(a, ...) end

---@class neap.Stats
---@field kernels integer
---@field compiles integer
---@field cache_hits integer
---@field bytes integer
---@field peak_bytes integer
---@field transfers integer
---@field transfer_bytes integer
---@field syncs integer

---The counters since `reset_stats`:
---
---| Counter | |
---| --- | --- |
---| `kernels` | launches on any tier or device, and library calls |
---| `compiles`, `cache_hits` | kernels that this process compiled, and kernels loaded from disk |
---| `bytes`, `peak_bytes` | in live buffers on all devices now, and at most |
---| `transfers`, `transfer_bytes` | copies between devices |
---| `syncs` | times that the host waited for a device |
---```lua
---np.eval(np.exp(np.range(1, 1000) / 1000):sum())
---print(np.stats().kernels) --> 1
---```
---@return neap.Stats
function np.stats() end

---Starts the counters again, and empties the list of `transfers`.
---```lua
---np.eval(np.range(1, 1000) * 2)
---np.reset_stats()
---print(np.stats().kernels) --> 0
---```
function np.reset_stats() end

---Seconds on a monotonic clock. Work runs only when it is read or evaluated, so time that.
---```lua
---local start = np.clock()
---np.eval(np.range(1, 1000):sum())
---print(np.clock() >= start) --> true
---```
---@return number
function np.clock() end

-- # Devices and transfers
-- [Devices](devices.md) says where results live and when data moves.

---The names of the devices: `"cpu"`, then `"cuda:0"` and so on.
---```lua
---print(np.devices()[1]) --> cpu
---```
---@return string[]
function np.devices() end

---The default device, where new arrays live.
---```lua
---print(np.device()) --> cpu
---```
---@return string
function np.device() end

---Sets the default device. `"cuda"` is `"cuda:0"`, and `"auto"` is the first GPU that can be used,
---or else the CPU.
---```lua
---np.set_device "auto"
---print(np.zeros(2).device == np.device()) --> true
---```
---@param name string
function np.set_device(name) end

---Calls `fn(...)` with this default device, and returns its results.
---```lua
---print(np.on("cpu", np.zeros, 2).device) --> cpu
---```
---@param name string
---@param fn function
---@param ... any
---@return any ...
function np.on(name, fn, ...) end

---A new array of the same value on that device. Its data moves when work there first needs it.
---```lua
---print(np.range(1, 3):to("auto"):sum()) --> 6
---```
---@param a neap.Value
---@param name string
---@return neap.Array
function np.to(a, name) end

---The last 10,000 transfers, each as `{ from, to, bytes, reason, where }`. `where` is the
---`file:line` of the boundary that caused it.
---```lua
---print(np.range(1, 1000):sum(), #np.transfers()) --> 500500 0
---```
---@return {from: string, to: string, bytes: integer, reason: "enter"|"to"|"read", where: string}[]
function np.transfers() end

---Calls `fn(...)` and returns its results. Inside it,
---[whatever would stall a GPU](devices.md#when-data-moves) is an error, on the CPU too.
---```lua
---local x = np.range(1, 1000)
---print(np.no_transfers(np.sum, x)) --> 500500
---print((pcall(np.no_transfers, np.totable, x))) --> false
---```
---@param fn function
---@param ... any
---@return any ...
function np.no_transfers(fn, ...) end
