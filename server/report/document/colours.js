// Colours a listing when it first comes into sight. Listings are mostly fragments and diffs, which no grammar parses,
// so this knows only comments, strings, numbers and the words that many languages reserve.
const KEYWORDS = new Set(
  `and as assert async await break case catch class const continue def default defer del do done elif else enum esac
  except export extends false False fi final finally fn for from func function go if impl implements import in interface
  is lambda let loop match mod mut new nil None not null or package pass private protected pub public raise range return
  self static struct switch then this throw trait true True try type typeof undefined use var void while with yield`.split(/\s+/),
);
const HASH = String.raw`(?<!\S)#.*`;
const SLASHES = String.raw`(?<![:\\])//.*|(?<![\w*])/\*.*?(?:\*/|$)|(?<=^[ \t\d→]{1,16})\*(?:[ /].*|$)`;
const COMMENTS = [
  [HASH, "sh bash shell zsh py pyi python rb ruby pl r yml yaml toml makefile dockerfile ps1 ex exs"],
  [SLASHES, "code js jsx mjs cjs javascript ts tsx typescript go rs rust c h cc cpp hpp cs java kt swift php scala json css"],
  ["--.*", "sql lua hs"],
];
// A message that a shell command passes on, as to `git commit -m`.
const MESSAGE = String.raw`"\$\(cat <<[^]*?(?:^\)"|(?![^]))`;
// A fragment may start at a docstring's end, so none reaches over a definition.
const DOCSTRING = String.raw`"""(?:(?!^[ \t\d→]*(?:def|class) )[^])*?"""`;
const STRING = String.raw`${MESSAGE}|${DOCSTRING}|"(?:\\.|[^"\\\n])*"|(?<![\w&<])'(?:\\.|[^'\\\n])*'|\x60[^\x60\n]*\x60`;
// A read's line numbers, which are no part of the code.
const MARGIN = String.raw`^ *\d+[\t→]`;
const LONGEST_COLOURED = 200_000;

function colour(block) {
  const { language } = block.closest(".listing").dataset;
  const [comment] = COMMENTS.find(([, languages]) => languages.split(" ").includes(language)) ?? [];
  if (!comment || block.textContent.length > LONGEST_COLOURED) return;
  const kinds = { margin: MARGIN, comment, string: STRING, number: String.raw`\b\d[\w.]*`, keyword: String.raw`[\w-]+` };
  const token = new RegExp(Object.entries(kinds).map(([kind, pattern]) => `(?<${kind}>${pattern})`).join("|"), "gm");
  const holders = [block, ...block.querySelectorAll(":scope > :not(.hunk)")];
  for (const text of holders.flatMap((holder) => [...holder.childNodes]).filter((node) => node instanceof Text)) {
    const pieces = document.createDocumentFragment();
    let done = 0;
    for (const { 0: found, groups, index } of text.data.matchAll(token)) {
      const kind = Object.keys(kinds).find((name) => groups[name]);
      if (kind === "keyword" && !KEYWORDS.has(found)) continue;
      const span = Object.assign(document.createElement("span"), { className: `code-${kind}`, textContent: found });
      pieces.append(text.data.slice(done, index), span);
      done = index + found.length;
    }
    pieces.append(text.data.slice(done));
    text.replaceWith(pieces);
  }
}

const uncoloured = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      uncoloured.unobserve(target);
      colour(target);
      target.dispatchEvent(new Event("coloured", { bubbles: true }));
    }
  },
  { rootMargin: "600px" },
);

function watchListings() {
  uncoloured.disconnect();
  for (const block of document.querySelectorAll(".listing:not([data-language='']) pre")) uncoloured.observe(block);
}
document.addEventListener("run-shown", watchListings);
watchListings();
