---@meta
-- The server's own messages; see docs/protocol.md.

---@class trajlint.Target
---@field uri string A log or a transcript.
---@field position? lsp.Position
---@field run? integer

---@class trajlint.Run
---@field uri string The log.
---@field run integer
---@field transcript string
---@field title string
---@field steps integer
---@field verdict string

---@class trajlint.Status
---@field uri string
---@field runs trajlint.Run[]

---@class trajlint.Link
---@field role 'context'|'cause'|'effect'|'symptom'
---@field step? integer
---@field text string
---@field location lsp.Location

---@class trajlint.Incident
---@field kind 'failure'|'correction'
---@field step integer|vim.NIL
---@field stepsBefore integer
---@field message string
---@field location lsp.Location
---@field causes trajlint.Cause[]
---@field repaired integer|vim.NIL
---@field fate string

---@class trajlint.Cause
---@field step integer
---@field why string
---@field shown boolean
---@field location lsp.Location
