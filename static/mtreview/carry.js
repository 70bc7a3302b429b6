// Carries what is typed in a page's [data-carry] form over a change of language or a log-in.
// It is stored only on the way: the next page takes it back, or drops it if the form is done with.

import { memoryOf } from "./memory.js";

const memory = memoryOf("carried");
const TEXT = "textarea, [type=text]";

function carrier() {
  const part = document.querySelector("[data-carry]");
  const written = [...(part?.querySelectorAll(TEXT) ?? [])].some((box) => box.value);
  return { part, written };
}

export function pack() {
  const { part, written } = carrier();
  if (!written) return;
  const fields = [...part.querySelectorAll(`${TEXT}, select, [type=number], input:checked`)];
  const draft = fields.map(({ name, value }) => [name, value]);
  memory.write({ draft, path: location.pathname, form: part.dataset.carry });
}

export function unpack() {
  const { draft, path, form } = memory.read();
  const { part, written } = carrier();
  if (path === location.pathname && !part) return; // an error page, from which they will try again
  memory.forget();
  if (!part || written || path !== location.pathname || form !== part.dataset.carry) return;
  const { elements } = part.querySelector(TEXT).form;
  for (const [name, value] of draft) elements[name].value = value;
  part.closest("details")?.toggleAttribute("open", true);
}

addEventListener("submit", (event) => {
  if (!event.defaultPrevented && !event.target.matches("#log-out")) pack();
});
