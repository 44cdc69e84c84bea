---@meta
-- # Statistics
-- Medians and quantiles take `axis` and `keepdims` as the reductions do, and are NaN over an empty
-- axis. They sort a copy of the array. What they interpolate is a float, `float64` for integers.

---@class neap
local np = {}

---@alias neap.QuantileMethod "linear"|"lower"|"higher"|"nearest"|"midpoint"
---@alias neap.QuantileOptions {axis: neap.Axes?, keepdims: boolean?, method: neap.QuantileMethod?}

---The middle element, or the mean of the middle two. It is NaN if any element is.
---```lua
---print(np.median { 3, 1, 8, 2 }) --> 2.5
---```
---@param a neap.Value
---@param axis? neap.Axes
---@param options? neap.ReduceOptions
---@return neap.Array
function np.median(a, axis, options) end

---The median of the elements that are not NaN.
---```lua
---print(np.nanmedian { 1, np.nan, 4 }) --> 2.5
---```
---@param a neap.Value
---@param axis? neap.Axes
---@param options? neap.ReduceOptions
---@return neap.Array
function np.nanmedian(a, axis, options) end

---The value that is `q` of the way from the least element to the greatest, in sorted order. The axes
---of `q` come first in the result. `method` says what lies between elements: a line, by default.
---```lua
---print(np.quantile({ 10, 20, 40 }, { 0.25, 0.75 })) --> {15.0, 30.0}
---print(np.quantile({ 10, 20, 40 }, 0.75, { method = "lower" })) --> 20
---```
---@param a neap.Value
---@param q neap.Value from 0 to 1
---@param axis? neap.Axes
---@param options? neap.QuantileOptions
---@return neap.Array
function np.quantile(a, q, axis, options) end

---`quantile` of the elements that are not NaN.
---```lua
---print(np.nanquantile({ 10, np.nan, 20 }, 0.25)) --> 12.5
---```
---@param a neap.Value
---@param q neap.Value from 0 to 1
---@param axis? neap.Axes
---@param options? neap.QuantileOptions
---@return neap.Array
function np.nanquantile(a, q, axis, options) end

---`quantile` at `q / 100`.
---```lua
---print(np.percentile({ 10, 20, 40 }, 75)) --> 30.0
---```
---@param a neap.Value
---@param q neap.Value from 0 to 100
---@param axis? neap.Axes
---@param options? neap.QuantileOptions
---@return neap.Array
function np.percentile(a, q, axis, options) end

---`percentile` of the elements that are not NaN.
---```lua
---print(np.nanpercentile({ 10, np.nan, 20 }, 25)) --> 12.5
---```
---@param a neap.Value
---@param q neap.Value from 0 to 100
---@param axis? neap.Axes
---@param options? neap.QuantileOptions
---@return neap.Array
function np.nanpercentile(a, q, axis, options) end

---The weighted mean. `weights` has the array's shape, or is a vector along the one axis given.
---With `returned`, their sum is a second result. If that is 0, the mean is NaN or infinite.
---```lua
---print(np.average({ 10, 20 }, { weights = { 3, 1 } })) --> 12.5
---```
---@param a neap.Value
---@param axis? neap.Axes
---@param options? {axis: neap.Axes?, keepdims: boolean?, weights: neap.Value?, returned: boolean?}
---@return neap.Array mean
---@return neap.Array total
function np.average(a, axis, options) end

---The covariance of each pair of variables, in `float64` by default. The variables are the rows of
---`m` and then of `y`, or their columns if `rowvar` is false. `ddof` is 1, or 0 with `bias`.
---`fweights` are the observations' frequencies, and `aweights` their reliabilities.
---```lua
---print(np.cov({ 1, 2, 3 }, { 2, 4, 6 })) --> {{1.0, 2.0}, {2.0, 4.0}}
---```
---@param m neap.Value
---@param y? neap.Value
---@param options? {y: neap.Value?, rowvar: boolean?, bias: boolean?, ddof: number?, fweights: neap.Value?, aweights: neap.Value?, dtype: neap.Dtype?}
---@return neap.Array
function np.cov(m, y, options) end

---Pearson's correlation of each pair of variables, which are given as to `cov`.
---```lua
---print(np.corrcoef({ 1, 2, 3 }, { 6, 4, 2 })[{ 1, 2 }]) --> -1.0
---```
---@param m neap.Value
---@param y? neap.Value
---@param options? {y: neap.Value?, rowvar: boolean?, dtype: neap.Dtype?}
---@return neap.Array
function np.corrcoef(m, y, options) end

---The counts of the indices 1 to `n`, or the sums of their `weights` in `float64`. Any other index
---is an error. With no `n`, it reads the greatest index, and uses that or `minlength`.
---```lua
---print(np.bincount({ 1, 3, 3 }, 4)) --> {1, 0, 2, 0}
---```
---@param indices neap.Value a vector
---@param n? integer
---@param options? {n: integer?, weights: neap.Value?, minlength: integer?}
---@return neap.Array
function np.bincount(indices, n, options) end

---How many elements fall in each bin, and the bins' edges. `bins` is those edges, or a count (10 by
---default) of equal bins over `range`, which by default is the data's and must be finite. A bin holds
---its lower edge, and the last holds both. With `density`, the counts are scaled to an area of 1.
---```lua
---print(np.histogram({ 1, 2, 2, 5 }, 2)) --> {3, 1} {1.0, 3.0, 5.0}
---```
---@param a neap.Value
---@param bins? neap.Value
---@param options? {bins: neap.Value?, range: number[]?, weights: neap.Value?, density: boolean?}
---@return neap.Array counts
---@return neap.Array edges
function np.histogram(a, bins, options) end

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

---A polynomial at `x`. The coefficient of the highest power comes first.
---```lua
---print(np.polyval({ 1, 0, -2 }, { 0, 3 })) --> {-2, 7}
---```
---@param coefficients neap.Value
---@param x neap.Value
---@return neap.Array
function np.polyval(coefficients, x) end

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

---The slope along each axis, as one result for each. It takes central differences inside, and at
---the ends one-sided ones of `edge_order` 1 or 2. A spacing is a step, or a vector of coordinates.
---```lua
---print(np.gradient({ 1, 2, 4 }, 0.5)) --> {2.0, 3.0, 4.0}
---```
---@param a neap.Value
---@param ... neap.Value one spacing or one for each axis, then the options `{ axis, edge_order }`
---@return neap.Array ...
function np.gradient(a, ...) end

-- # Along one axis

---Each element less the one before it, along an axis, by default the last, `n` times over.
---`prepend` and `append` extend the array first. For `bool`, it is whether the two differ.
---```lua
---print(np.diff { 1, 4, 9 }, np.diff({ 1, 4, 9 }, { n = 2 })) --> {3, 5} {2}
---```
---@param a neap.Value
---@param axis? integer
---@param options? {axis: integer?, n: integer?, prepend: neap.Value?, append: neap.Value?}
---@return neap.Array
function np.diff(a, axis, options) end

---The `k` greatest elements along an axis, by default the last, and their indices; or the least, if
---`largest` is false. They come in `sort`'s order: the first of equals first, and NaN last.
---```lua
---print(np.topk({ 1, 5, 3, 5 }, 3)) --> {5, 5, 3} {2, 4, 3}
---```
---@param a neap.Value
---@param k integer
---@param axis? integer
---@param options? {axis: integer?, largest: boolean?}
---@return neap.Array values
---@return neap.Array indices
function np.topk(a, k, axis, options) end
