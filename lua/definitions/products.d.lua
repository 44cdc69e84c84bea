---@meta
-- # Products

---@class neap
local np = {}

---Sums products over the last axis of `a`, and the last but one of `b` or its only one. For vectors
---and matrices this is `matmul`, and with a number it is `*`.
---```lua
---print(np.dot({ 1, 2 }, { 3, 4 })) --> 11
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.dot(a, b) end

---The matrix of every element of `a` times every element of `b`.
---```lua
---print(np.outer({ 1, 2 }, { 3, 4 })) --> {{3, 4}, {6, 8}}
---```
---@param a neap.Value
---@param b neap.Value
---@return neap.Array
function np.outer(a, b) end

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

---@alias neap.ConvolveMode "full"|"same"|"valid"

---The convolution of two vectors. The default mode, `"full"`, has every overlap; `"same"` has the
---middle ones, as many as the longer vector has elements; and `"valid"` has only the complete ones.
---```lua
---print(np.convolve({ 1, 2, 3 }, { 1, 1 })) --> {1, 3, 5, 3}
---```
---@param a neap.Value
---@param v neap.Value
---@param mode? neap.ConvolveMode
---@param options? {mode: neap.ConvolveMode?}
---@return neap.Array
function np.convolve(a, v, mode, options) end

---Filters the first two axes with a matrix, and keeps the shape. Along an axis of n taps, tap
---`n // 2 + 1` is the centre. `boundary` is one of `pad`'s modes, and `"reflect"` by default.
---```lua
---print(np.correlate2d({ { 1, 2, 4 } }, { { 1, 0, 1 } })) --> {{4, 5, 4}}
---```
---@param a neap.Value
---@param kernel neap.Value
---@param boundary? neap.PadMode
---@param options? {boundary: neap.PadMode?, value: neap.Value?}
---@return neap.Array
function np.correlate2d(a, kernel, boundary, options) end
