---@meta
-- # Neural networks
-- Layouts and defaults are PyTorch's. Images have the axes `{batch, channels, height, width}`, or the
-- last three, and a setting for them is one integer or `{height, width}`. 16-bit floats compute in
-- `float32` and round once.

---@class neap
local np = {}

np.nn = {}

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
---@param axis? integer
---@param options? {axis: integer?}
---@return neap.Array
function np.nn.softmax(x, axis, options) end

---The logarithm of `softmax`, even where that would round to 0.
---```lua
---print(np.nn.log_softmax { 1000, 0 }) --> { 0.0, -1000.0}
---```
---@param x neap.Value
---@param axis? integer
---@param options? {axis: integer?}
---@return neap.Array
function np.nn.log_softmax(x, axis, options) end

---Gives the last axes a mean of 0 and a variance of 1, then multiplies by `weight` and adds `bias`.
---Their shape says how many axes, and without them it is one. `eps`, 1e-5, is added to the variance.
---```lua
---print(np.nn.layer_norm({ 3, 7 }, { 2, 2 }, { 10, 10 }, { eps = 0 })) --> { 8.0, 12.0}
---```
---@param x neap.Value
---@param weight? neap.Value
---@param bias? neap.Value
---@param options? {eps: number?}
---@return neap.Array
function np.nn.layer_norm(x, weight, bias, options) end

---As `layer_norm`, but only divides by the root mean square. `eps` is that of the dtype computed in.
---```lua
---print(np.nn.rms_norm({ -3, 3 }, { 1, 2 }, { eps = 0 })) --> {-1.0, 2.0}
---```
---@param x neap.Value
---@param weight? neap.Value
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

---@alias neap.Pair integer|integer[]

---Correlates images with filters `w` of shape `{outputs, channels / groups, height, width}`, and adds
---a `bias` for each output. `padding` is zeros on each side, or `"valid"` or `"same"`.
---```lua
---local x, w = np.range(1, 4):reshape { 1, 2, 2 }, np.ones { 1, 1, 1, 2 }
---print(np.nn.conv2d(x, w, { 10 })) --> {{{13.0}, {17.0}}}
---```
---@param x neap.Value
---@param w neap.Value
---@param bias? neap.Value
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
