-- Makes reference.md and neap.d.lua from lua/definitions/. Run it in the repository's root:
--   scripts/neap scripts/reference/generate.lua [FOLDER]    the folder is docs by default
local parse = require "scripts.reference.parse"
local page = require "scripts.reference.page"
local editor = require "scripts.reference.editor"

-- The reference's sections, in order. Several files may add to one.
local HEADINGS = {
  "Properties",
  "Create",
  "Constants",
  "Types",
  "Read",
  "Arithmetic",
  "Maths",
  "Comparisons and bits",
  "Choosing, rounding and casting",
  "Reduce",
  "Statistics",
  "Along one axis",
  "Shape",
  "Gather, scatter and search",
  "Products",
  "Linear algebra",
  "Neural networks",
  "Ragged data",
  "Random numbers",
  "Nested tables",
  "Programs",
  "Gradients",
  "Files",
  "Looking",
  "Devices and transfers",
  "Across machines",
  "Run and measure",
}

---@return string[]
local function source_paths()
  local listing, paths = assert(io.popen "ls lua/definitions/*.d.lua"), {}
  for path in listing:lines() do
    table.insert(paths, path)
  end
  assert(listing:close())
  table.sort(paths) -- ls follows the locale
  return paths
end

---@param name string
---@param lines string[]
local function write(name, lines)
  local file = assert(io.open(("%s/%s"):format(arg[1] or "docs", name), "w"))
  assert(file:write(table.concat(lines, "\n"), "\n"))
  assert(file:close())
end

local definitions = parse(source_paths(), HEADINGS)
write("reference.md", page(definitions))
write("neap.d.lua", editor(definitions))
