---@meta
-- What the C side gives the functions that are written in Lua. Each file here is called with
-- `np, core`, and `np` already has the public functions that are written in C. lua/definitions/
-- declares those, and the types such as neap.Array.

---@class neap.Core
local core = {}

---Wraps `fn` so that it refuses more than `most` arguments, and so that errors inside it name
---`name` and the user's line.
---@param name string
---@param most integer -1 for any number
---@param fn function
---@return function
function core.wrap(name, most, fn) end

---Sets `np[name]` to the wrapped function.
---@param name string
---@param most integer
---@param fn function
function core.define(name, most, fn) end

---As `define`, for a function whose first argument is an array: it is a method too.
---@param name string
---@param most integer
---@param fn function
function core.method(name, most, fn) end

---Gives a function, and its method if it has one, a second name.
---@param name string
---@param existing string
function core.alias(name, existing) end

---Raises "file:line: function: message" for the user's line. The format is string.format's.
---@param format string
---@param ... any
function core.fail(format, ...) end

---An array as it is; a number, boolean or table as a weak array. Anything else is an error.
---@param value any
---@return neap.Array
function core.array(value) end

---As `array`, but Lua's floats become int64 if all of them are whole.
---@param value any
---@return neap.Array
function core.indices(value) end

---The dtype that these operands promote to, with Lua's values weak.
---@param ... neap.Value
---@return neap.Dtype
function core.result_type(...) end

---`value` as an array of `dtype`, as assignment makes it: a Lua integer must fit.
---@param value neap.Value
---@param dtype neap.Dtype
---@return neap.Array
function core.coerce(value, dtype) end

---Puts a new array on the device that an option names. With nil it stays where its operands are or,
---if it has none, goes to the default device when the script gets it.
---@param a neap.Array
---@param device any
---@return neap.Array
function core.place(a, device) end

---`a`, let in to the device of `beside` if it is on the CPU.
---@param a neap.Array
---@param beside neap.Array
---@return neap.Array
function core.enter(a, beside) end

---The device of an array, or nil if it has none, as Lua's own values have not.
---@param a neap.Array
---@return string?
function core.device_of(a) end

---Marks `result` weak if it has rank 0 and all the operands are weak, and otherwise not weak.
---@param result neap.Array
---@param ... neap.Value
---@return neap.Array
function core.weak_like(result, ...) end

---Checks a table of options against the names allowed.
---@param options any nil gives an empty table
---@param names string[]
---@return table
function core.options(options, names) end

---Whether `value` is a table with a string key, as options are and shapes and axes are not.
---@param value any
---@return boolean
function core.is_options(value) end

---@param value any a dtype's name
---@param default? neap.Dtype used for nil
---@return neap.Dtype
---@return "bool"|"signed"|"unsigned"|"float" kind
---@return integer bytes
function core.dtype(value, default) end

---An integer, or a float with an integer value.
---@param value any
---@param what string names it in the error
---@return integer
function core.integer(value, what) end

---@param value any one size or a table of them
---@return integer[]
function core.shape(value) end

---An axis of an array of this rank, from 1, with negative ones resolved.
---@param value any
---@param rank integer
---@return integer
function core.axis(value, rank) end

---Reads `a[, axes][, options]` as every reduction takes them.
---@param extra string[] options allowed beside "axis" and "keepdims"
---@param ... any
---@return neap.Array a
---@return integer[] axes from 1, ascending; all of them if none was given
---@return boolean keepdims
---@return table options
function core.reduction(extra, ...) end

---How many elements those axes hold, as a weak int64 that the VM works out.
---@param a neap.Array
---@param axes integer[]
---@return neap.Array
function core.count(a, axes) end

---0, 1, ... n - 1 as int64.
---@param n integer
---@return neap.Array
function core.iota(n) end

---The 64 bits of Threefry-2x32-20 for each counter, as uint64.
---@param key neap.RandomKey
---@param counters neap.Array uint64
---@return neap.Array
function core.random_bits(key, counters) end

---`value`, but whatever depends on it is an error, when read, where `ok` is false.
---@param value neap.Value integers, which the message may show
---@param ok neap.Value
---@param rule string a name in compiler/check.h
---@param limit? integer for the message
---@return neap.Array
function core.require(value, ok, rule, limit) end

---Reduces the rows from each offset up to the next.
---@param rows neap.Array
---@param offsets neap.Array int64, from 0
---@param combination "sum"|"min"|"max"
---@return neap.Array
function core.segments(rows, offsets, combination) end

---The maps of a convolution, as compiler/convolution.h has it.
---@param images neap.Array
---@param filters neap.Array
---@param ... integer two strides, two paddings and two dilations
---@return neap.Array
function core.convolve(images, filters, ...) end

---Whether reading the array would cost no transfer and no wait.
---@param a neap.Value
---@return boolean
function core.is_host_known(a) end

---The array in a .npy file, or those of a .npz or .safetensors by name.
---@param path any
---@param device any nil for the default
---@return neap.Array|table<string, neap.Array>
function core.load(path, device) end

---@param path any
---@param device any nil for the default
---@return neap.Array
function core.load_image(path, device) end

---Reads the arrays and saves them. "npy" and "png" take one array and no names.
---@param path string
---@param format "npy"|"npz"|"safetensors"|"png"
---@param arrays neap.Array[]
---@param names string[]
---@param compressed? boolean
function core.save(path, format, arrays, names, compressed) end

---@alias neap.Terminal {columns: integer, rows: integer, is_capable: boolean, has_colour: boolean, has_unicode: boolean}

---What standard output, or standard error, can show.
---@param of_errors boolean
---@return neap.Terminal
function core.terminal(of_errors) end

---Writes to standard error.
---@param text string
function core.write_status(text) end

---Clears the bar's `finish` and, unless the script has been stopped, calls it.
---@param bar {finish: function?}
function core.close_bar(bar) end

---The number of the innermost function or body that is being recorded, or 0. They count up.
---@return integer
---@return integer branch the same for the branches of np.cond alone
function core.scope() end

---While a function is compiled, a table for its draws of random numbers: a list of `{stream, seed,
---draws}`. Then the step of each loop that is being recorded.
---@param scope? integer loops around this one, or that are this one, are left out
---@return table?
---@return neap.Array ...
function core.recording(scope) end

---A new uint64 input of the function that is being compiled.
---@return neap.Array
function core.new_seed() end

---Sets the function that gives a program's call each of its seeds.
---@param fn fun(draws: integer, stream: neap.Stream?): neap.RandomKey
function core.seeder(fn) end

---Whether `value` is a free size. Here, and not in a script, `+` and `*` work on one.
---@param value any
---@return boolean
function core.is_free(value) end

---64 bits from the operating system.
---@return integer
function core.entropy() end

---The ops of compiler/linalg.h, on float64.
---@param a neap.Array
---@param b neap.Array
---@return neap.Array
function core.solve(a, b) end

---@param a neap.Array
---@return neap.Array
function core.inverse(a) end

---@param a neap.Array
---@return neap.Array
function core.determinant(a) end

---@param a neap.Array
---@return neap.Array
function core.cholesky(a) end

---@param a neap.Array
---@param kind "qr"|"complete_qr"|"svd"|"full_svd"|"singular_values"|"eigh"
---@return neap.Array ... the factors
function core.factorise(a, kind) end

---@return integer rank
---@return integer size
function core.ranks() end

---A call of vm/dist/dist.h, which reads `a`. The result is on its device.
---@param name string that must be the same on each rank
---@param motion "agree"|"gather"|"deal"|"broadcast"|"exchange"
---@param a neap.Value
---@param to? integer
---@param from? integer or the root of a broadcast
---@return neap.Array
function core.move(name, motion, a, to, from) end

return core
