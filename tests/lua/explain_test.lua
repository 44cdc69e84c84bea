-- np.explain describes the plan without running it.
local np, t = require "neap", ...
local x = t.stored { 300, 200 }

local function kernels_in(text) return select(2, ("\n" .. text):gsub("\n *kernel", "")) end

t.test("it returns text and runs nothing", function()
  local y = np.exp(x):sum(2)
  np.reset_stats()
  t.equal(type(np.explain(y)), "string")
  t.equal({ np.stats().kernels, np.stats().compiles }, { 0, 0 })
  t.equal(y, np.exp(x):sum(2))
end)

t.test("it lists the bytecode by the names of its ops", function()
  t.contains(np.explain(np.tanh(x * x + 1):matmul(x.T)), "multiply", "add", "tanh", "matmul")
end)

t.test("it has a line for each kernel that a read then launches", function()
  for _, results in ipairs {
    { x * 2 + 1 },
    { x + 1, x:sum(1) },
    { np.exp((x + 1):matmul(x.T)):max(2) },
  } do
    local planned = kernels_in(np.explain(table.unpack(results)))
    t.between(planned, 1, 4)
    t.equal(t.cost(function() return results end).kernels, planned)
    t.equal(kernels_in(np.explain(table.unpack(results))), 0)
  end
end)

t.test("for a compiled function's result, it says where to find the plan", function()
  t.contains(np.explain(np.compile(np.negative)(x)), "already computed", "plain function")
end)

t.test("it names the device and the source lines", function()
  local y = assert(load("local x = ...\n\nlocal y = x * 2\nreturn y:var(2)", "=user.lua"))(x)
  t.contains(np.explain(y), np.device(), "user.lua:3")
end)

local function line()
  local frame = debug.getinfo(2, "Sl")
  return frame.short_src .. ":" .. frame.currentline
end

t.test("it says what is stored, where it was written, and why fusion stopped there", function()
  local y, where = np.exp(x * 2), line()
  t.contains(np.explain(y:matmul(x.T)), "2 kernels, moving 1.3 MB", "240 kB of temporaries",
    "multiply, exp\n", "float32{300, 200} of 240 kB, the exp at " .. where,
    "fusion stops here, because a matrix product reads it", "it was asked for")
end)

t.test("it tells a value that is kept from one that was asked for", function()
  local y = np.tanh(x)
  np.eval(y:sum())
  t.contains(np.explain(y:max(1)), "an earlier read computed it too", "max %1 along axis 1")
end)

t.test("an option adds each kernel's source, and compiles nothing", function()
  local y, mark = np.sqrt(x) + 1, x.device == "cpu" and "define void @kernel" or "__global__"
  np.reset_stats()
  t.contains(np.explain(y, { source = true }), mark, "sqrt")
  t.equal(np.explain(y, { source = false }):find(mark, 1, true), nil)
  t.equal({ np.stats().kernels, np.stats().compiles }, { 0, 0 })
  t.equal(kernels_in(np.explain(y, { source = x:sum(1) })), 2)
  t.raises(function() np.explain(y, { sorce = true }) end, "source")
end)
