// Runs inside the flow view.
import "./flow.css";
// The picture's own keyboard handling, which the reports use too.
import "../../../../server/report/flow/flow.js";

const host = acquireVsCodeApi<{ scroll: number }>();

document.addEventListener("click", (event) => {
  const step = (event.target as Element).closest("[data-step]")?.getAttribute("data-step");
  if (step) host.postMessage(Number(step));
});

// The page is replaced whenever the log grows.
window.scrollTo(0, host.getState()?.scroll ?? 0);
window.addEventListener("scroll", () => host.setState({ scroll: window.scrollY }));
