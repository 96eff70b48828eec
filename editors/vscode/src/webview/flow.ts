// Runs inside the flow view.
import "./flow.css";

const host = acquireVsCodeApi<{ scroll: number }>();

function choose(event: Event): void {
  const step = (event.target as Element).closest("[data-step]")?.getAttribute("data-step");
  if (!step) return;
  event.preventDefault();
  host.postMessage(Number(step));
}

document.addEventListener("click", choose);
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" || event.key === " ") choose(event);
});

// The page is replaced whenever the log grows.
window.scrollTo(0, host.getState()?.scroll ?? 0);
window.addEventListener("scroll", () => host.setState({ scroll: window.scrollY }));
