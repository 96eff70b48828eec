// Reading one run, in a report or in an editor's panel: links to steps, opening and closing, and search.
const runArea = () => document.querySelector("dialog article") ?? document.querySelector("main");
const finder = document.querySelector("#find");

function openAround(element) {
  for (let fold = element.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
}

// Goes to a step or a request, and tells the host, which keeps the address.
function reveal(id) {
  const element = document.getElementById(id);
  const wholeRun = document.querySelector("a.whole");
  if (!element) return wholeRun && location.assign(`${wholeRun.href}#${id}`);
  openAround(element);
  element.scrollIntoView();
  document.querySelector(".revealed")?.classList.remove("revealed");
  element.classList.add("revealed");
  element.querySelector(":scope > summary")?.focus({ preventScroll: true });
  element.dispatchEvent(new Event("revealed", { bubbles: true }));
}

function setAllOpen(open) {
  for (const fold of runArea().querySelectorAll(open ? "details" : "details.turn, .changes details")) fold.open = open;
}

// The browser's own search does not see what is closed. Colouring splits text nodes, so a hit is a place in a block.
const BLOCKS = "pre, p, li, td, dd, h1, h4, summary";
const MOST_HITS = 5000;
let search = { text: "", hits: [], at: 0 };

function ownTexts(block) {
  const isOwn = (node) => node.parentElement.closest(BLOCKS) === block && !node.parentElement.closest(".preview");
  const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) if (isOwn(walker.currentNode)) texts.push(walker.currentNode);
  return texts;
}

function findHits(text) {
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
  const hits = [];
  for (const block of runArea().querySelectorAll(BLOCKS)) {
    if (block.textContent.search(pattern) < 0) continue;
    for (const { index } of ownTexts(block).map((node) => node.data).join("").matchAll(pattern)) {
      if (hits.push({ block, index }) === MOST_HITS) return hits;
    }
  }
  return hits;
}

function rangeOf({ block, index }, texts = ownTexts(block)) {
  const range = new Range();
  let start = 0;
  for (const node of texts) {
    if (index >= start) range.setStart(node, Math.min(index - start, node.length));
    const end = index + search.text.length - start;
    range.setEnd(node, Math.min(end, node.length));
    if (end <= node.length) break;
    start += node.length;
  }
  return range;
}

function paintHits() {
  const NEAR = 50;
  const near = search.hits.slice(Math.max(0, search.at - NEAR), search.at + NEAR);
  const texts = new Map([...new Set(near.map((hit) => hit.block))].map((block) => [block, ownTexts(block)]));
  const paint = (name, hits) => CSS.highlights?.set(name, new Highlight(...hits.map((hit) => rangeOf(hit, texts.get(hit.block)))));
  paint("hit", near);
  paint("current-hit", search.hits.slice(search.at, search.at + 1));
}

function showHit(move) {
  const count = search.hits.length;
  search.at = count && (search.at + move + count) % count;
  const tally = count ? `${search.at + 1} of ${count}${count === MOST_HITS ? "+" : ""}` : "none";
  document.querySelector("#found").value = search.text && tally;
  paintHits();
  const hit = search.hits[search.at];
  if (!hit) return;
  openAround(hit.block);
  // A block may be taller than the window, so this scrolls to a stand-in at the hit itself.
  const pin = document.createElement("span");
  rangeOf(hit).insertNode(pin);
  pin.scrollIntoView({ block: "center" });
  pin.remove();
}

function startSearch() {
  search = { text: finder.value, hits: finder.value ? findHits(finder.value) : [], at: 0 };
  showHit(0);
}

finder?.addEventListener("input", startSearch);
finder?.addEventListener("keydown", (event) => event.key === "Enter" && showHit(event.shiftKey ? -1 : 1));
document.addEventListener("coloured", () => search.hits.length && paintHits());
document.addEventListener("run-shown", () => {
  finder.value = "";
  startSearch();
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.closest("input, select") || !finder?.checkVisibility()) return;
  event.preventDefault();
  finder.select();
});
document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.closest("#expand, #collapse")) setAllOpen(target.id === "expand");
  const box = target.closest(".flow [data-step]");
  if (box) reveal(`step-${box.dataset.step}`);
  const link = target.closest("a[href^='#step-'], a[href^='#request-']");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  reveal(link.hash.slice(1));
});
