-- np.nn: its errors, its edges, and how many kernels it takes. tests/conformance has its values.
local np = require "neap"
local t = ...
local nn = np.nn

t.test("integers stay integers where PyTorch's do, and otherwise become float64", function()
  local x = t.i32 { { { 1, -2 }, { 3, 4 } } }
  local sums = nn.conv2d(x, t.i32 { { { { 1, 10 } } } })
  local peaks = nn.max_pool2d(-x, 2, { padding = 1 })
  t.equal({ sums.dtype, peaks.dtype, nn.relu(x).dtype, nn.softmax(x).dtype },
    { "int32", "int32", "int32", "float64" })
  t.equal(sums, { { { -19 }, { 43 } } })
  t.equal(peaks, { { { -1, 2 }, { -3, -4 } } })
end)

t.test("Lua's numbers and tables are weak", function()
  local x = t.f32 { 1, 3 }
  t.equal({ (x * nn.sigmoid(1)).dtype, nn.layer_norm(x, { 1, 2 }).dtype }, { "float32", "float32" })
end)

t.test("axes may be empty", function()
  t.equal(nn.softmax(np.zeros { 2, 0 }).shape, { 2, 0 })
  t.equal(nn.conv2d(np.zeros { 0, 2, 4, 4 }, np.zeros { 3, 2, 2, 2 }).shape, { 0, 3, 3, 3 })
  t.equal(nn.conv2d(np.zeros { 0, 1, 2 }, np.zeros { 1, 0, 1, 1 }, { 7 }), { { { 7, 7 } } })
  t.equal(nn.attention(np.ones { 1, 2 }, np.ones { 0, 2 }, np.ones { 0, 3 }), { { 0, 0, 0 } })
end)

t.test("padding and strides far larger than the image take no memory", function()
  local far = (1 << 31) - 1
  local y = nn.conv2d({ { { 5 } } }, { { { { 3 } } } }, { padding = far, stride = far })
  t.equal(y, { { { 0, 0, 0 }, { 0, 15, 0 }, { 0, 0, 0 } } })
end)

t.test("a softmax, a layer norm and a pooling are each one kernel", function()
  local x, w = t.stored { 2, 4, 8, 16 }, t.stored { 16 }
  t.equal(t.cost(function() return nn.softmax(x) end).kernels, 1)
  t.equal(t.cost(function() return nn.gelu(nn.layer_norm(x, w, w)) end).kernels, 1)
  t.equal(t.cost(function() return nn.max_pool2d(nn.relu(x), 2) end).kernels, 1)
end)

t.test("a program with free sizes gives what the script does, and the same gradient", function()
  if np.device() ~= "cpu" then return end -- sizes are settled before any device is chosen
  local w, gain = t.stored { 4, 1, 3, 3 }, t.stored { 4 }
  local function model(images, labels)
    local maps = nn.conv2d(images, w, gain, { padding = 1, groups = 2 })
    local pooled = nn.max_pool2d(maps, 2) + nn.avg_pool2d(maps, 2, { padding = 0 })
    local rows = nn.layer_norm(pooled:mean(4):swapaxes(2, 3), gain, gain)
    local attended = nn.attention(rows, rows, rows, { causal = true })
    return nn.cross_entropy(attended:sum(2), labels)
  end
  local path = os.tmpname()
  local both = np.value_and_grad(model)
  np.export(path, both, np.spec({ "n", 2, "h", "w" }, "float32"), np.spec({ "n" }, "int64"))
  local program = np.import(path)
  os.remove(path)
  local images, labels = t.stored { 3, 2, 7, 5 }, np.array { 4, 1, 2 }
  np.tree_map(function(got, want) assert(np.allclose(got, want, { atol = 1e-5 })) end,
    { program(images, labels) }, { both(images, labels) })
end)

local function operands()
  return { nn = nn, x = np.ones { 2, 4, 5, 6 }, w = np.ones { 6, 4, 3, 3 }, m = np.ones { 2, 3 } }
end

t.refusals(operands, {
  { "nn.relu('x')", "nn.relu" },
  { "nn.gelu(m, { approximate = 'fast' })", '"tanh"', '"fast"' },
  { "nn.softmax(m, 3)", "axis 3" },
  { "nn.softmax(2)", "at least one axis" },
  { "nn.layer_norm(m, { 1, 2 })", "weight of shape {2}", "{2, 3}" },
  { "nn.layer_norm(m, { 1, 2, 3 }, m)", "bias of shape {2, 3}", "as the weight" },
  { "nn.layer_norm(m, { epsilon = 1 })", "epsilon" },
  { "nn.rms_norm(m, { eps = -1 })", "eps must not be negative" },
  { "nn.cross_entropy(m, { 1, 2, 3 })", "{2, 3} need labels of shape {2}, got {3}" },
  { "nn.cross_entropy(m, m.T)", "probabilities of shape {2, 3}" },
  { "nn.cross_entropy(m, { 1.5, 2 })", "labels must be integers" },
  { "nn.cross_entropy(m, { 0, 1 }):item()", "label 0", "1 to 3" },
  { "nn.cross_entropy(m, { 1, 4 }):item()", "label 4", "1 to 3" },
  { "nn.cross_entropy(m, { -1, 1 }):item()", "label -1" },
  { "nn.attention(m, m.T, m)", "q of shape {2, 3}", "k of shape {3, 2}" },
  { "nn.attention(m, m, m.T)", "v of shape {3, 2}", "rows" },
  { "nn.attention(m, m)", "v must be" },
  { "nn.attention(m, m, m, { mask = m:gt(0) })", "mask of shape {2, 3}", "{2, 2}" },
  { "nn.attention(m, m, m, { mask = { 1, 0 } })", "mask must be bool", "int64" },
  { "nn.attention(m, m, m, { casual = true })", "causal" },
  { "nn.conv2d(m, w)", "x must have the axes", "{2, 3}" },
  { "nn.conv2d(x, w[1])", "w must have the axes", "{4, 3, 3}" },
  { "nn.conv2d(x, w, { groups = 2 })", "takes 8 channels in 2 groups", "has 4" },
  { "nn.conv2d(x, w, { groups = 4 })", "6 filters", "4 groups" },
  { "nn.conv2d(x, w, { groups = 0 })", "0 groups" },
  { "nn.conv2d(x, w, { 1, 2 })", "bias must be a vector of 6", "{2}" },
  { "nn.conv2d(x, w, { stride = 0 })", "stride must be from 1" },
  { "nn.conv2d(x, w, { padding = { 1, 2, 3 } })", "padding must be one integer, or" },
  { "nn.conv2d(x, w, { padding = 'same', stride = 2 })", "stride of 1" },
  { "nn.conv2d(x, w, { dilation = 3 })", "height 3 and dilation 3", "image of height 5" },
  { "nn.conv2d(x, w, { padding = 1 << 30 })", "too large" },
  { "nn.conv2d(x, np.ones { 6, 4, 1, 0 })", "width must not be 0" },
  { "nn.max_pool2d(x)", "size must be given" },
  { "nn.max_pool2d(x, { 2, 7 })", "window of width 7", "{2, 4, 5, 6}" },
  { "nn.avg_pool2d(x, 2, { padding = 2 })", "more than half" },
  { "nn.avg_pool2d(x, 2, { dilation = 2 })", "dilation" },
})
