---@meta
-- # Linear algebra
-- Matrices are in the last two axes, and any others are a batch. Past `norm`, these run on LAPACK
-- and only on the CPU. They compute in `float64` and round once to the operands' float dtype. NaN or
-- an infinity in an operand is an error when the result is read.

---@class neap
local np = {}

np.linalg = {}

---The norm of each vector along one `axis` or each matrix along two. By default it is the square root
---of the sum of all the squares. For vectors `ord` is any number, 0 and the infinities included. For
---matrices it is `"fro"`, 1 or -1 (of the columns' sums), or `np.inf` or `-np.inf` (of the rows');
---or, from the singular values and so only on the CPU, 2, -2 or `"nuc"`.
---Squares and higher powers neither overflow nor underflow on the way.
---```lua
---print(np.linalg.norm({ 3, -4 }, { ord = 1 })) --> 7.0
---```
---@param a neap.Value
---@param ord? number|"fro"|"nuc"
---@param axis? neap.Axes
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

---@alias neap.QrMode "reduced"|"complete"|"r"

---Orthonormal columns `q` and an upper triangular `r` whose product is `a`. In the mode `"complete"`,
---`q` is square; the mode `"r"` gives `r` alone.
---```lua
---print(np.linalg.qr { { 3 }, { 4 } }) --> {{-0.6}, {-0.8}} {{-5.0}}
---```
---@param a neap.Value
---@param mode? neap.QrMode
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
