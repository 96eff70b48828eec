// Left and right go step by step, up and down from link to link of the chain.
document.addEventListener("keydown", (event) => {
  const step = event.target.closest?.(".flow .step");
  if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
  const steps = [...step.closest(".flow").querySelectorAll(".step")];
  const at = steps.indexOf(step);
  const isLink = (other) => other.querySelector(".card");
  const target = {
    ArrowLeft: steps[at - 1],
    ArrowRight: steps[at + 1],
    ArrowUp: steps.slice(0, at).findLast(isLink),
    ArrowDown: steps.slice(at + 1).find(isLink),
    Home: steps[0],
    End: steps.at(-1),
  }[event.key];
  if (target) target.focus();
  else if (event.key === "Enter" || event.key === " ") step.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  else return;
  event.preventDefault();
});
