const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const dialog = document.querySelector("dialog");

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

function sortBy(heading) {
  const [body] = heading.closest("table").tBodies;
  const cells = [...body.rows].map((row) => row.cells[heading.cellIndex]);
  const isNumeric = cells.some((cell) => cell.dataset.number);
  const descending = heading.ariaSort ? heading.ariaSort === "ascending" : isNumeric;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = descending ? "descending" : "ascending";
  const { compare } = new Intl.Collator("en", { numeric: true });
  const order = (a, b) => (isNumeric ? a.dataset.number - b.dataset.number : compare(a.textContent, b.textContent));
  // Empty cells come last either way.
  cells.sort((a, b) => !a.textContent - !b.textContent || (descending ? order(b, a) : order(a, b)));
  for (const cell of cells) body.append(cell.parentNode);
}

function filter(table) {
  const words = table.querySelector("input").value.toLowerCase().split(/\s+/);
  const choices = all("select", table).filter((choice) => choice.value);
  const rows = all("tbody tr", table);
  for (const row of rows) {
    const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    const isChosen = choices.every((choice) => row.cells[choice.dataset.column].textContent === choice.value);
    row.hidden = !(isChosen && words.every((word) => text.includes(word)));
  }
  table.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} runs`;
}

// The address names the open run, so a link to it can be shared and Back closes it.
async function showRun() {
  const { hash } = location;
  const packed = document.querySelector(`script[data-run="${hash.match(/^#run-(\d+)$/)?.[1]}"]`);
  if (!packed) return dialog?.close();
  const bytes = Uint8Array.from(atob(packed.text), (character) => character.charCodeAt(0));
  const html = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  if (hash !== location.hash) return;
  dialog.querySelector("article").innerHTML = html;
  for (const button of all("[data-move]")) button.disabled = !neighbour(button);
  if (!dialog.open) dialog.showModal();
  if (!dialog.querySelector(":focus:enabled")) dialog.querySelector("#close").focus();
  dialog.scrollTop = 0;
}

// The run before or after the open one, in the table as it is sorted and filtered.
function neighbour(button) {
  const runs = all("#runs tr:not([hidden]) a").map((link) => link.hash);
  return runs[runs.indexOf(location.hash) + Number(button.dataset.move)];
}

function showStep(number) {
  const turn = document.getElementById(`step-${number}`);
  if (!turn) return;
  turn.open = true;
  turn.scrollIntoView();
  turn.querySelector("summary").focus();
}

const clicks = {
  "#theme": switchTheme,
  "#close": () => dialog.close(),
  "[data-move]": (button) => location.replace(neighbour(button)),
  "[data-step]": (step) => showStep(step.dataset.step),
  th: sortBy,
};
document.addEventListener("click", ({ target }) => {
  if (target === dialog) dialog.close();
  for (const [selector, act] of Object.entries(clicks)) if (target.closest(selector)) act(target.closest(selector));
});
for (const table of all(".table:has(.filters)")) {
  table.addEventListener("input", () => filter(table));
  filter(table);
}
dialog?.addEventListener("close", () => {
  if (!dialog.open && location.hash.startsWith("#run-")) history.replaceState(null, "", location.href.split("#")[0]);
});
addEventListener("hashchange", showRun);
showRun();
