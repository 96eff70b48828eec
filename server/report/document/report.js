// A report in a browser: the theme, the tables, the open run, and the address that names all of these.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const dialog = document.querySelector("dialog");
const runTable = document.querySelector(".table:has(.filters)");
const controls = all(".filters [name]");
// Laying out thousands of rows takes seconds, so only so many are in the page at a time.
const ROWS_AT_A_TIME = 50;
const rows = all("#runs tbody tr");
let chosenRows = rows;
let rowLimit = ROWS_AT_A_TIME;

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

// As in `#outcome=failed&sort=-Steps&run=small/pool.json&step=5`.
const address = () => new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");

function addressWith(changes) {
  const fields = address();
  for (const [name, value] of Object.entries(changes)) value ? fields.set(name, value) : fields.delete(name);
  const hash = fields.toString().replaceAll("%2F", "/");
  return location.href.split("#")[0] + (hash && `#${hash}`);
}

const { compare } = new Intl.Collator("en", { numeric: true });

// Reading thousands of cells is slow, so each row is read once.
const readRows = new Map();
function cellsOf(row) {
  const read = (cell) => ({ row, text: cell.textContent, number: Number(cell.getAttribute("data-number") ?? NaN) });
  if (!readRows.has(row)) readRows.set(row, [...row.cells].map(read));
  return readRows.get(row);
}

function sorted(rowsToSort, heading, isDescending) {
  const column = heading.cellIndex;
  const keys = rowsToSort.map((row) => cellsOf(row)[column]);
  const isNumeric = keys.some((key) => !Number.isNaN(key.number));
  const texts = isNumeric ? [] : [...new Set(keys.map((key) => key.text))].sort(compare);
  const ranks = new Map(texts.map((text, rank) => [text, rank]));
  const order = (a, b) => (isNumeric ? a.number - b.number : ranks.get(a.text) - ranks.get(b.text));
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = isDescending ? "descending" : "ascending";
  // Empty cells come last either way.
  keys.sort((a, b) => !a.text - !b.text || (isDescending ? order(b, a) : order(a, b)));
  return keys.map((key) => key.row);
}

function sortBy(heading) {
  const [body] = heading.closest("table").tBodies;
  const isNumeric = heading.matches(".n") || body.rows[0]?.cells[heading.cellIndex].dataset.number;
  const isDescending = heading.ariaSort ? heading.ariaSort === "ascending" : isNumeric;
  if (!runTable?.contains(heading)) return body.append(...sorted([...body.rows], heading, isDescending));
  history.replaceState(null, "", addressWith({ sort: (isDescending ? "-" : "") + heading.textContent }));
  showRows();
}

const searchTexts = new Map(
  rows.map((row) => [row, [...cellsOf(row).map((cell) => cell.text), row.dataset.words].join(" ").toLowerCase()]),
);
let shownChoice;

function showRows() {
  const fields = address();
  const choice = JSON.stringify([fields.get("sort"), ...controls.map(({ name }) => fields.get(name))]);
  if (!runTable || choice === shownChoice) return;
  shownChoice = choice;
  for (const control of controls) control.value = fields.get(control.name) ?? "";
  const words = (fields.get("q") ?? "").toLowerCase().split(/\s+/);
  const filters = controls.map(({ name }) => [name, fields.get(name)]).filter(([name, value]) => name !== "q" && value);
  const fits = (row) => filters.every(([name, value]) => row.getAttribute(`data-${name}`) === value);
  chosenRows = rows.filter((row) => fits(row) && words.every((word) => searchTexts.get(row).includes(word)));
  const sort = fields.get("sort") ?? "";
  const heading = all("th", runTable).find(({ textContent }) => textContent === sort.replace(/^-/, ""));
  if (heading) chosenRows = sorted(chosenRows, heading, sort.startsWith("-"));
  runTable.querySelector("output").value = `${chosenRows.length} of ${rows.length} runs`;
  limitRows(ROWS_AT_A_TIME);
  runTable.querySelector(".scroll").scrollTop = 0;
  runTable.querySelector(".filters").classList.add("ready");
}

function limitRows(limit) {
  rowLimit = limit;
  runTable.querySelector("tbody").replaceChildren(...chosenRows.slice(0, limit));
  document.querySelector("#more-runs").hidden = chosenRows.length <= limit;
}

const packedRuns = new Map(all("script[data-run]").map((script) => [script.dataset.run, script]));
const runOf = (link) => new URLSearchParams(link.hash.slice(1)).get("run");
let shownRun;

// A path is relative to the folder that holds all logs, which moves up or down as runs come and go.
function findRun(path) {
  if (packedRuns.has(path)) return path;
  const alike = [...packedRuns.keys()].filter((known) => known.endsWith(`/${path}`) || path.endsWith(`/${known}`));
  return alike.length === 1 ? alike[0] : undefined;
}

async function unpacked(run) {
  const bytes = Uint8Array.from(atob(packedRuns.get(run).text), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

async function showRun() {
  const [path, step] = ["run", "step"].map((name) => address().get(name));
  if (!path) return dialog?.close();
  const run = findRun(path);
  if (!dialog.open || run !== shownRun) {
    const html = run ? await unpacked(run) : "<header><h1>This report has no such run</h1></header>";
    if (path !== address().get("run")) return;
    shownRun = run;
    dialog.querySelector("article").innerHTML = html;
    for (const button of all("[data-move]")) button.disabled = !neighbour(button);
    if (!dialog.open) dialog.showModal();
    if (!dialog.querySelector(":focus:enabled")) dialog.querySelector("#close").focus();
    dialog.scrollTop = 0;
    document.dispatchEvent(new Event("run-shown"));
  }
  const wholeRun = dialog.querySelector("a.whole");
  if (document.getElementById(`step-${step}`)) reveal(`step-${step}`);
  // In place of this address, or Back would lead there again.
  else if (step && wholeRun) location.replace(`${wholeRun.href}#step-${step}`);
}

// The run before or after the open one, in the table as it is sorted and filtered.
function neighbour(button) {
  const runs = runTable ? chosenRows.map((row) => runOf(row.querySelector("a"))) : [...packedRuns.keys()];
  return runs[runs.indexOf(shownRun) + Number(button.dataset.move)];
}

function showAddress() {
  if (!dialog) return /^#(step|request)-\d+$/.test(location.hash) && reveal(location.hash.slice(1));
  showRows();
  showRun();
}

// On a report on many runs, a link leaves the filters in the address.
function follow(link, event) {
  if (!dialog || event.defaultPrevented || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (!runOf(link)) return document.getElementById(link.hash.slice(1))?.scrollIntoView();
  location.assign(addressWith({ step: "", ...Object.fromEntries(new URLSearchParams(link.hash.slice(1))) }));
}

const clicks = {
  "#theme": switchTheme,
  "#close": () => dialog.close(),
  "#more-runs": () => limitRows(rowLimit + ROWS_AT_A_TIME),
  "[data-move]": (button) => location.replace(addressWith({ run: neighbour(button), step: "" })),
  "a[href^='#']": follow,
  th: sortBy,
};
document.addEventListener("click", (event) => {
  if (event.target === dialog) dialog.close();
  for (const [selector, act] of Object.entries(clicks)) {
    const element = event.target.closest(selector);
    if (element) act(element, event);
  }
});
document.addEventListener("revealed", ({ target: { id } }) => {
  const url = dialog ? addressWith({ step: id.replace("step-", "") }) : `#${id}`;
  // On a run's own page, Back returns to where the jump began.
  if (!dialog && location.hash !== url) history.pushState(null, "", url);
  else history.replaceState(null, "", url);
});
runTable?.addEventListener("input", ({ target }) => {
  history.replaceState(null, "", addressWith({ [target.name]: target.value }));
  showRows();
});
dialog?.addEventListener("close", () => {
  if (!dialog.open && address().has("run")) history.replaceState(null, "", addressWith({ run: "", step: "" }));
});
addEventListener("hashchange", showAddress);
showAddress();
if (controls.some(({ value }) => value)) document.querySelector("#runs").scrollIntoView();
