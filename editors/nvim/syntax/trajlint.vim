" A transcript is Markdown, but only its frame is marked up: what it quotes from the trace stays as it is.
if exists('b:current_syntax')
  finish
endif
let b:current_syntax = 'trajlint'

syntax match trajlintEscape /\\\ze[[:punct:]]/ conceal nextgroup=trajlintEscaped
syntax match trajlintEscaped /./ contained transparent contains=NONE
syntax region trajlintCode start=/`/ end=/`/ oneline
syntax region trajlintBold matchgroup=trajlintMark start=/\*\*/ skip=/\\./ end=/\*\*/ oneline concealends contains=trajlintEscape,trajlintCode
syntax region trajlintCaption matchgroup=trajlintMark start=/^\*\ze[^*]/ end=/\*/ oneline concealends
syntax region trajlintFailure matchgroup=trajlintMark start=/^\*\ze[✗⊘]/ end=/\*/ oneline concealends
syntax match trajlintHeading /^#\+ .*/ contains=trajlintEscape,trajlintCode
syntax region trajlintRemark start=/^> / end=/$/ contains=trajlintEscape,trajlintStars
syntax match trajlintStars /\*\*/ contained conceal
syntax match trajlintProse /^    .*/ contains=trajlintOmission
syntax match trajlintOmission /^\s*⋯ .* left out$/ contained

syntax region trajlintOutput matchgroup=trajlintMark start=/^\z(`\{3,}\)\w*$/ end=/^\z1$/ contains=trajlintOmission
syntax region trajlintCommand matchgroup=trajlintMark start=/^\z(`\{3,}\)sh$/ end=/^\z1$/ contains=trajlintOmission
syntax region trajlintDiff matchgroup=trajlintMark start=/^\z(`\{3,}\)diff$/ end=/^\z1$/ contains=trajlintOmission,trajlintAdded,trajlintRemoved
syntax match trajlintAdded /^+.*/ contained
syntax match trajlintRemoved /^-.*/ contained
syntax sync match trajlintStep grouphere NONE /^#\{3,6} \(↳ \)*Step \d/

highlight default link trajlintHeading Title
highlight default link trajlintCode String
highlight default link trajlintBold @markup.strong
highlight default link trajlintMark NonText
highlight default link trajlintCaption Comment
highlight default link trajlintOmission Comment
highlight default link trajlintFailure DiagnosticError
highlight default link trajlintRemark DiagnosticWarn
highlight default link trajlintCommand Function
highlight default link trajlintAdded Added
highlight default link trajlintRemoved Removed
