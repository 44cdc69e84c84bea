---@meta neap
-- Made by scripts/reference/generate.lua. Edit lua/definitions/, not this file.

---@class neap
local np = {}

---@alias neap.SortOptions {axis: integer?, descending: boolean?, stable: boolean?}

---@alias neap.Dtype "bool"|"int8"|"int16"|"int32"|"int64"|"uint8"|"uint16"|"uint32"|"uint64"|"float16"|"bfloat16"|"float32"|"float64"
---@alias neap.Value neap.Array|number|boolean|table
---@alias neap.Shape integer|integer[]
---@alias neap.Axes integer|integer[]

---@class neap.Array
---@field [integer|table|neap.Array] neap.Array|any
---@operator add(neap.Value): neap.Array
---@operator sub(neap.Value): neap.Array
---@operator mul(neap.Value): neap.Array
---@operator div(neap.Value): neap.Array
---@operator idiv(neap.Value): neap.Array
---@operator mod(neap.Value): neap.Array
---@operator pow(neap.Value): neap.Array
---@operator band(neap.Value): neap.Array
---@operator bor(neap.Value): neap.Array
---@operator bxor(neap.Value): neap.Array
---@operator shl(neap.Value): neap.Array
---@operator shr(neap.Value): neap.Array
---@operator unm: neap.Array
---@operator bnot: neap.Array
---@operator len: integer
---@operator concat(any): string
local Array = {}

---@alias neap.CreateOptions {dtype: neap.Dtype?, device: string?}

---@alias neap.FloatInfo {dtype: neap.Dtype, bits: integer, eps: number, epsneg: number, max: number, min: number, tiny: number, smallest_normal: number, smallest_subnormal: number, precision: integer, resolution: number, nmant: integer, nexp: integer, iexp: integer, machep: integer, negep: integer, minexp: integer, maxexp: integer}

np.dist = {}

---@alias neap.Tolerance {rtol: neap.Value?, atol: neap.Value?, equal_nan: boolean?}

---@class neap.LoadCsvOptions
---@field columns? (string|integer)[]|string|integer those to keep, by name or number, in this order
---@field separator? string one character; `" "` is any run of spaces and tabs
---@field header? boolean whether the first row holds names
---@field missing? number|string|string[] the value for missing cells, or more spellings of them
---@field dtype? neap.Dtype `float64` by default
---@field device? string
---@field decimal? "."|","
---@field skiprows? integer|integer[] how many of the first lines to leave out, or which lines
---@field max_rows? integer the most rows of data to read
---@field comments? string|false what comment lines start with
---@field encoding? string a name that `iconv -l` lists

---@alias neap.TakeOptions {axis: integer?, mode: "raise"|"clip"|"wrap"|"fill"|nil, fill_value: neap.Value?}

np.linalg = {}

---@alias neap.QrMode "reduced"|"complete"|"r"

np.nn = {}

---@alias neap.Pair integer|integer[]

---@alias neap.ConvolveMode "full"|"same"|"valid"

np.ragged = {}

np.random = {}

---@alias neap.UniformOptions {low: neap.Value?, high: neap.Value?, dtype: neap.Dtype?, device: string?}
---@alias neap.NormalOptions {mean: neap.Value?, std: neap.Value?, dtype: neap.Dtype?, device: string?}
---@alias neap.ChoiceOptions {p: neap.Value?, replace: boolean?, device: string?}

---@class neap.Generator
---@field seed fun(self: neap.Generator, n?: integer)
---@field uniform fun(self: neap.Generator, shape: neap.Shape, options?: neap.UniformOptions): neap.Array
---@field normal fun(self: neap.Generator, shape: neap.Shape, options?: neap.NormalOptions): neap.Array
---@field integers fun(self: neap.Generator, low: neap.Value, high: neap.Value, shape: neap.Shape, options?: neap.CreateOptions): neap.Array
---@field permutation fun(self: neap.Generator, set: neap.Value, options?: {device: string?}): neap.Array
---@field choice fun(self: neap.Generator, set: neap.Value, shape: neap.Shape, options?: neap.ChoiceOptions): neap.Array
---@field categorical fun(self: neap.Generator, logits: neap.Value): neap.Array

---@alias neap.PadMode "constant"|"edge"|"reflect"|"symmetric"|"wrap"

---@alias neap.ReduceOptions {axis: neap.Axes?, keepdims: boolean?}
---@alias neap.SumOptions {axis: neap.Axes?, keepdims: boolean?, dtype: neap.Dtype?}
---@alias neap.SpreadOptions {axis: neap.Axes?, keepdims: boolean?, ddof: number?, dtype: neap.Dtype?}

---@class neap.Stats
---@field kernels integer
---@field compiles integer
---@field cache_hits integer
---@field bytes integer
---@field peak_bytes integer
---@field transfers integer
---@field transfer_bytes integer
---@field syncs integer

---@alias neap.QuantileMethod "linear"|"lower"|"higher"|"nearest"|"midpoint"
---@alias neap.QuantileOptions {axis: neap.Axes?, keepdims: boolean?, method: neap.QuantileMethod?}

---The size of each axis, in a new table.
---```lua
---print(np.zeros({ 2, 3 }).shape[2]) --> 3
---```
---@type integer[]
Array.shape = nil

---The type of the elements.
---```lua
---print(np.array({ 1, 2 }).dtype) --> int64
---```
---@type neap.Dtype
Array.dtype = nil

---The device where the array lives.
---```lua
---print(np.zeros(2):to("cpu").device) --> cpu
---```
---@type string
Array.device = nil

---The number of axes.
---```lua
---print(np.zeros({ 2, 3 }).ndim) --> 2
---```
---@type integer
Array.ndim = nil

---The number of elements.
---```lua
---print(np.zeros({ 2, 3 }).size) --> 6
---```
---@type integer
Array.size = nil

---The array with its axes reversed. It is read-only.
---```lua
---print(np.array({ { 1, 2 } }).T) --> {{1}, {2}}
---```
---@type neap.Array
Array.T = nil

---An array from a number, a boolean, nested tables or another array. A table of Lua integers is
---`int64`; with any float in it, or empty, it is `float64`.
---```lua
---print(np.array { { 1, 2 }, { 3, 4 } }) --> {{1, 2}, {3, 4}}
---print(np.array({ 1, 2 }, { dtype = "float32" })) --> {1.0, 2.0}
---```
---@param values neap.Value
---@param options? neap.CreateOptions
---@return neap.Array
function np.array(values, options) end
Array.array = np.array

---An array of the same value, which can be assigned into apart from `a`. No data is copied until
---one of them changes. The copy of a view is stored in its own order when it is evaluated.
---```lua
---local a = np.array { 1, 2 }
---local b = a:copy()
---b[1] = 9
---print(a, b) --> {1, 2} {9, 2}
---```
---@param a neap.Value
---@return neap.Array
function np.copy(a) end
Array.copy = np.copy

---A [weak](language.md#numbers) array of rank 0, which takes its partner's dtype as a Lua number
---does.
---```lua
---print((np.ones(2, { dtype = "float32" }) * np.scalar(0.5)).dtype) --> float32
---```
---@param x number|boolean
---@return neap.Array
function np.scalar(x) end

---Zeros, `float64` by default.
---```lua
---print(np.zeros { 2, 2 }) --> {{0.0, 0.0}, {0.0, 0.0}}
---```
---@param shape neap.Shape
---@param options? neap.CreateOptions
---@return neap.Array
function np.zeros(shape, options) end

---Ones, `float64` by default.
---```lua
---print(np.ones(3, { dtype = "int32" })) --> {1, 1, 1}
---```
---@param shape neap.Shape
---@param options? neap.CreateOptions
---@return neap.Array
function np.ones(shape, options) end

---`value`, broadcast to `shape`, and by default in its own dtype.
---```lua
---print(np.full({ 2, 2 }, { 7, 8 })) --> {{7, 8}, {7, 8}}
---```
---@param shape neap.Shape
---@param value neap.Value
---@param options? neap.CreateOptions
---@return neap.Array
function np.full(shape, value, options) end

---Zeros of `a`'s shape, and by default its dtype and device.
---```lua
---print(np.zeros_like { 4, 5 }) --> {0, 0}
---```
---@param a neap.Value
---@param options? neap.CreateOptions
---@return neap.Array
function np.zeros_like(a, options) end
Array.zeros_like = np.zeros_like

---Ones of `a`'s shape, and by default its dtype and device.
---```lua
---print(np.ones_like { 4.5, 5.5 }) --> {1.0, 1.0}
---```
---@param a neap.Value
---@param options? neap.CreateOptions
---@return neap.Array
function np.ones_like(a, options) end
Array.ones_like = np.ones_like

---`value` in `a`'s shape, and by default its dtype and device.
---```lua
---print(np.full_like({ 4.5, 5.5 }, 7)) --> {7.0, 7.0}
---```
---@param a neap.Value
---@param value neap.Value
---@param options? neap.CreateOptions
---@return neap.Array
function np.full_like(a, value, options) end
Array.full_like = np.full_like

---A matrix of `N` rows and `M` columns, square and `float64` by default, with ones on the diagonal
---or on the one `k` places above it.
---```lua
---print(np.eye(2, 3, { k = 1, dtype = "int8" })) --> {{0, 1, 0}, {0, 0, 1}}
---```
---@param N integer
---@param M? integer|{M: integer?, k: integer?, dtype: neap.Dtype?, device: string?}
---@param options? {M: integer?, k: integer?, dtype: neap.Dtype?, device: string?}
---@return neap.Array
function np.eye(N, M, options) end

---The values of Lua's `for i = first, last, step`: integers if `first` and `step` are. Element i is
---`first + (i - 1) * step`, and there is each such element that does not pass `last`.
---```lua
---print(np.range(1, 4), np.range(0, 1, 0.5)) --> {1, 2, 3, 4} {0.0, 0.5, 1.0}
---```
---@param first number
---@param last number
---@param step? number|{step: number?, dtype: neap.Dtype?, device: string?}
---@param options? {step: number?, dtype: neap.Dtype?, device: string?}
---@return neap.Array
function np.range(first, last, step, options) end

---NumPy's range, from `start` up to but not including `stop`. One number alone is `stop`, and the
---range then starts at 0.
---```lua
---print(np.arange(3), np.arange(2, 8, 2)) --> {0, 1, 2} {2, 4, 6}
---```
---@param start number
---@param stop? number|{start: number?, stop: number?, step: number?, dtype: neap.Dtype?, device: string?}
---@param step? number|{start: number?, stop: number?, step: number?, dtype: neap.Dtype?, device: string?}
---@param options? {start: number?, stop: number?, step: number?, dtype: neap.Dtype?, device: string?}
---@return neap.Array
function np.arange(start, stop, step, options) end

---`num` evenly spaced values, 50 by default, ending exactly at `stop` unless `endpoint` is false.
---If the ends are arrays, the values run along a new first axis.
---```lua
---print(np.linspace(0, 1, 3)) --> {0.0, 0.5, 1.0}
---```
---@param start number|table|neap.Array
---@param stop number|table|neap.Array
---@param num? integer|{num: integer?, endpoint: boolean?, dtype: neap.Dtype?, device: string?}
---@param options? {num: integer?, endpoint: boolean?, dtype: neap.Dtype?, device: string?}
---@return neap.Array
function np.linspace(start, stop, num, options) end

---One grid of coordinates for each vector. The first vector runs along axis 2 and the second along
---axis 1, unless `indexing` is `"ij"`.
---```lua
---local x, y = np.meshgrid({ 1, 2 }, { 7, 8 })
---print(x, y) --> {{1, 2}, {1, 2}} {{7, 7}, {8, 8}}
---```
---@param x neap.Value
---@param ... neap.Value more vectors, then the options `{ indexing, dtype, device }`
---@return neap.Array ...
function np.meshgrid(x, ...) end
Array.meshgrid = np.meshgrid

---An array from a string of its elements, row-major and in the machine's byte order. It is a vector
---unless `shape` is given, in which one size may be -1.
---```lua
---print(np.frombytes(string.pack("i2i2", 3, 4), "int16")) --> {3, 4}
---```
---@param bytes string
---@param dtype neap.Dtype
---@param shape? neap.Shape|{shape: neap.Shape?, device: string?}
---@param options? {shape: neap.Shape?, device: string?}
---@return neap.Array
function np.frombytes(bytes, dtype, shape, options) end

---π.
---```lua
---print(np.pi) --> 3.1415926535898
---```
---@type number
np.pi = nil

---The base of natural logarithms.
---```lua
---print(np.e) --> 2.718281828459
---```
---@type number
np.e = nil

---Infinity.
---```lua
---print(-np.inf) --> -inf
---```
---@type number
np.inf = nil

---Not a number.
---```lua
---print(np.nan == np.nan) --> false
---```
---@type number
np.nan = nil

---In an index, adds an axis of size 1.
---```lua
---print(np.range(1, 2)[np.newaxis]) --> {{1, 2}}
---```
---@type string
np.newaxis = nil

---Neap's version, as major.minor.patch.
---```lua
---print(type(np.version)) --> string
---```
---@type string
np.version = nil

---The limits of a float dtype, as Lua numbers under NumPy's names: `bits`, `eps`, `max`, `min`,
---`tiny`, `smallest_subnormal`, `precision`, `nmant` and the rest.
---```lua
---print(np.finfo("float16").max) --> 65504.0
---```
---@param dtype neap.Dtype
---@return neap.FloatInfo
function np.finfo(dtype) end

---The `bits`, `min` and `max` of an integer dtype. The `max` of `uint64` wraps to -1, as it does
---from `item`.
---```lua
---print(np.iinfo("int8").min) --> -128
---```
---@param dtype neap.Dtype
---@return {dtype: neap.Dtype, bits: integer, min: integer, max: integer}
function np.iinfo(dtype) end

---Whether a value is an array.
---```lua
---print(np.isarray(np.zeros(2)), np.isarray { 1, 2 }) --> true false
---```
---@param value any
---@return boolean
function np.isarray(value) end
Array.isarray = np.isarray

---The only element of an array, as a Lua integer, float or boolean. A `uint64` wraps, as it does in
---`string.unpack`.
---```lua
---print(np.sum({ 1, 2 }):item() == 3) --> true
---```
---@param a neap.Value
---@return any
function np.item(a) end
Array.item = np.item

---The elements as nested Lua tables, or for rank 0 as `item` gives it.
---```lua
---print(np.eye(2):totable()[2][2]) --> 1.0
---```
---@param a neap.Value
---@return any
function np.totable(a) end
Array.totable = np.totable

---The elements as a string, row-major and in the machine's byte order.
---```lua
---print(np.array({ 72, 105 }, { dtype = "uint8" }):tobytes()) --> Hi
---```
---@param a neap.Value
---@return string
function np.tobytes(a) end
Array.tobytes = np.tobytes

---Whether two arrays have the same shape and equal elements, as a Lua boolean.
---```lua
---print(np.array_equal({ 1, 2 }, { 1.0, 2.0 })) --> true
---```
---@param a neap.Value
---@param b neap.Value
---@param options? {equal_nan: boolean?}
---@return boolean
function np.array_equal(a, b, options) end
Array.array_equal = np.array_equal

---Whether `isclose` holds everywhere, as a Lua boolean.
---```lua
---print(np.allclose({ 0.1 + 0.2 }, { 0.3 })) --> true
---```
---@param a neap.Value
---@param b neap.Value
---@param options? neap.Tolerance
---@return boolean
function np.allclose(a, b, options) end
Array.allclose = np.allclose

---`a + b`.
---```lua
---print(np.add({ 1, 2 }, 10)) --> {11, 12}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.add(a, b) end
Array.add = np.add

---`a - b`.
---```lua
---print(np.subtract({ 5, 7 }, 2)) --> {3, 5}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.subtract(a, b) end
Array.subtract = np.subtract

---`a * b`.
---```lua
---print(np.multiply({ 1, 2 }, { 3, 4 })) --> {3, 8}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.multiply(a, b) end
Array.multiply = np.multiply

---`a / b`. Integers give `float64`.
---```lua
---print(np.divide({ 1, 3 }, 2)) --> {0.5, 1.5}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.divide(a, b) end
np.true_divide = np.divide
Array.divide = np.divide
Array.true_divide = np.true_divide

---`a // b`, rounded down.
---```lua
---print(np.floor_divide({ -7, -3 }, 2)) --> {-4, -2}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.floor_divide(a, b) end
Array.floor_divide = np.floor_divide

---`a % b`, with the sign of `b`.
---```lua
---print(np.remainder({ 7, -7 }, 3)) --> {1, 2}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.remainder(a, b) end
np.mod = np.remainder
Array.remainder = np.remainder
Array.mod = np.mod

---`a ^ b`. Integers give integers.
---```lua
---print(np.pow({ 2, 3 }, 2)) --> {4, 9}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.pow(a, b) end
np.power = np.pow
Array.pow = np.pow
Array.power = np.power

---`-a`.
---```lua
---print(np.negative { 1, 2 }) --> {-1, -2}
---```
---@param a neap.Value
---@return neap.Array
function np.negative(a) end
Array.negative = np.negative

---The absolute value.
---```lua
---print(np.abs { -1, 2 }) --> {1, 2}
---```
---@param a neap.Value
---@return neap.Array
function np.abs(a) end
np.absolute = np.abs
Array.abs = np.abs
Array.absolute = np.absolute

----1, 0 or 1, and NaN for NaN.
---```lua
---print(np.sign { -5, 0, 5 }) --> {-1, 0, 1}
---```
---@param a neap.Value
---@return neap.Array
function np.sign(a) end
Array.sign = np.sign

---`a * a`.
---```lua
---print(np.square { 2, 3 }) --> {4, 9}
---```
---@param a neap.Value
---@return neap.Array
function np.square(a) end
Array.square = np.square

---`1 / a` in `a`'s dtype, so truncated for integers.
---```lua
---print(np.reciprocal { 2.0, 4.0 }) --> {0.5 , 0.25}
---```
---@param a neap.Value
---@return neap.Array
function np.reciprocal(a) end
Array.reciprocal = np.reciprocal

---The lesser of each pair.
---```lua
---print(np.minimum({ 1, 5 }, 3)) --> {1, 3}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.minimum(a, b) end
Array.minimum = np.minimum

---The greater of each pair.
---```lua
---print(np.maximum({ 1, 5 }, 3)) --> {3, 5}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.maximum(a, b) end
Array.maximum = np.maximum

---The size of `a` with the sign of `b`.
---```lua
---print(np.copysign(2.5, -1)) --> -2.5
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.copysign(a, b) end
Array.copysign = np.copysign

---Rounds down, keeping the dtype.
---```lua
---print(np.floor(-1.5)) --> -2.0
---```
---@param a neap.Value
---@return neap.Array
function np.floor(a) end
Array.floor = np.floor

---Rounds up, keeping the dtype.
---```lua
---print(np.ceil(-1.5)) --> -1.0
---```
---@param a neap.Value
---@return neap.Array
function np.ceil(a) end
Array.ceil = np.ceil

---Rounds towards zero, keeping the dtype.
---```lua
---print(np.trunc(-1.7)) --> -1.0
---```
---@param a neap.Value
---@return neap.Array
function np.trunc(a) end
Array.trunc = np.trunc

---Rounds to a whole float, with halves going to the even one.
---```lua
---print(np.rint { 1.5, 2.5 }) --> {2.0, 2.0}
---```
---@param a neap.Value
---@return neap.Array
function np.rint(a) end
Array.rint = np.rint

---The square root.
---```lua
---print(np.sqrt { 4, 9 }) --> {2.0, 3.0}
---```
---@param a neap.Value
---@return neap.Array
function np.sqrt(a) end
Array.sqrt = np.sqrt

---The cube root.
---```lua
---print(np.cbrt { -8 }) --> {-2.0}
---```
---@param a neap.Value
---@return neap.Array
function np.cbrt(a) end
Array.cbrt = np.cbrt

---`sqrt(a ^ 2 + b ^ 2)`, without overflow.
---```lua
---print(np.hypot({ 3 }, 4)) --> {5.0}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.hypot(a, b) end
Array.hypot = np.hypot

---e to the power `a`.
---```lua
---print(np.exp { 1 }) --> {2.7182818}
---```
---@param a neap.Value
---@return neap.Array
function np.exp(a) end
Array.exp = np.exp

---2 to the power `a`.
---```lua
---print(np.exp2 { 3 }) --> {8.0}
---```
---@param a neap.Value
---@return neap.Array
function np.exp2(a) end
Array.exp2 = np.exp2

---`exp(a) - 1`, accurate near 0.
---```lua
---print(np.expm1 { 1e-20 }) --> {1.0e-20}
---```
---@param a neap.Value
---@return neap.Array
function np.expm1(a) end
Array.expm1 = np.expm1

---The natural logarithm.
---```lua
---print(np.log { 2 }) --> {0.69314718}
---```
---@param a neap.Value
---@return neap.Array
function np.log(a) end
Array.log = np.log

---The logarithm to base 2.
---```lua
---print(np.log2 { 8 }) --> {3.0}
---```
---@param a neap.Value
---@return neap.Array
function np.log2(a) end
Array.log2 = np.log2

---The logarithm to base 10.
---```lua
---print(np.log10 { 100 }) --> {2.0}
---```
---@param a neap.Value
---@return neap.Array
function np.log10(a) end
Array.log10 = np.log10

---`log(1 + a)`, accurate near 0.
---```lua
---print(np.log1p { 1e-20 }) --> {1.0e-20}
---```
---@param a neap.Value
---@return neap.Array
function np.log1p(a) end
Array.log1p = np.log1p

---`log(exp(a) + exp(b))`, without overflow.
---```lua
---print(np.logaddexp({ 1000 }, 1000)) --> {1000.6931}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.logaddexp(a, b) end
Array.logaddexp = np.logaddexp

---The sine, of radians.
---```lua
---print(np.sin { np.pi / 6 }) --> {0.5}
---```
---@param a neap.Value
---@return neap.Array
function np.sin(a) end
Array.sin = np.sin

---The cosine.
---```lua
---print(np.cos { np.pi / 3 }) --> {0.5}
---```
---@param a neap.Value
---@return neap.Array
function np.cos(a) end
Array.cos = np.cos

---The tangent.
---```lua
---print(np.tan { np.pi / 4 }) --> {1.0}
---```
---@param a neap.Value
---@return neap.Array
function np.tan(a) end
Array.tan = np.tan

---The inverse of `sin`, from -π/2 to π/2.
---```lua
---print(np.asin { 1 }) --> {1.5707963}
---```
---@param a neap.Value
---@return neap.Array
function np.asin(a) end
np.arcsin = np.asin
Array.asin = np.asin
Array.arcsin = np.arcsin

---The inverse of `cos`, from 0 to π.
---```lua
---print(np.acos { -1 }) --> {3.1415927}
---```
---@param a neap.Value
---@return neap.Array
function np.acos(a) end
np.arccos = np.acos
Array.acos = np.acos
Array.arccos = np.arccos

---The inverse of `tan`, from -π/2 to π/2.
---```lua
---print(np.atan { 1 }) --> {0.78539816}
---```
---@param a neap.Value
---@return neap.Array
function np.atan(a) end
np.arctan = np.atan
Array.atan = np.atan
Array.arctan = np.arctan

---The angle of the point (x, y), from -π to π.
---```lua
---print(np.atan2({ 1 }, -1)) --> {2.3561945}
---```
---@param y neap.Value
---@param x neap.Value
---@return neap.Array
function np.atan2(y, x) end
np.arctan2 = np.atan2
Array.atan2 = np.atan2
Array.arctan2 = np.arctan2

---The hyperbolic sine.
---```lua
---print(np.sinh { 1 }) --> {1.1752012}
---```
---@param a neap.Value
---@return neap.Array
function np.sinh(a) end
Array.sinh = np.sinh

---The hyperbolic cosine.
---```lua
---print(np.cosh { 1 }) --> {1.5430806}
---```
---@param a neap.Value
---@return neap.Array
function np.cosh(a) end
Array.cosh = np.cosh

---The hyperbolic tangent.
---```lua
---print(np.tanh { 1 }) --> {0.76159416}
---```
---@param a neap.Value
---@return neap.Array
function np.tanh(a) end
Array.tanh = np.tanh

---The inverse of `sinh`.
---```lua
---print(np.asinh { 1 }) --> {0.88137359}
---```
---@param a neap.Value
---@return neap.Array
function np.asinh(a) end
np.arcsinh = np.asinh
Array.asinh = np.asinh
Array.arcsinh = np.arcsinh

---The inverse of `cosh`.
---```lua
---print(np.acosh { 2 }) --> {1.3169579}
---```
---@param a neap.Value
---@return neap.Array
function np.acosh(a) end
np.arccosh = np.acosh
Array.acosh = np.acosh
Array.arccosh = np.arccosh

---The inverse of `tanh`.
---```lua
---print(np.atanh { 0.5 }) --> {0.54930614}
---```
---@param a neap.Value
---@return neap.Array
function np.atanh(a) end
np.arctanh = np.atanh
Array.atanh = np.atanh
Array.arctanh = np.arctanh

---The error function.
---```lua
---print(np.erf { 1 }) --> {0.84270079}
---```
---@param a neap.Value
---@return neap.Array
function np.erf(a) end
Array.erf = np.erf

---`1 - erf(a)`, accurate for large `a`.
---```lua
---print(np.erfc { 1 }) --> {0.15729921}
---```
---@param a neap.Value
---@return neap.Array
function np.erfc(a) end
Array.erfc = np.erfc

---Where `a` equals `b`.
---```lua
---print(np.eq({ 1, 2 }, 2)) --> {false, true}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.eq(a, b) end
np.equal = np.eq
Array.eq = np.eq
Array.equal = np.equal

---Where `a` does not equal `b`.
---```lua
---print(np.ne({ 1, 2 }, 2)) --> { true, false}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.ne(a, b) end
np.not_equal = np.ne
Array.ne = np.ne
Array.not_equal = np.not_equal

---Where `a` is less than `b`.
---```lua
---print(np.lt({ 1, 2 }, 2)) --> { true, false}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.lt(a, b) end
np.less = np.lt
Array.lt = np.lt
Array.less = np.less

---Where `a` is at most `b`.
---```lua
---print(np.le({ 2, 3 }, 2)) --> { true, false}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.le(a, b) end
np.less_equal = np.le
Array.le = np.le
Array.less_equal = np.less_equal

---Where `a` is greater than `b`.
---```lua
---print(np.gt({ 2, 3 }, 2)) --> {false, true}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.gt(a, b) end
np.greater = np.gt
Array.gt = np.gt
Array.greater = np.greater

---Where `a` is at least `b`.
---```lua
---print(np.ge({ 1, 2 }, 2)) --> {false, true}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.ge(a, b) end
np.greater_equal = np.ge
Array.ge = np.ge
Array.greater_equal = np.greater_equal

---Where `a` is NaN.
---```lua
---print(np.isnan { 1, np.nan }) --> {false, true}
---```
---@param a neap.Value
---@return neap.Array
function np.isnan(a) end
Array.isnan = np.isnan

---Where `a` is infinite, of either sign.
---```lua
---print(np.isinf { 1, -np.inf }) --> {false, true}
---```
---@param a neap.Value
---@return neap.Array
function np.isinf(a) end
Array.isinf = np.isinf

---Where `a` is neither infinite nor NaN.
---```lua
---print(np.isfinite { np.nan, 1 }) --> {false, true}
---```
---@param a neap.Value
---@return neap.Array
function np.isfinite(a) end
Array.isfinite = np.isfinite

---Where the sign bit is set.
---```lua
---print(np.signbit { 0.0, -0.0 }) --> {false, true}
---```
---@param a neap.Value
---@return neap.Array
function np.signbit(a) end
Array.signbit = np.signbit

---Where neither is zero.
---```lua
---print(np.logical_and({ 0, 2 }, 3)) --> {false, true}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.logical_and(a, b) end
Array.logical_and = np.logical_and

---Where either is not zero.
---```lua
---print(np.logical_or({ 0, 2 }, 0)) --> {false, true}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.logical_or(a, b) end
Array.logical_or = np.logical_or

---Where just one is zero.
---```lua
---print(np.logical_xor({ 2, 0 }, 3)) --> {false, true}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.logical_xor(a, b) end
Array.logical_xor = np.logical_xor

---Where `a` is zero.
---```lua
---print(np.logical_not { 2, 0 }) --> {false, true}
---```
---@param a neap.Value
---@return neap.Array
function np.logical_not(a) end
Array.logical_not = np.logical_not

---`a & b`, for integers and `bool`.
---```lua
---print(np.bitwise_and(12, 10)) --> 8
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.bitwise_and(a, b) end
Array.bitwise_and = np.bitwise_and

---`a | b`.
---```lua
---print(np.bitwise_or(12, 10)) --> 14
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.bitwise_or(a, b) end
Array.bitwise_or = np.bitwise_or

---`a ~ b`.
---```lua
---print(np.bitwise_xor(12, 10)) --> 6
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.bitwise_xor(a, b) end
Array.bitwise_xor = np.bitwise_xor

---`~a`.
---```lua
---print(np.invert(5)) --> -6
---```
---@param a neap.Value
---@return neap.Array
function np.invert(a) end
np.bitwise_invert = np.invert
np.bitwise_not = np.invert
Array.invert = np.invert
Array.bitwise_invert = np.bitwise_invert
Array.bitwise_not = np.bitwise_not

---`a << b`.
---```lua
---print(np.left_shift(3, 2)) --> 12
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.left_shift(a, b) end
np.bitwise_left_shift = np.left_shift
Array.left_shift = np.left_shift
Array.bitwise_left_shift = np.bitwise_left_shift

---`a >> b`, which keeps the sign, unlike Lua's.
---```lua
---print(np.right_shift(-8, 1)) --> -4
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.right_shift(a, b) end
np.bitwise_right_shift = np.right_shift
Array.right_shift = np.right_shift
Array.bitwise_right_shift = np.bitwise_right_shift

---`a` where `condition` is true, and `b` elsewhere. Both are computed everywhere.
---```lua
---local x = np.array { -1, 2, -3 }
---print(np.where(x:gt(0), x, 0)) --> {0, 2, 0}
---```
---@param condition neap.Value
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.where(condition, a, b) end
Array.where = np.where

---Limits each element to `min` and `max`. Either may be nil, and `max` wins if they cross.
---```lua
---print(np.clip({ 1, 5, 9 }, 2, 6)) --> {2, 5, 6}
---print(np.clip({ 1, 5, 9 }, { max = 6 })) --> {1, 5, 6}
---```
---@param a neap.Value
---@param min? neap.Value|{min: neap.Value?, max: neap.Value?}
---@param max? neap.Value|{min: neap.Value?, max: neap.Value?}
---@param options? {min: neap.Value?, max: neap.Value?}
---@return neap.Array
function np.clip(a, min, max, options) end
Array.clip = np.clip

---Rounds to `decimals` places, 0 by default, with halves going to the even neighbour. A negative
---`decimals` rounds to tens, hundreds and so on.
---```lua
---print(np.round({ 0.125, 2.718 }, 2)) --> {0.12, 2.72}
---print(np.round({ 1250, 1350 }, -2)) --> {1200, 1400}
---```
---@param a neap.Value
---@param decimals? integer|{decimals: integer?}
---@param options? {decimals: integer?}
---@return neap.Array
function np.round(a, decimals, options) end
np.around = np.round
Array.round = np.round
Array.around = np.around

---Replaces NaN with 0 and infinities with the dtype's extremes, or with the values given.
---```lua
---print(np.nan_to_num({ 1, np.nan, np.inf }, { posinf = 9 })) --> {1.0, 0.0, 9.0}
---```
---@param a neap.Value
---@param options? {nan: neap.Value?, posinf: neap.Value?, neginf: neap.Value?}
---@return neap.Array
function np.nan_to_num(a, options) end
Array.nan_to_num = np.nan_to_num

---Where `abs(a - b)` is at most `atol + rtol * abs(b)`. By default `rtol` is 1e-5, `atol` is 1e-8,
---and NaN is close to nothing.
---```lua
---print(np.isclose({ 1.1, 1.000001 }, 1)) --> {false, true}
---```
---@param a neap.Value
---@param b neap.Value
---@param options? neap.Tolerance
---@return neap.Array
function np.isclose(a, b, options) end
Array.isclose = np.isclose

---Converts each element to another dtype.
---```lua
---print(np.astype({ 1.9, 300 }, "uint8")) --> { 1, 255}
---```
---@param a neap.Value
---@param dtype neap.Dtype
---@return neap.Array
function np.astype(a, dtype) end
Array.astype = np.astype

---The same bits, as another dtype of the same size.
---```lua
---print(np.bitcast({ -1 }, "uint64")) --> {18446744073709551615}
---```
---@param a neap.Value
---@param dtype neap.Dtype
---@return neap.Array
function np.bitcast(a, dtype) end
Array.bitcast = np.bitcast

---The sum. Integers and `bool` give `int64`, or `uint64` if unsigned.
---```lua
---local a = np.array { { 1, 2 }, { 3, 4 } }
---print(a:sum(), a:sum(1)) --> 10 {4, 6}
---print(a:sum { axis = -1, keepdims = true }) --> {{3}, {7}}
---```
---@param a neap.Value
---@param axis? neap.Axes|neap.SumOptions
---@param options? neap.SumOptions
---@return neap.Array
function np.sum(a, axis, options) end
Array.sum = np.sum

---The product, in the dtype that `sum` gives.
---```lua
---print(np.prod { 2, 3, 4 }) --> 24
---```
---@param a neap.Value
---@param axis? neap.Axes|neap.SumOptions
---@param options? neap.SumOptions
---@return neap.Array
function np.prod(a, axis, options) end
Array.prod = np.prod

---The mean, or NaN of nothing. Integers give `float64`.
---```lua
---print(np.mean({ { 1, 2 }, { 3, 4 } }, 2)) --> {1.5, 3.5}
---```
---@param a neap.Value
---@param axis? neap.Axes|neap.SumOptions
---@param options? neap.SumOptions
---@return neap.Array
function np.mean(a, axis, options) end
Array.mean = np.mean

---The variance: the sum of squared deviations from the mean, over the count less `ddof`, which is 0
---by default.
---```lua
---print(np.var { 1, 3 }, np.var({ 1, 3 }, { ddof = 1 })) --> 1.0 2.0
---```
---@param a neap.Value
---@param axis? neap.Axes|neap.SpreadOptions
---@param options? neap.SpreadOptions
---@return neap.Array
function np.var(a, axis, options) end
Array.var = np.var

---The standard deviation: the square root of `var`.
---```lua
---print(np.std { 1, 5 }) --> 2.0
---```
---@param a neap.Value
---@param axis? neap.Axes|neap.SpreadOptions
---@param options? neap.SpreadOptions
---@return neap.Array
function np.std(a, axis, options) end
Array.std = np.std

---The least element, or NaN if there is one. An empty axis is an error.
---```lua
---print(np.min({ { 1, 5 }, { 4, 2 } }, 1)) --> {1, 2}
---```
---@param a neap.Value
---@param axis? neap.Axes|neap.ReduceOptions
---@param options? neap.ReduceOptions
---@return neap.Array
function np.min(a, axis, options) end
np.amin = np.min
Array.min = np.min
Array.amin = np.amin

---The greatest element, or NaN if there is one. An empty axis is an error.
---```lua
---print(np.max({ { 1, 5 }, { 4, 2 } }, 1)) --> {4, 5}
---```
---@param a neap.Value
---@param axis? neap.Axes|neap.ReduceOptions
---@param options? neap.ReduceOptions
---@return neap.Array
function np.max(a, axis, options) end
np.amax = np.max
Array.max = np.max
Array.amax = np.amax

---The index of the first NaN, or else of the first least element. Several axes count as one, in
---row-major order.
---```lua
---print(np.argmin { 7, 3, 3 }) --> 2
---```
---@param a neap.Value
---@param axis? neap.Axes|neap.ReduceOptions
---@param options? neap.ReduceOptions
---@return neap.Array
function np.argmin(a, axis, options) end
Array.argmin = np.argmin

---As `argmin`, for the greatest element.
---```lua
---print(np.argmax({ { 1, 5 }, { 4, 2 } }, 2)) --> {2, 1}
---```
---@param a neap.Value
---@param axis? neap.Axes|neap.ReduceOptions
---@param options? neap.ReduceOptions
---@return neap.Array
function np.argmax(a, axis, options) end
Array.argmax = np.argmax

---Whether any element is not zero. The result is an array: read it with `item` for an `if`.
---```lua
---print(np.any { 0, 2 }) --> true
---```
---@param a neap.Value
---@param axis? neap.Axes|neap.ReduceOptions
---@param options? neap.ReduceOptions
---@return neap.Array
function np.any(a, axis, options) end
Array.any = np.any

---Whether no element is zero, as an array.
---```lua
---print(np.all { 0, 2 }) --> false
---```
---@param a neap.Value
---@param axis? neap.Axes|neap.ReduceOptions
---@param options? neap.ReduceOptions
---@return neap.Array
function np.all(a, axis, options) end
Array.all = np.all

---How many elements are not zero.
---```lua
---print(np.count_nonzero { 0, 2, 5 }) --> 2
---```
---@param a neap.Value
---@param axis? neap.Axes|neap.ReduceOptions
---@param options? neap.ReduceOptions
---@return neap.Array
function np.count_nonzero(a, axis, options) end
Array.count_nonzero = np.count_nonzero

---`log(sum(exp(a)))`, without overflow. It is -inf of nothing.
---```lua
---print(np.logsumexp({ { 1000, 1000 } }, 2)) --> {1000.6931}
---```
---@param a neap.Value
---@param axis? neap.Axes|neap.ReduceOptions
---@param options? neap.ReduceOptions
---@return neap.Array
function np.logsumexp(a, axis, options) end
Array.logsumexp = np.logsumexp

---The sum of the elements that are not NaN.
---```lua
---print(np.nansum { 1, np.nan, 3 }) --> 4.0
---```
---@param a neap.Value
---@param axis? neap.Axes|neap.SumOptions
---@param options? neap.SumOptions
---@return neap.Array
function np.nansum(a, axis, options) end
Array.nansum = np.nansum

---The mean of the elements that are not NaN, or NaN if there are none.
---```lua
---print(np.nanmean { 1, np.nan, 3 }) --> 2.0
---```
---@param a neap.Value
---@param axis? neap.Axes|neap.SumOptions
---@param options? neap.SumOptions
---@return neap.Array
function np.nanmean(a, axis, options) end
Array.nanmean = np.nanmean

---The standard deviation of the elements that are not NaN, or NaN unless they outnumber `ddof`.
---```lua
---print(np.nanstd { 1, np.nan, 3 }) --> 1.0
---```
---@param a neap.Value
---@param axis? neap.Axes|neap.SpreadOptions
---@param options? neap.SpreadOptions
---@return neap.Array
function np.nanstd(a, axis, options) end
Array.nanstd = np.nanstd

---The least element that is not NaN, or NaN if there is none.
---```lua
---print(np.nanmin { 1, np.nan, 3 }) --> 1.0
---```
---@param a neap.Value
---@param axis? neap.Axes|neap.ReduceOptions
---@param options? neap.ReduceOptions
---@return neap.Array
function np.nanmin(a, axis, options) end
Array.nanmin = np.nanmin

---The greatest element that is not NaN, or NaN if there is none.
---```lua
---print(np.nanmax { 1, np.nan, 3 }) --> 3.0
---```
---@param a neap.Value
---@param axis? neap.Axes|neap.ReduceOptions
---@param options? neap.ReduceOptions
---@return neap.Array
function np.nanmax(a, axis, options) end
Array.nanmax = np.nanmax

---The middle element, or the mean of the middle two. It is NaN if any element is.
---```lua
---print(np.median { 3, 1, 8, 2 }) --> 2.5
---```
---@param a neap.Value
---@param axis? neap.Axes|neap.ReduceOptions
---@param options? neap.ReduceOptions
---@return neap.Array
function np.median(a, axis, options) end
Array.median = np.median

---The median of the elements that are not NaN.
---```lua
---print(np.nanmedian { 1, np.nan, 4 }) --> 2.5
---```
---@param a neap.Value
---@param axis? neap.Axes|neap.ReduceOptions
---@param options? neap.ReduceOptions
---@return neap.Array
function np.nanmedian(a, axis, options) end
Array.nanmedian = np.nanmedian

---The value that is `q` of the way from the least element to the greatest, in sorted order. The axes
---of `q` come first in the result. `method` says what lies between elements: a line, by default.
---```lua
---print(np.quantile({ 10, 20, 40 }, { 0.25, 0.75 })) --> {15.0, 30.0}
---print(np.quantile({ 10, 20, 40 }, 0.75, { method = "lower" })) --> 20
---```
---@param a neap.Value
---@param q neap.Value from 0 to 1
---@param axis? neap.Axes|neap.QuantileOptions
---@param options? neap.QuantileOptions
---@return neap.Array
function np.quantile(a, q, axis, options) end
Array.quantile = np.quantile

---`quantile` of the elements that are not NaN.
---```lua
---print(np.nanquantile({ 10, np.nan, 20 }, 0.25)) --> 12.5
---```
---@param a neap.Value
---@param q neap.Value from 0 to 1
---@param axis? neap.Axes|neap.QuantileOptions
---@param options? neap.QuantileOptions
---@return neap.Array
function np.nanquantile(a, q, axis, options) end
Array.nanquantile = np.nanquantile

---`quantile` at `q / 100`.
---```lua
---print(np.percentile({ 10, 20, 40 }, 75)) --> 30.0
---```
---@param a neap.Value
---@param q neap.Value from 0 to 100
---@param axis? neap.Axes|neap.QuantileOptions
---@param options? neap.QuantileOptions
---@return neap.Array
function np.percentile(a, q, axis, options) end
Array.percentile = np.percentile

---`percentile` of the elements that are not NaN.
---```lua
---print(np.nanpercentile({ 10, np.nan, 20 }, 25)) --> 12.5
---```
---@param a neap.Value
---@param q neap.Value from 0 to 100
---@param axis? neap.Axes|neap.QuantileOptions
---@param options? neap.QuantileOptions
---@return neap.Array
function np.nanpercentile(a, q, axis, options) end
Array.nanpercentile = np.nanpercentile

---The weighted mean. `weights` has the array's shape, or is a vector along the one axis given.
---With `returned`, their sum is a second result. If that is 0, the mean is NaN or infinite.
---```lua
---print(np.average({ 10, 20 }, { weights = { 3, 1 } })) --> 12.5
---```
---@param a neap.Value
---@param axis? neap.Axes|{axis: neap.Axes?, keepdims: boolean?, weights: neap.Value?, returned: boolean?}
---@param options? {axis: neap.Axes?, keepdims: boolean?, weights: neap.Value?, returned: boolean?}
---@return neap.Array mean
---@return neap.Array total
function np.average(a, axis, options) end
Array.average = np.average

---The covariance of each pair of variables, in `float64` by default. The variables are the rows of
---`m` and then of `y`, or their columns if `rowvar` is false. `ddof` is 1, or 0 with `bias`.
---`fweights` are the observations' frequencies, and `aweights` their reliabilities.
---```lua
---print(np.cov({ 1, 2, 3 }, { 2, 4, 6 })) --> {{1.0, 2.0}, {2.0, 4.0}}
---```
---@param m neap.Value
---@param y? neap.Value|{y: neap.Value?, rowvar: boolean?, bias: boolean?, ddof: number?, fweights: neap.Value?, aweights: neap.Value?, dtype: neap.Dtype?}
---@param options? {y: neap.Value?, rowvar: boolean?, bias: boolean?, ddof: number?, fweights: neap.Value?, aweights: neap.Value?, dtype: neap.Dtype?}
---@return neap.Array
function np.cov(m, y, options) end
Array.cov = np.cov

---Pearson's correlation of each pair of variables, which are given as to `cov`.
---```lua
---print(np.corrcoef({ 1, 2, 3 }, { 6, 4, 2 })[{ 1, 2 }]) --> -1.0
---```
---@param m neap.Value
---@param y? neap.Value|{y: neap.Value?, rowvar: boolean?, dtype: neap.Dtype?}
---@param options? {y: neap.Value?, rowvar: boolean?, dtype: neap.Dtype?}
---@return neap.Array
function np.corrcoef(m, y, options) end
Array.corrcoef = np.corrcoef

---The counts of the indices 1 to `n`, or the sums of their `weights` in `float64`. Any other index
---is an error. With no `n`, it reads the greatest index, and uses that or `minlength`.
---```lua
---print(np.bincount({ 1, 3, 3 }, 4)) --> {1, 0, 2, 0}
---```
---@param indices neap.Value a vector
---@param n? integer|{n: integer?, weights: neap.Value?, minlength: integer?}
---@param options? {n: integer?, weights: neap.Value?, minlength: integer?}
---@return neap.Array
function np.bincount(indices, n, options) end
Array.bincount = np.bincount

---How many elements fall in each bin, and the bins' edges. `bins` is those edges, or a count (10 by
---default) of equal bins over `range`, which by default is the data's and must be finite. A bin holds
---its lower edge, and the last holds both. With `density`, the counts are scaled to an area of 1.
---```lua
---print(np.histogram({ 1, 2, 2, 5 }, 2)) --> {3, 1} {1.0, 3.0, 5.0}
---```
---@param a neap.Value
---@param bins? neap.Value|{bins: neap.Value?, range: number[]?, weights: neap.Value?, density: boolean?}
---@param options? {bins: neap.Value?, range: number[]?, weights: neap.Value?, density: boolean?}
---@return neap.Array counts
---@return neap.Array edges
function np.histogram(a, bins, options) end
Array.histogram = np.histogram

---The polynomial of this degree, up to 64, that fits the points best by least squares: in `float64`,
---with the highest power first. A matrix `y` gives one for each column, and `w` multiplies each
---residual. With too few distinct points it is the one that NumPy picks among the best.
---```lua
---print(np.polyfit({ 0, 1, 2 }, { 1, 3, 5 }, 1)) --> {2.0, 1.0}
---```
---@param x neap.Value
---@param y neap.Value
---@param degree integer
---@param options? {w: neap.Value?}
---@return neap.Array
function np.polyfit(x, y, degree, options) end
Array.polyfit = np.polyfit

---A polynomial at `x`. The coefficient of the highest power comes first.
---```lua
---print(np.polyval({ 1, 0, -2 }, { 0, 3 })) --> {-2, 7}
---```
---@param coefficients neap.Value
---@param x neap.Value
---@return neap.Array
function np.polyval(coefficients, x) end
Array.polyval = np.polyval

---The value at `x`, in `float64`, of straight lines through the points (`xp`, `fp`). Outside them
---it is `left` or `right`, by default the nearest `fp`. With a `period`, the points repeat.
---```lua
---print(np.interp({ 0, 1.5, 9 }, { 1, 2 }, { 10, 20 })) --> {10.0, 15.0, 20.0}
---```
---@param x neap.Value
---@param xp neap.Value ascending, unless there is a period
---@param fp neap.Value
---@param options? {left: neap.Value?, right: neap.Value?, period: number?}
---@return neap.Array
function np.interp(x, xp, fp, options) end
Array.interp = np.interp

---The slope along each axis, as one result for each. It takes central differences inside, and at
---the ends one-sided ones of `edge_order` 1 or 2. A spacing is a step, or a vector of coordinates.
---```lua
---print(np.gradient({ 1, 2, 4 }, 0.5)) --> {2.0, 3.0, 4.0}
---```
---@param a neap.Value
---@param ... neap.Value one spacing or one for each axis, then the options `{ axis, edge_order }`
---@return neap.Array ...
function np.gradient(a, ...) end
Array.gradient = np.gradient

---The running sum. With no axis, the array is flattened first. Integers are summed as `int64` or
---`uint64`, and `float32` is rounded only once for each result.
---```lua
---print(np.cumsum { 1, 2, 3 }) --> {1, 3, 6}
---```
---@param a neap.Value
---@param axis? integer|{axis: integer?, dtype: neap.Dtype?}
---@param options? {axis: integer?, dtype: neap.Dtype?}
---@return neap.Array
function np.cumsum(a, axis, options) end
Array.cumsum = np.cumsum

---The running product, with the axis and dtype of `cumsum`.
---```lua
---print(np.cumprod({ { 1, 2 }, { 3, 2 } }, 1)) --> {{1, 2}, {3, 4}}
---```
---@param a neap.Value
---@param axis? integer|{axis: integer?, dtype: neap.Dtype?}
---@param options? {axis: integer?, dtype: neap.Dtype?}
---@return neap.Array
function np.cumprod(a, axis, options) end
Array.cumprod = np.cumprod

---The greatest element so far, which is NaN from the first NaN on. With no axis, the array is
---flattened first.
---```lua
---print(np.cummax { 1, 3, 2, 5 }) --> {1, 3, 3, 5}
---```
---@param a neap.Value
---@param axis? integer|{axis: integer?}
---@param options? {axis: integer?}
---@return neap.Array
function np.cummax(a, axis, options) end
Array.cummax = np.cummax

---As `cummax`, for the least element.
---```lua
---print(np.cummin { 4, 2, 3, 1 }) --> {4, 2, 2, 1}
---```
---@param a neap.Value
---@param axis? integer|{axis: integer?}
---@param options? {axis: integer?}
---@return neap.Array
function np.cummin(a, axis, options) end
Array.cummin = np.cummin

---A new array, sorted along an axis, by default the last. In either direction NaN goes last and
---equal elements keep their order, whatever `stable` says.
---```lua
---print(np.sort { 3, 1, 2 }) --> {1, 2, 3}
---print(np.sort({ 1, np.nan, 2 }, { descending = true })) --> {2.0, 1.0, nan}
---```
---@param a neap.Value
---@param axis? integer|neap.SortOptions
---@param options? neap.SortOptions
---@return neap.Array
function np.sort(a, axis, options) end
Array.sort = np.sort

---The indices that put the elements in `sort`'s order.
---```lua
---local a = np.array { 30, 10, 20 }
---print(a:argsort(), a[a:argsort()]) --> {2, 3, 1} {10, 20, 30}
---```
---@param a neap.Value
---@param axis? integer|neap.SortOptions
---@param options? neap.SortOptions
---@return neap.Array
function np.argsort(a, axis, options) end
Array.argsort = np.argsort

---Each element less the one before it, along an axis, by default the last, `n` times over.
---`prepend` and `append` extend the array first. For `bool`, it is whether the two differ.
---```lua
---print(np.diff { 1, 4, 9 }, np.diff({ 1, 4, 9 }, { n = 2 })) --> {3, 5} {2}
---```
---@param a neap.Value
---@param axis? integer|{axis: integer?, n: integer?, prepend: neap.Value?, append: neap.Value?}
---@param options? {axis: integer?, n: integer?, prepend: neap.Value?, append: neap.Value?}
---@return neap.Array
function np.diff(a, axis, options) end
Array.diff = np.diff

---The `k` greatest elements along an axis, by default the last, and their indices; or the least, if
---`largest` is false. They come in `sort`'s order: the first of equals first, and NaN last.
---```lua
---print(np.topk({ 1, 5, 3, 5 }, 3)) --> {5, 5, 3} {2, 4, 3}
---```
---@param a neap.Value
---@param k integer
---@param axis? integer|{axis: integer?, largest: boolean?}
---@param options? {axis: integer?, largest: boolean?}
---@return neap.Array values
---@return neap.Array indices
function np.topk(a, k, axis, options) end
Array.topk = np.topk

---The same elements, in row-major order, in another shape. One size may be -1, for whatever fits.
---```lua
---print(np.range(1, 6):reshape { 2, -1 }) --> {{1, 2, 3}, {4, 5, 6}}
---```
---@param a neap.Value
---@param shape neap.Shape
---@return neap.Array
function np.reshape(a, shape) end
Array.reshape = np.reshape

---All the elements as a vector, in row-major order.
---```lua
---print(np.flatten { { 1, 2 }, { 3, 4 } }) --> {1, 2, 3, 4}
---```
---@param a neap.Value
---@return neap.Array
function np.flatten(a) end
np.ravel = np.flatten
Array.flatten = np.flatten
Array.ravel = np.ravel

---Puts the axes in the order that `axes` lists, or by default reverses them.
---```lua
---print(np.transpose { { 1, 2 }, { 3, 4 } }) --> {{1, 3}, {2, 4}}
---```
---@param a neap.Value
---@param axes? integer[]|{axes: integer[]?}
---@param options? {axes: integer[]?}
---@return neap.Array
function np.transpose(a, axes, options) end
np.permute_dims = np.transpose
Array.transpose = np.transpose
Array.permute_dims = np.permute_dims

---Exchanges two axes.
---```lua
---print(table.unpack(np.zeros({ 2, 3, 4 }):swapaxes(1, 3).shape)) --> 4 3 2
---```
---@param a neap.Value
---@param first integer
---@param second integer
---@return neap.Array
function np.swapaxes(a, first, second) end
Array.swapaxes = np.swapaxes

---Moves an axis, or a list of them, to new places. The others keep their order.
---```lua
---print(table.unpack(np.zeros({ 2, 3, 4 }):moveaxis(1, -1).shape)) --> 3 4 2
---```
---@param a neap.Value
---@param source neap.Axes
---@param destination neap.Axes
---@return neap.Array
function np.moveaxis(a, source, destination) end
Array.moveaxis = np.moveaxis

---Adds an axis of size 1, or a list of them, at these places in the result.
---```lua
---print(np.expand_dims({ 1, 2 }, 2)) --> {{1}, {2}}
---```
---@param a neap.Value
---@param axis neap.Axes|{axis: neap.Axes}
---@return neap.Array
function np.expand_dims(a, axis) end
Array.expand_dims = np.expand_dims

---Removes these axes, which must have size 1, or by default every axis of size 1.
---```lua
---print(np.squeeze { { 1, 2 } }) --> {1, 2}
---```
---@param a neap.Value
---@param axis? neap.Axes|{axis: neap.Axes?}
---@param options? {axis: neap.Axes?}
---@return neap.Array
function np.squeeze(a, axis, options) end
Array.squeeze = np.squeeze

---Repeats an array along new leading axes, and along axes of size 1, to fill a shape.
---```lua
---print(np.broadcast_to({ 1, 2 }, { 2, 2 })) --> {{1, 2}, {1, 2}}
---```
---@param a neap.Value
---@param shape neap.Shape
---@return neap.Array
function np.broadcast_to(a, shape) end
Array.broadcast_to = np.broadcast_to

---Reverses the order of the elements along these axes, or by default along all.
---```lua
---print(np.flip({ { 1, 2 }, { 3, 4 } }, 2)) --> {{2, 1}, {4, 3}}
---```
---@param a neap.Value
---@param axis? neap.Axes|{axis: neap.Axes?}
---@param options? {axis: neap.Axes?}
---@return neap.Array
function np.flip(a, axis, options) end
Array.flip = np.flip

---The windows of `size` elements that start every `step` along an axis, by default every 1 along
---the last. Each window lies along a new last axis. A reduction over them stores no windows.
---```lua
---print(np.sliding_window({ 1, 2, 3, 4 }, 2)) --> {{1, 2}, {2, 3}, {3, 4}}
---print(np.sliding_window({ 1, 2, 3, 4 }, 2, { step = 2 }):mean(-1)) --> {1.5, 3.5}
---```
---@param a neap.Value
---@param size integer
---@param options? {axis: integer?, step: integer?}
---@return neap.Array
function np.sliding_window(a, size, options) end
Array.sliding_window = np.sliding_window

---Joins a list of arrays along an axis that they have, by default the first.
---```lua
---print(np.concatenate { { 1, 2 }, { 3 } }) --> {1, 2, 3}
---```
---@param list neap.Value[]
---@param axis? integer|{axis: integer?}
---@param options? {axis: integer?}
---@return neap.Array
function np.concatenate(list, axis, options) end
np.concat = np.concatenate

---Joins a list of arrays of one shape along a new axis, by default the first.
---```lua
---print(np.stack({ { 1, 2 }, { 3, 4 } }, 2)) --> {{1, 3}, {2, 4}}
---```
---@param list neap.Value[]
---@param axis? integer|{axis: integer?}
---@param options? {axis: integer?}
---@return neap.Array
function np.stack(list, axis, options) end

---Moves elements `shift` places along an axis, and brings those that leave the end back at the start.
---With no axis, the elements move in row-major order. Lists give several shifts.
---```lua
---print(np.roll({ 1, 2, 3, 4 }, 1)) --> {4, 1, 2, 3}
---```
---@param a neap.Value
---@param shift integer|integer[]
---@param axis? neap.Axes|{axis: neap.Axes?}
---@param options? {axis: neap.Axes?}
---@return neap.Array
function np.roll(a, shift, axis, options) end
Array.roll = np.roll

---Copies of the whole array, `reps` of them along each of its last axes.
---```lua
---print(np.tile({ 1, 2 }, 2)) --> {1, 2, 1, 2}
---```
---@param a neap.Value
---@param reps neap.Shape
---@return neap.Array
function np.tile(a, reps) end
Array.tile = np.tile

---Each element along an axis, `n` times over. With no axis, the array is flattened first. `n` may be
---a vector with a count for each element; its total is then read.
---```lua
---print(np.repeat_({ 1, 2, 3 }, { 2, 0, 1 })) --> {1, 1, 3}
---```
---@param a neap.Value
---@param n neap.Value
---@param axis? integer|{axis: integer?}
---@param options? {axis: integer?}
---@return neap.Array
function np.repeat_(a, n, axis, options) end
np["repeat"] = np.repeat_
Array.repeat_ = np.repeat_
Array["repeat"] = np["repeat"]

---Adds elements before and after each axis. `widths` is one number, `{before, after}`, or such a pair
---for each axis. The default mode, `"constant"`, fills them with `value`, or 0. `"edge"` repeats the
---last element, `"reflect"` mirrors about it, `"symmetric"` mirrors it too, and `"wrap"` goes on from
---the other end.
---```lua
---print(np.pad({ 1, 2, 3 }, 2, { mode = "reflect" })) --> {3, 2, 1, 2, 3, 2, 1}
---```
---@param a neap.Value
---@param widths integer|integer[]|integer[][]
---@param mode? neap.PadMode|{mode: neap.PadMode?, value: neap.Value?}
---@param options? {mode: neap.PadMode?, value: neap.Value?}
---@return neap.Array
function np.pad(a, widths, mode, options) end
Array.pad = np.pad

---Cuts an axis, by default the first, into a list of parts. `parts` is how many equal ones, or
---`{ lengths = ... }`, which must add up to the axis's size. Lengths in an array are read.
---```lua
---print(np.split({ 1, 2, 3 }, { lengths = { 1, 2 } })[2]) --> {2, 3}
---```
---@param a neap.Value
---@param parts integer|{lengths: neap.Value, axis: integer?}
---@param axis? integer|{axis: integer?}
---@param options? {axis: integer?}
---@return neap.Array[]
function np.split(a, parts, axis, options) end
Array.split = np.split

---`size` elements along an axis, by default the first, starting at `first`. That may be an array of
---one integer, which is not read. A slice that overruns the axis is an error.
---```lua
---print(np.dynamic_slice({ 5, 6, 7, 8 }, np.array(2), 2)) --> {6, 7}
---```
---@param a neap.Value
---@param first integer|neap.Array
---@param size integer
---@param axis? integer|{axis: integer?}
---@param options? {axis: integer?}
---@return neap.Array
function np.dynamic_slice(a, first, size, axis, options) end
Array.dynamic_slice = np.dynamic_slice

---A new array: `a`, with `values` in place of the slice that starts at `first`, as in
---`dynamic_slice`. `values` has as many axes as `a`, is cast to its dtype, and broadcasts along the
---other axes.
---```lua
---print(np.dynamic_update_slice({ 5, 6, 7, 8 }, { 0, 1 }, np.array(2))) --> {5, 0, 1, 8}
---```
---@param a neap.Value
---@param values neap.Value
---@param first integer|neap.Array
---@param axis? integer|{axis: integer?}
---@param options? {axis: integer?}
---@return neap.Array
function np.dynamic_update_slice(a, values, first, axis, options) end
Array.dynamic_update_slice = np.dynamic_update_slice

---Each matrix of the last two axes, with zeros above diagonal `k`. The main diagonal is 0, the
---default, and those above it are positive.
---```lua
---print(np.tril { { 1, 2 }, { 3, 4 } }) --> {{1, 0}, {3, 4}}
---```
---@param a neap.Value
---@param k? integer|{k: integer?}
---@param options? {k: integer?}
---@return neap.Array
function np.tril(a, k, options) end
Array.tril = np.tril

---Each matrix of the last two axes, with zeros below diagonal `k`.
---```lua
---print(np.triu({ { 1, 2 }, { 3, 4 } }, 1)) --> {{0, 2}, {0, 0}}
---```
---@param a neap.Value
---@param k? integer|{k: integer?}
---@param options? {k: integer?}
---@return neap.Array
function np.triu(a, k, options) end
Array.triu = np.triu

---Diagonal `k` of a matrix or, for a vector, the matrix that has it there and zeros elsewhere.
---```lua
---print(np.diag { 1, 2 }) --> {{1, 0}, {0, 2}}
---```
---@param a neap.Value
---@param k? integer|{k: integer?}
---@param options? {k: integer?}
---@return neap.Array
function np.diag(a, k, options) end
Array.diag = np.diag

---The diagonal `offset` places above the main one. It replaces `axis1` and `axis2`, by default the
---first two, with a new last axis.
---```lua
---print(np.diagonal { { 1, 2 }, { 3, 4 } }) --> {1, 4}
---```
---@param a neap.Value
---@param offset? integer|{offset: integer?, axis1: integer?, axis2: integer?}
---@param axis1? integer|{offset: integer?, axis1: integer?, axis2: integer?}
---@param axis2? integer|{offset: integer?, axis1: integer?, axis2: integer?}
---@param options? {offset: integer?, axis1: integer?, axis2: integer?}
---@return neap.Array
function np.diagonal(a, offset, axis1, axis2, options) end
Array.diagonal = np.diagonal

---The sum of `diagonal`.
---```lua
---print(np.trace { { 1, 2 }, { 3, 4 } }) --> 5
---```
---@param a neap.Value
---@param offset? integer|{offset: integer?, axis1: integer?, axis2: integer?, dtype: neap.Dtype?}
---@param axis1? integer|{offset: integer?, axis1: integer?, axis2: integer?, dtype: neap.Dtype?}
---@param axis2? integer|{offset: integer?, axis1: integer?, axis2: integer?, dtype: neap.Dtype?}
---@param options? {offset: integer?, axis1: integer?, axis2: integer?, dtype: neap.Dtype?}
---@return neap.Array
function np.trace(a, offset, axis1, axis2, options) end
Array.trace = np.trace

---The elements along an axis that `indices` name. With no axis, the array is flattened first. An index
---that is 0 or out of range is an error, unless `mode` is `"fill"`, which gives `fill_value` for it
---(NaN by default, for floats). In the other modes, negative indices do not count from the end:
---`"clip"` holds them to 1 to n, and `"wrap"` repeats the axis both ways, so that 0 is the last.
---```lua
---print(np.take({ 10, 20, 30 }, { 0, 1, 4 }, { mode = "wrap" })) --> {30, 10, 10}
---```
---@param a neap.Value
---@param indices neap.Value
---@param axis? integer|neap.TakeOptions
---@param options? neap.TakeOptions
---@return neap.Array
function np.take(a, indices, axis, options) end
Array.take = np.take

---From each line along an axis, by default the last, the elements that its own indices name, such as
---those from `argsort`. `indices` has as many axes as `a`. The modes are `take`'s.
---```lua
---print(np.take_along_axis({ { 1, 2 }, { 3, 4 } }, { { 2 }, { 1 } }, 2)) --> {{2}, {3}}
---```
---@param a neap.Value
---@param indices neap.Value
---@param axis? integer|neap.TakeOptions
---@param options? neap.TakeOptions
---@return neap.Array
function np.take_along_axis(a, indices, axis, options) end
Array.take_along_axis = np.take_along_axis

---A new last axis of size `n`, with a one at each index and zeros elsewhere, in `float64` by default.
---An index out of range is an error.
---```lua
---print(np.one_hot(2, 3, { dtype = "int32" })) --> {0, 1, 0}
---```
---@param indices neap.Value
---@param n integer
---@param options? {dtype: neap.Dtype?}
---@return neap.Array
function np.one_hot(indices, n, options) end
Array.one_hot = np.one_hot

---For indices into a flattened array of this shape, the indices along each axis: one result for each.
---```lua
---print(np.unravel_index({ 1, 6 }, { 2, 3 })) --> {1, 2} {1, 3}
---```
---@param indices neap.Value
---@param shape neap.Shape
---@param options? {order: "C"|"F"|nil}
---@return neap.Array ...
function np.unravel_index(indices, shape, options) end
Array.unravel_index = np.unravel_index

---A new array: `a`, with `values` added at `a[index]`. The values for a repeated index are all
---added, in their order. `index` is [any index](language.md#indexing), or for a vector a plain list.
---```lua
---print(np.scatter_add({ 0, 0, 0 }, np.array { 1, 3, 1 }, { 1, 2, 3 })) --> {4, 0, 2}
---```
---@param a neap.Value
---@param index neap.Array|integer|table
---@param values neap.Value
---@return neap.Array
function np.scatter_add(a, index, values) end
Array.scatter_add = np.scatter_add

---As `scatter_add`, but each place keeps the least of its element and its values.
---```lua
---print(np.scatter_min({ 5, 5, 5 }, { 1, 3, 1 }, { 4, 9, 2 })) --> {2, 5, 5}
---```
---@param a neap.Value
---@param index neap.Array|integer|table
---@param values neap.Value
---@return neap.Array
function np.scatter_min(a, index, values) end
Array.scatter_min = np.scatter_min

---As `scatter_add`, but each place keeps the greatest of its element and its values.
---```lua
---print(np.scatter_max({ 3, 3, 3 }, { 1, 3, 1 }, { 4, 9, 2 })) --> {4, 3, 9}
---```
---@param a neap.Value
---@param index neap.Array|integer|table
---@param values neap.Value
---@return neap.Array
function np.scatter_max(a, index, values) end
Array.scatter_max = np.scatter_max

---The indices of the elements that are not zero, as one result for each axis. It reads their count.
---```lua
---local rows, columns = np.nonzero { { 0, 5 }, { 7, 0 } }
---print(rows, columns) --> {1, 2} {2, 1}
---```
---@param a neap.Value
---@return neap.Array ...
function np.nonzero(a) end
Array.nonzero = np.nonzero

---`nonzero` of the flattened array. It reads their count.
---```lua
---print(np.flatnonzero { { 0, 5 }, { 7, 0 } }) --> {2, 3}
---```
---@param a neap.Value
---@return neap.Array
function np.flatnonzero(a) end
Array.flatnonzero = np.flatnonzero

---The index at which each value would be inserted to keep a vector sorted: before its equals, or
---after them if `side` is `"right"`. NaN is last. `sorter` is the `argsort` of an unsorted vector.
---```lua
---print(np.searchsorted({ 10, 20, 20, 30 }, { 5, 20, 99 })) --> {1, 2, 5}
---```
---@param sorted neap.Value
---@param values neap.Value
---@param side? "left"|"right"|{side: "left"|"right"|nil, sorter: neap.Value?}
---@param options? {side: "left"|"right"|nil, sorter: neap.Value?}
---@return neap.Array
function np.searchsorted(sorted, values, side, options) end
Array.searchsorted = np.searchsorted

---Whether each element equals some element of `members`, or with `invert` none. NaN equals none.
---```lua
---print(np.isin({ 2, 3 }, { 3, 1 })) --> {false, true}
---```
---@param a neap.Value
---@param members neap.Value
---@param options? {invert: boolean?}
---@return neap.Array
function np.isin(a, members, options) end
Array.isin = np.isin

---The distinct elements, ascending. It reads their count. All NaNs are one, unless `equal_nan` is
---false. The other options each add a result, in this order: where each element first occurs in the
---flattened array, the indices that rebuild the array, and the counts.
---```lua
---print(np.unique({ 7, 5, 7 }, { return_index = true })) --> {5, 7} {2, 1}
---```
---@param a neap.Value
---@param options? {return_index: boolean?, return_inverse: boolean?, return_counts: boolean?, equal_nan: boolean?}
---@return neap.Array values
---@return neap.Array ...
function np.unique(a, options) end
Array.unique = np.unique

---The distinct elements, and how often each occurs. Every NaN is distinct.
---```lua
---print(np.unique_counts { 7, 5, 7 }) --> {5, 7} {1, 2}
---```
---@param a neap.Value
---@return neap.Array values
---@return neap.Array counts
function np.unique_counts(a) end
Array.unique_counts = np.unique_counts

---The distinct elements, and indices such that `values[inverse]` is `a`. Every NaN is distinct.
---```lua
---print(np.unique_inverse { 7, 5, 7 }) --> {5, 7} {2, 1, 2}
---```
---@param a neap.Value
---@return neap.Array values
---@return neap.Array inverse
function np.unique_inverse(a) end
Array.unique_inverse = np.unique_inverse

---The matrix product over the last two axes, for every dtype. Other axes broadcast. A vector counts
---as a row on the left and a column on the right.
---```lua
---print(np.matmul({ { 1, 2 }, { 3, 4 } }, { 1, 1 })) --> {3, 7}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.matmul(a, b) end
Array.matmul = np.matmul

---Sums products over the last axis of `a`, and the last but one of `b` or its only one. For vectors
---and matrices this is `matmul`, and with a number it is `*`.
---```lua
---print(np.dot({ 1, 2 }, { 3, 4 })) --> 11
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.dot(a, b) end
Array.dot = np.dot

---The matrix of every element of `a` times every element of `b`.
---```lua
---print(np.outer({ 1, 2 }, { 3, 4 })) --> {{3, 4}, {6, 8}}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.outer(a, b) end
Array.outer = np.outer

---Sums products of the operands' elements. The spec labels each axis with a letter, and `...` stands
---for axes that broadcast. Labels that are not after `->` are summed over. With no `->`, the result
---has those that appear once, in alphabetical order. Operands are multiplied in pairs, in the
---cheapest order if there are at most seven.
---```lua
---print(np.einsum("ij,j->i", { { 1, 2 }, { 3, 4 } }, { 1, 1 })) --> {3, 7}
---```
---@param spec string
---@param ... neap.Value the operands, then the options `{ dtype }`
---@return neap.Array
function np.einsum(spec, ...) end

---The convolution of two vectors. The default mode, `"full"`, has every overlap; `"same"` has the
---middle ones, as many as the longer vector has elements; and `"valid"` has only the complete ones.
---```lua
---print(np.convolve({ 1, 2, 3 }, { 1, 1 })) --> {1, 3, 5, 3}
---```
---@param a neap.Value
---@param v neap.Value
---@param mode? neap.ConvolveMode|{mode: neap.ConvolveMode?}
---@param options? {mode: neap.ConvolveMode?}
---@return neap.Array
function np.convolve(a, v, mode, options) end
Array.convolve = np.convolve

---Filters the first two axes with a matrix, and keeps the shape. Along an axis of n taps, tap
---`n // 2 + 1` is the centre. `boundary` is one of `pad`'s modes, and `"reflect"` by default.
---```lua
---print(np.correlate2d({ { 1, 2, 4 } }, { { 1, 0, 1 } })) --> {{4, 5, 4}}
---```
---@param a neap.Value
---@param kernel neap.Value
---@param boundary? neap.PadMode|{boundary: neap.PadMode?, value: neap.Value?}
---@param options? {boundary: neap.PadMode?, value: neap.Value?}
---@return neap.Array
function np.correlate2d(a, kernel, boundary, options) end
Array.correlate2d = np.correlate2d

---The norm of each vector along one `axis` or each matrix along two. By default it is the square root
---of the sum of all the squares. For vectors `ord` is any number, 0 and the infinities included. For
---matrices it is `"fro"`, 1 or -1 (of the columns' sums), or `np.inf` or `-np.inf` (of the rows');
---or, from the singular values and so only on the CPU, 2, -2 or `"nuc"`.
---Squares and higher powers neither overflow nor underflow on the way.
---```lua
---print(np.linalg.norm({ 3, -4 }, { ord = 1 })) --> 7.0
---```
---@param a neap.Value
---@param ord? number|"fro"|"nuc"|{ord: number|"fro"|"nuc"|nil, axis: neap.Axes?, keepdims: boolean?}
---@param axis? neap.Axes|{ord: number|"fro"|"nuc"|nil, axis: neap.Axes?, keepdims: boolean?}
---@param options? {ord: number|"fro"|"nuc"|nil, axis: neap.Axes?, keepdims: boolean?}
---@return neap.Array
function np.linalg.norm(a, ord, axis, options) end

---The `x` for which `a` times `x` is `b`, which is one vector or else matrices whose batch
---broadcasts with that of `a`. A singular matrix is an error.
---```lua
---print(np.linalg.solve({ { 2, 0 }, { 1, 1 } }, { 2, 3 })) --> {1.0, 2.0}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.linalg.solve(a, b) end

---The inverse. A singular matrix is an error.
---```lua
---print(np.linalg.inv { { 2, 1 }, { 1, 1 } }) --> {{ 1.0, -1.0}, {-1.0, 2.0}}
---```
---@param a neap.Value
---@return neap.Array
function np.linalg.inv(a) end

---The determinant. It does not overflow on the way.
---```lua
---print(np.linalg.det { { 1, 2 }, { 4, 2 } }) --> -6.0
---```
---@param a neap.Value
---@return neap.Array
function np.linalg.det(a) end

---The lower triangular `l` for which `l` times `l.T` is `a`, from the lower triangle of `a`; or with
---`upper`, its transpose from the upper one. A matrix that is not positive definite is an error.
---```lua
---print(np.linalg.cholesky { { 4, 2 }, { 2, 10 } }) --> {{2.0, 0.0}, {1.0, 3.0}}
---```
---@param a neap.Value
---@param options? {upper: boolean?}
---@return neap.Array
function np.linalg.cholesky(a, options) end

---Orthonormal columns `q` and an upper triangular `r` whose product is `a`. In the mode `"complete"`,
---`q` is square; the mode `"r"` gives `r` alone.
---```lua
---print(np.linalg.qr { { 3 }, { 4 } }) --> {{-0.6}, {-0.8}} {{-5.0}}
---```
---@param a neap.Value
---@param mode? neap.QrMode|{mode: neap.QrMode?}
---@param options? {mode: neap.QrMode?}
---@return neap.Array q
---@return neap.Array r
function np.linalg.qr(a, mode, options) end

---The singular values `s` in descending order, with the vectors in the columns of `u` and the rows of
---`vh`. Those are square unless `full_matrices` is false. With `compute_uv` false, it gives `s` alone.
---```lua
---print(np.linalg.svd({ { 0, 2 }, { 3, 0 } }, { compute_uv = false })) --> {3.0, 2.0}
---```
---@param a neap.Value
---@param options? {full_matrices: boolean?, compute_uv: boolean?}
---@return neap.Array u
---@return neap.Array s
---@return neap.Array vh
function np.linalg.svd(a, options) end

---The eigenvalues of a symmetric matrix in ascending order, and its eigenvectors in columns. It uses
---the lower triangle, or the upper if `UPLO` is `"U"`.
---```lua
---print((np.linalg.eigh { { 2, 1 }, { 1, 2 } })) --> {1.0, 3.0}
---```
---@param a neap.Value
---@param options? {UPLO: "L"|"U"|nil}
---@return neap.Array values
---@return neap.Array vectors
function np.linalg.eigh(a, options) end

---The shortest `x` that brings `a` times `x` nearest to `b`. Singular values up to `rcond` times the
---largest count as 0; by default that is the dtype's epsilon times the longer side. Unlike NumPy's,
---the sums of squared residuals are given whatever the rank.
---```lua
---print((np.linalg.lstsq({ { 1 }, { 1 } }, { 1, 3 }))) --> {2.0}
---```
---@param a neap.Value
---@param b neap.Value
---@param options? {rcond: number?}
---@return neap.Array x
---@return neap.Array residuals
---@return neap.Array rank
---@return neap.Array singular_values
function np.linalg.lstsq(a, b, options) end

---`x` where it is positive or NaN, and otherwise 0.
---```lua
---print(np.nn.relu { -2, 0, 3 }) --> {0, 0, 3}
---```
---@param x neap.Value
---@return neap.Array
function np.nn.relu(x) end

---`x` times the normal distribution's function of `x`, or GPT-2's approximation to that by `tanh`.
---```lua
---print(np.nn.gelu({ 0, 10 }, { approximate = "tanh" })) --> { 0.0, 10.0}
---```
---@param x neap.Value
---@param options? {approximate: "none"|"tanh"|nil}
---@return neap.Array
function np.nn.gelu(x, options) end

---`1 / (1 + exp(-x))`, without overflow.
---```lua
---print(np.nn.sigmoid { -1000, 0, 1000 }) --> {0.0, 0.5, 1.0}
---```
---@param x neap.Value
---@return neap.Array
function np.nn.sigmoid(x) end

---`x * sigmoid(x)`.
---```lua
---print(np.nn.silu { 0, 50 }) --> { 0.0, 50.0}
---```
---@param x neap.Value
---@return neap.Array
function np.nn.silu(x) end

---`exp(x)` over its sum along an axis, by default the last, without overflow.
---```lua
---print(np.nn.softmax { 1000, 1000, -np.inf }) --> {0.5, 0.5, 0.0}
---```
---@param x neap.Value
---@param axis? integer|{axis: integer?}
---@param options? {axis: integer?}
---@return neap.Array
function np.nn.softmax(x, axis, options) end

---The logarithm of `softmax`, even where that would round to 0.
---```lua
---print(np.nn.log_softmax { 1000, 0 }) --> { 0.0, -1000.0}
---```
---@param x neap.Value
---@param axis? integer|{axis: integer?}
---@param options? {axis: integer?}
---@return neap.Array
function np.nn.log_softmax(x, axis, options) end

---Gives the last axes a mean of 0 and a variance of 1, then multiplies by `weight` and adds `bias`.
---Their shape says how many axes, and without them it is one. `eps`, 1e-5, is added to the variance.
---```lua
---print(np.nn.layer_norm({ 3, 7 }, { 2, 2 }, { 10, 10 }, { eps = 0 })) --> { 8.0, 12.0}
---```
---@param x neap.Value
---@param weight? neap.Value|{eps: number?}
---@param bias? neap.Value|{eps: number?}
---@param options? {eps: number?}
---@return neap.Array
function np.nn.layer_norm(x, weight, bias, options) end

---As `layer_norm`, but only divides by the root mean square. `eps` is that of the dtype computed in.
---```lua
---print(np.nn.rms_norm({ -3, 3 }, { 1, 2 }, { eps = 0 })) --> {-1.0, 2.0}
---```
---@param x neap.Value
---@param weight? neap.Value|{eps: number?}
---@param options? {eps: number?}
---@return neap.Array
function np.nn.rms_norm(x, weight, options) end

---The mean of `-log_softmax(logits)` at each label. The classes are along the second axis, or the
---only one. Labels count from 1, and have the shape of the other axes. Floats of the logits' own
---shape are taken as each class's probability.
---```lua
---print(np.nn.cross_entropy({ { 1000, 0 }, { 1000, 0 } }, { 1, 2 })) --> 500.0
---```
---@param logits neap.Value
---@param labels neap.Value
---@param options? {reduction: "mean"|"sum"|"none"|nil}
---@return neap.Array
function np.nn.cross_entropy(logits, labels, options) end

---`softmax(scale * q k^T) v`, for `q` of shape `{..., L, E}`, `k` of `{..., S, E}` and `v` of
---`{..., S, F}`. The first axes broadcast, and `scale` is `1 / sqrt(E)` by default. With `causal`,
---query i sees keys 1 to S − L + i. `mask` broadcasts to `{..., L, S}`, and is true where attention is
---allowed, or else floats to add to the scores. A query that sees no key gives zeros.
---```lua
---local x = np.ones { 2, 4 }
---print(np.nn.attention(x, x, { { 2 }, { 4 } }, { causal = true })) --> {{2.0}, {3.0}}
---```
---@param q neap.Value
---@param k neap.Value
---@param v neap.Value
---@param options? {causal: boolean?, mask: neap.Value?, scale: number|neap.Array|nil}
---@return neap.Array
function np.nn.attention(q, k, v, options) end

---Correlates images with filters `w` of shape `{outputs, channels / groups, height, width}`, and adds
---a `bias` for each output. `padding` is zeros on each side, or `"valid"` or `"same"`.
---```lua
---local x, w = np.range(1, 4):reshape { 1, 2, 2 }, np.ones { 1, 1, 1, 2 }
---print(np.nn.conv2d(x, w, { 10 })) --> {{{13.0}, {17.0}}}
---```
---@param x neap.Value
---@param w neap.Value
---@param bias? neap.Value|{stride: neap.Pair?, padding: neap.Pair|"valid"|"same"|nil, dilation: neap.Pair?, groups: integer?}
---@param options? {stride: neap.Pair?, padding: neap.Pair|"valid"|"same"|nil, dilation: neap.Pair?, groups: integer?}
---@return neap.Array
function np.nn.conv2d(x, w, bias, options) end

---The greatest element of each window. The stride is the window's size by default. `ceil_mode` keeps
---a last window that hangs over the edge.
---```lua
---print(np.nn.max_pool2d(np.range(1, 8):reshape { 1, 2, 4 }, 2)) --> {{{6, 8}}}
---```
---@param x neap.Value
---@param size neap.Pair
---@param options? {stride: neap.Pair?, padding: neap.Pair?, dilation: neap.Pair?, ceil_mode: boolean?}
---@return neap.Array
function np.nn.max_pool2d(x, size, options) end

---As `max_pool2d`, for the mean. Padding counts as zeros unless `count_include_pad` is false.
---```lua
---print(np.nn.avg_pool2d(np.range(1, 8):reshape { 1, 2, 4 }, 2)) --> {{{3.5, 5.5}}}
---```
---@param x neap.Value
---@param size neap.Pair
---@param options? {stride: neap.Pair?, padding: neap.Pair?, ceil_mode: boolean?, count_include_pad: boolean?}
---@return neap.Array
function np.nn.avg_pool2d(x, size, options) end

---Joins a list of sequences. The lengths are host-known, so reading them is free.
---```lua
---print(np.ragged.flatten { { 1, 2 }, {}, { 3 } }) --> {1, 2, 3} {2, 0, 1}
---```
---@param list neap.Value[]
---@return neap.Array data
---@return neap.Array lengths
function np.ragged.flatten(list) end

---The sequences as a list. This reads the lengths.
---```lua
---print(np.ragged.unflatten({ 1, 2, 3 }, { 2, 1 })[1]) --> {1, 2}
---```
---@param data neap.Value
---@param lengths neap.Value
---@return neap.Array[]
function np.ragged.unflatten(data, lengths) end

---The sum of each sequence's rows, or 0 if it is empty. Work that makes the rows fuses with it.
---```lua
---print(np.ragged.sum({ 1, 2, 5 }, { 2, 0, 1 })) --> {3, 0, 5}
---```
---@param data neap.Value
---@param lengths neap.Value
---@return neap.Array
function np.ragged.sum(data, lengths) end

---The mean of each sequence's rows, or 0 if it is empty.
---```lua
---print(np.ragged.mean({ 1, 2, 5 }, { 2, 0, 1 })) --> {1.5, 0.0, 5.0}
---```
---@param data neap.Value
---@param lengths neap.Value
---@return neap.Array
function np.ragged.mean(data, lengths) end

---The maximum of each sequence's rows. An empty sequence is an error.
---```lua
---print(np.ragged.max({ 1, 2, 5 }, { 2, 1 })) --> {2, 5}
---```
---@param data neap.Value
---@param lengths neap.Value
---@return neap.Array
function np.ragged.max(data, lengths) end

---The minimum of each sequence's rows. An empty sequence is an error.
---```lua
---print(np.ragged.min({ 1, 2, 5 }, { 2, 1 })) --> {1, 5}
---```
---@param data neap.Value
---@param lengths neap.Value
---@return neap.Array
function np.ragged.min(data, lengths) end

---Each sequence's first row. An empty sequence is an error.
---```lua
---print(np.ragged.first({ 1, 2, 5 }, { 1, 2 })) --> {1, 2}
---```
---@param data neap.Value
---@param lengths neap.Value
---@return neap.Array
function np.ragged.first(data, lengths) end

---Each sequence's last row. An empty sequence is an error.
---```lua
---print(np.ragged.last({ 1, 2, 5 }, { 1, 2 })) --> {1, 5}
---```
---@param data neap.Value
---@param lengths neap.Value
---@return neap.Array
function np.ragged.last(data, lengths) end

---The softmax over each sequence's rows, in the shape of `data`.
---```lua
---print(np.ragged.softmax({ 3, 3, 9 }, { 2, 1 })) --> {0.5, 0.5, 1.0}
---```
---@param data neap.Value
---@param lengths neap.Value
---@return neap.Array
function np.ragged.softmax(data, lengths) end

---The sequences along a new first axis, each filled out to `width` with `value`, 0 by default. With
---no width, it reads the lengths for the longest. A longer sequence is an error.
---```lua
---print(np.ragged.pad({ 1, 2, 5 }, { 2, 1 })) --> {{1, 2}, {5, 0}}
---```
---@param data neap.Value
---@param lengths neap.Value
---@param width? integer|{width: integer?, value: neap.Value?}
---@param options? {width: integer?, value: neap.Value?}
---@return neap.Array
function np.ragged.pad(data, lengths, width, options) end

---The reverse of `pad`. This reads the lengths.
---```lua
---print(np.ragged.unpad({ { 1, 2 }, { 5, 0 } }, { 2, 1 })) --> {1, 2, 5}
---```
---@param padded neap.Value
---@param lengths neap.Value
---@return neap.Array
function np.ragged.unpad(padded, lengths) end

---Restarts the default stream from `n`, or with none from the operating system's entropy.
---```lua
---np.random.seed(1)
---local first = np.random.uniform(3)
---np.random.seed(1)
---print(first:array_equal(np.random.uniform(3))) --> true
---```
---@param n? integer
function np.random.seed(n) end

---A stream of its own, which has the other functions here as methods.
---```lua
---local a, b = np.random.generator(7), np.random.generator(7)
---print(a:normal(3):array_equal(b:normal(3))) --> true
---```
---@param seed? integer
---@return neap.Generator
function np.random.generator(seed) end

---Floats spread evenly from `low` up to but not including `high`, by default 0 and 1.
---```lua
---print(np.random.uniform(2, { low = 5, high = 6 }):floor()) --> {5.0, 5.0}
---```
---@param shape neap.Shape
---@param options? neap.UniformOptions
---@return neap.Array
function np.random.uniform(shape, options) end

---Normally distributed floats, by default with `mean` 0 and `std` 1.
---```lua
---print(np.random.normal(100000, { mean = 3 }):mean():round()) --> 3.0
---```
---@param shape neap.Shape
---@param options? neap.NormalOptions
---@return neap.Array
function np.random.normal(shape, options) end

---Integers from `low` to `high`, both included.
---```lua
---print(np.random.integers(1, 6, 1000):unique()) --> {1, 2, 3, 4, 5, 6}
---```
---@param low neap.Value
---@param high neap.Value
---@param shape neap.Shape
---@param options? neap.CreateOptions
---@return neap.Array
function np.random.integers(low, high, shape, options) end

---The indices 1 to n, or the elements along an array's first axis, in a random order.
---```lua
---print(np.random.permutation(4):sort()) --> {1, 2, 3, 4}
---```
---@param set neap.Value n, or an array
---@param options? {device: string?}
---@return neap.Array
function np.random.permutation(set, options) end

---A sample of the indices 1 to n, or along an array's first axis. `p` gives each a weight, and need
---not add up to 1. If `replace` is false, none is chosen twice.
---```lua
---print(np.random.choice({ 7, 8, 9 }, 2, { p = { 1, 0, 3 }, replace = false }):sort()) --> {7, 9}
---```
---@param set neap.Value n, or an array
---@param shape neap.Shape
---@param options? neap.ChoiceOptions
---@return neap.Array
function np.random.choice(set, shape, options) end

---An index along the last axis, drawn in proportion to `exp(logits)`, so that `-np.inf` is never
---drawn. A row that has NaN or `np.inf`, or no finite logit, is an error.
---```lua
---print(np.random.categorical { { -np.inf, 0 }, { 5, -np.inf } }) --> {2, 1}
---```
---@param logits neap.Value
---@return neap.Array
function np.random.categorical(logits) end

---A new tree of what `fn` returns for the leaves that the trees have at each place. Whatever is not
---a table is a leaf. The trees must have the same keys, which are integers or strings, and may nest
---100 deep, so a table that contains itself is an error. Metatables are ignored.
---```lua
---local step = np.tree_map(function(w, g) return w - g end, { b = np.array { 5, 7 } }, { b = 1 })
---print(step.b) --> {4, 6}
---```
---@param fn fun(...: any): any
---@param tree any
---@param ... any more trees
---@return any
function np.tree_map(fn, tree, ...) end

---The leaves as a list: integer keys in order, then strings in the order of their bytes.
---```lua
---print(table.concat(np.tree_leaves { 1, z = 4, a = { 2, 3 } }, " ")) --> 1 2 3 4
---```
---@param tree any
---@return any[]
function np.tree_leaves(tree) end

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
Array.cond = np.cond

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
Array.stop_gradient = np.stop_gradient

---An array from a `.npy` file, or a table of arrays by name from `.npz` or `.safetensors`. The
---contents decide the format, not the suffix. With `nested`, names are split at each `.` into nested
---tables, and parts that are integers become integer keys.
---```lua
---np.save("model.npz", { layers = { { w = np.range(1, 3) } } })
---print(np.load("model.npz")["layers.1.w"]) --> {1, 2, 3}
---print(np.load("model.npz", { nested = true }).layers[1].w) --> {1, 2, 3}
---```
---@param path string
---@param options? {nested: boolean?, device: string?}
---@return any
function np.load(path, options) end

---Saves a table of arrays as `.npz` or `.safetensors`, joining nested keys with `.`. Under any other
---suffix it saves one array as `.npy`. The file is replaced whole or not at all. `compressed` is for
---`.npz`.
---```lua
---np.save("a.npy", np.range(1, 3) * 2)
---print(np.load "a.npy") --> {2, 4, 6}
---```
---@param path string
---@param value neap.Value
---@param options? {compressed: boolean?}
function np.save(path, value, options) end

---A PNG image, as `uint8` or `uint16`. Its shape is `{h, w}` for grey, and otherwise `{h, w, c}`: 2
---channels for grey and alpha, 3 for RGB and 4 for RGBA. Palettes and transparency are applied.
---```lua
---np.imsave("red.png", np.array({ { { 255, 0, 0 } } }, { dtype = "uint8" }))
---print(np.imread("red.png")[{ 1, 1 }]) --> {255, 0, 0}
---```
---@param path string
---@param options? {device: string?}
---@return neap.Array
function np.imread(path, options) end

---Saves an image of shape `{h, w}`, or `{h, w, c}` with 1 to 4 channels, as PNG. It may be `uint8`,
---`uint16`, `bool`, or floats, which are clipped to 0..1 and rounded to 8 bits.
---```lua
---np.imsave("ramp.png", { { -1, 0.2, 2 } })
---print(np.imread "ramp.png") --> {{ 0, 51, 255}}
---```
---@param path string
---@param image neap.Value
function np.imsave(path, image) end

---Reads a table as a matrix, its columns' names, and labels. The separator, header, decimal mark
---and encoding are found from the file; where it leaves a doubt, the error names the option to set.
---Empty, `NA` and `NaN` cells are NaN. A column of text becomes the codes 1 to k, and
---`labels[name]` lists its texts. A column with no name goes by its number.
---```lua
---io.open("trees.csv", "w"):write("kind;height\noak;21,5\nelm;18\noak;NA\n"):close()
---local a, names, labels = np.loadcsv "trees.csv"
---print(a[{ 1, 2 }], names[2], labels.kind[2]) --> 21.5 height elm
---```
---@param path string
---@param options? neap.LoadCsvOptions
---@return neap.Array matrix
---@return (string|integer)[] names
---@return table<string|integer, string[]> labels
function np.loadcsv(path, options) end

---Writes a matrix, or a vector as one column, with the fewest digits that read back exactly. The
---file is replaced whole or not at all. A name that a spreadsheet would take for a formula, a
---number or a date is written after an apostrophe, which `np.loadcsv` takes away.
---```lua
---np.savecsv("points.csv", { { 1, 0.1 } }, { names = { "x", "y, in m" } })
---print(io.open("points.csv"):read "a") --> x,"y, in m" 1,0.1
---```
---@param path string
---@param a neap.Value
---@param options? {names: (string|integer)[]?, separator: string?}
function np.savecsv(path, a, options) end

---Prints a vector as a line plot, or a matrix as a heat map, sized for the terminal. Each column of
---a plot spans the extremes of its elements, and each cell of a map is the mean of its own. NaN and
---infinities leave gaps. It uses Unicode in a UTF-8 locale, and colour on a terminal unless
---`NO_COLOR` is set.
---```lua
---np.show { { 0, 8 } } --> ....@@@@ ....@@@@ 0 .:-=+*#%@ 8 {1, 2}
---```
---@param a neap.Value
function np.show(a) end
Array.show = np.show

---Counts from 1 to `n` in a `for` loop. If standard error is a terminal, it shows a bar there, with
---the rate and the time left. A loop inside another shows none.
---```lua
---for i in np.progress(3) do print(i) end --> 1 2 3
---```
---@param n integer
---@return fun(): integer
function np.progress(n) end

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
Array.to = np.to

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
Array.eval = np.eval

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
Array.explain = np.explain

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

return np
