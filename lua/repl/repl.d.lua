---@meta
-- What library.c puts in the table that the files here share.

---@class repl
---@field np table
---@field globals table the user's
---@field reference string the text of docs/reference.md
---@field has_colour boolean
---@field has_quit boolean?
---@field write fun(...: string) to standard output
