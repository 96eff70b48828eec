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
---@field severity string|vim.NIL
---@field incidents integer
---@field branch string|vim.NIL
---@field fork boolean
---@field cost string|vim.NIL
---@field modified? integer

---@class trajlint.Blame
---@field step integer
---@field text string
---@field location lsp.Location

---@class trajlint.Hit
---@field title string The run's.
---@field details string
---@field label string
---@field text string
---@field place table

---@class trajlint.Changes
---@field title string
---@field files { name: string, before: string, after: string, doubt: string|vim.NIL }[]
---@field caveat string|vim.NIL

---@class trajlint.PastFile
---@field title string
---@field text string
---@field doubt string|vim.NIL
---@field now string|vim.NIL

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
