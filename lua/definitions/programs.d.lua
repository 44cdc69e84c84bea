---@meta
-- # Programs
-- Plain scripts are already compiled and fused. These add reuse, control flow that stays in the VM,
-- and files. Arguments and results may be arrays or nested tables of arrays.

---@class neap
local np = {}

---A function that records `fn` once for each signature, and then runs the bytecode with no Lua
---inside. A signature is the arrays' shapes, dtypes and devices, the structure of tables, and the
---values of all other arguments: pass `np.scalar(x)` for a number that changes.
---```lua
---local step = np.compile(function(w, g, rate) return w - rate * g end)
---print(step(np.array { 1.0, 2.0 }, np.ones(2), np.scalar(0.5))) --> {0.5, 1.5}
---```
---@param fn function
---@return function
function np.compile(fn) end

---Runs `if_true(...)` or `if_false(...)`, and does not read `pred` into Lua. Both are recorded, and
---must return the same structure, shapes and dtypes.
---```lua
---local x = np.array { 1, -4 }
---print(np.cond(x:sum():gt(0), np.copy, np.negative, x)) --> {-1, 4}
---```
---@param pred neap.Value
---@param if_true function
---@param if_false function
---@param ... any
---@return any ...
function np.cond(pred, if_true, if_false, ...) end

---Replaces `...` with `body(...)` for as long as `test(...)` holds, and returns the last. `body`
---must keep their structure, shapes and dtypes. A Lua number takes the dtype that `body` gives it.
---```lua
---print(np.while_loop(function(x) return x:lt(100) end, function(x) return x * 3 end, 1)) --> 243
---```
---@param test function
---@param body function
---@param ... any
---@return any ...
function np.while_loop(test, body, ...) end

---Calls `carry, y = fn(carry, x)` for each `x` along the first axis of `xs`, and returns the last
---carry and the `y`s, stacked. `carry` and `y` may be nil.
---```lua
---local _, before = np.scan(function(sum, x) return sum + x, sum end, 0, np.array { 1, 2, 3 })
---print(before) --> {0, 1, 3}
---```
---@param fn function
---@param carry any
---@param xs any
---@return any carry
---@return any ys
function np.scan(fn, carry, xs) end

---Describes an argument for `export`. A string in the shape is a free size, so that one program
---serves them all. While the function is recorded, `a.shape` holds an opaque value there, which
---serves as a size in a shape and is an error in arithmetic.
---```lua
---print(np.spec({ "n", 3 }, "float32")) --> spec float32{n, 3}
---```
---@param shape integer|string|(integer|string)[]
---@param dtype? neap.Dtype
---@return userdata
function np.spec(shape, dtype) end

---Writes `fn`, for these specs or example arrays, as a `.nbc` file that names no device. The arrays
---that it captures are in the file.
---```lua
---local path = os.tmpname()
---np.export(path, function(x) return x - x:mean() end, np.spec { "n" })
---print(np.import(path)(np.array { 1.0, 2.0 })) --> {-0.5, 0.5}
---os.remove(path)
---```
---@param path string
---@param fn function
---@param ... any
function np.export(path, fn, ...) end

---Loads and verifies a `.nbc` file, and returns a function that runs where its arguments live.
---```lua
---local path = os.tmpname()
---np.export(path, np.sum, np.spec({ "n" }, "int64"))
---print(np.import(path) { 1, 2, 3 }) --> 6
---os.remove(path)
---```
---@param path string
---@return function
function np.import(path) end

-- # Gradients

---A function that gives the gradient of `fn`'s first result, a scalar, by its first argument: an
---array of floats, or nested tables of them. The gradient has that argument's structure and dtypes.
---`fn`'s further results follow it, undifferentiated.
---```lua
---print(np.grad(function(x) return (x ^ 3):sum() end)(np.array { 1.0, 2.0 })) --> { 3.0, 12.0}
---```
---@param fn function
---@return function
function np.grad(fn) end

---As `grad`, but the function gives `fn`'s first result, then the gradient, and then the rest.
---```lua
---local value, gradient = np.value_and_grad(function(p) return p.w * p.w end) { w = 3.0 }
---print(value + gradient.w) --> 15.0
---```
---@param fn function
---@return function
function np.value_and_grad(fn) end

---The same array, or nested tables of them, which a gradient treats as constant.
---```lua
---print(np.grad(function(x) return x * np.stop_gradient(x) end)(3.0)) --> 3.0
---```
---@param a neap.Value
---@return any
function np.stop_gradient(a) end
