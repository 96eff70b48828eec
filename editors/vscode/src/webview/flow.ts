// Runs inside the run's panel.
import "./flow.css";
// The page's own scripts, which the reports use too.
import "../../../../server/report/document/colours.js";
import "../../../../server/report/document/run.js";
import "../../../../server/report/flow/flow.js";
import type { FlowMessage } from "../protocol";

interface Place {
  /** The run that the page is on. */
  run?: string;
  /** The first card in sight, and how far it is from the top. What stands above it changes as the log grows. */
  top?: { id: string; offset: number };
  scroll?: number;
  /** The folds that the reader has opened or closed. */
  folds?: Record<string, boolean>;
}

const host = acquireVsCodeApi<Place>();
const tell = (message: FlowMessage) => host.postMessage(message);
const all = <T extends Element>(selector: string, within: ParentNode = document) => [
  ...within.querySelectorAll<T>(selector),
];

for (const summary of all(".turn > summary")) {
  const button = Object.assign(document.createElement("button"), { className: "to-editor", textContent: "Editor" });
  button.title = "Show this step in the transcript";
  summary.insertBefore(button, summary.querySelector(".preview"));
}

document.addEventListener("click", (event) => {
  const target = event.target as Element;
  const card = target.closest(".to-editor")?.closest(".turn");
  const step = card?.id.replace("step-", "") ?? target.closest("[data-step]")?.getAttribute("data-step");
  if (step) tell({ step: Number(step) });
});

// The page is replaced whenever the log grows, so the reader's place is kept outside it.
const run = document.querySelector<HTMLMetaElement>("meta[name=run]")?.content;
const saved = host.getState();
const place: Place = saved && saved.run === run ? saved : { run };
// After a reload, this is how the extension knows the run.
host.setState(place);

const counts = new Map<string, number>();
for (const fold of all<HTMLDetailsElement>("details")) {
  const owner = fold.closest("[id]")?.id ?? "";
  counts.set(owner, (counts.get(owner) ?? 0) + 1);
  const key = `${owner} ${counts.get(owner)}`;
  const atFirst = fold.open;
  fold.open = place.folds?.[key] ?? atFirst;
  fold.addEventListener("toggle", () => {
    if (fold.open === (place.folds?.[key] ?? atFirst)) return;
    place.folds ??= {};
    place.folds[key] = fold.open;
    saveSoon();
  });
}

let isSaving = false;
/** Once for all the folds that Expand all opens. */
function saveSoon(): void {
  if (isSaving) return;
  isSaving = true;
  setTimeout(() => {
    isSaving = false;
    host.setState(place);
  });
}

const cards = all(".transcript > [id]");
window.addEventListener("scroll", () => {
  const card = cards.find((it) => it.getBoundingClientRect().bottom > 0);
  const offset = card?.getBoundingClientRect().top ?? Infinity;
  place.top = card && offset < innerHeight ? { id: card.id, offset } : undefined;
  place.scroll = scrollY;
  saveSoon();
});
const topCard = place.top && document.getElementById(place.top.id);
if (place.top && topCard) window.scrollBy(0, topCard.getBoundingClientRect().top - place.top.offset);
else window.scrollTo(0, place.scroll ?? 0);
