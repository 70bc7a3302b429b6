// Lets a double click, or a double Enter, send a form only once.
// Nothing is disabled, since the page may stay: after a download, Stop or Back, the form still works.

const PAUSE_MS = 1500;
let last = null;

// The next step or page can arrive within a double click, whose second half must not answer that too.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button, input");
  if (event.detail > 1 && button?.form && button.type === "submit") event.preventDefault();
});

document.addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.dataset.swap) return;
  if (last?.target === event.target && event.timeStamp - last.timeStamp < PAUSE_MS) event.preventDefault();
  else last = event;
});

for (const type of ["input", "pageshow"]) addEventListener(type, () => (last = null));
