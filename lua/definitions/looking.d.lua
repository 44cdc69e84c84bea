---@meta
-- # Looking

---@class neap
local np = {}

---Prints a vector as a line plot, or a matrix as a heat map, sized for the terminal. Each column of
---a plot spans the extremes of its elements, and each cell of a map is the mean of its own. NaN and
---infinities leave gaps. It uses Unicode in a UTF-8 locale, and colour on a terminal unless
---`NO_COLOR` is set.
---```lua
---np.show { { 0, 8 } } --> ....@@@@ ....@@@@ 0 .:-=+*#%@ 8 {1, 2}
---```
---@param a neap.Value
function np.show(a) end

---Counts from 1 to `n` in a `for` loop. If standard error is a terminal, it shows a bar there, with
---the rate and the time left. A loop inside another shows none.
---```lua
---for i in np.progress(3) do print(i) end --> 1 2 3
---```
---@param n integer
---@return fun(): integer
function np.progress(n) end
