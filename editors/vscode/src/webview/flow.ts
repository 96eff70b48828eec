// Runs inside the flow view.
import "./flow.css";
// The picture's own keyboard handling, which the reports use too.
import "../../../../server/report/flow/flow.js";
import type { FlowMessage } from "../protocol";

/** Coarse, so that dragging the panel's edge redraws it seldom. */
const WIDTH_STEP = 40;
const MARGINS = 50;

const host = acquireVsCodeApi<{ scroll?: number; step?: string }>();
const tell = (message: FlowMessage) => host.postMessage(message);
const stepOf = (event: Event) => (event.target as Element).closest("[data-step]")?.getAttribute("data-step");

document.addEventListener("click", (event) => {
  const step = stepOf(event);
  if (step) tell({ step: Number(step) });
});

const tellWidth = () => tell({ width: Math.max(0, Math.floor((innerWidth - MARGINS) / WIDTH_STEP)) * WIDTH_STEP });
window.addEventListener("resize", tellWidth);
tellWidth();

// The page is replaced whenever the log grows, so the reader's place is kept outside it.
const { scroll = 0, step } = host.getState() ?? {};
window.addEventListener("scroll", () => host.setState({ ...host.getState(), scroll: scrollY }));
document.addEventListener("focusin", (event) => host.setState({ scroll: scrollY, step: stepOf(event) ?? undefined }));
window.scrollTo(0, scroll);

// So that the arrow keys work as soon as the view has the focus.
function focusStep(): void {
  if (document.activeElement !== document.body) return;
  const find = (selector: string) => document.querySelector<SVGElement>(selector);
  (find(`[data-step="${step}"]`) ?? find("[data-step].cause") ?? find("[data-step]"))?.focus({ preventScroll: true });
}
window.addEventListener("focus", focusStep);
if (document.hasFocus()) focusStep();
