// Sends a form with data-swap="ID" in the background, and replaces that element with the reply's.
// The server takes any answer twice without harm, so whatever fails is simply sent again.

const RETRY_MS = 3000;
const PATIENCE_MS = 20000;
const REFRESH_MS = 2000;
const PAGES = new Set([200, 400]); // 400 is a form that comes back with its errors
const TOKEN = "csrfmiddlewaretoken";
const trouble = document.querySelector("#trouble");
const latest = new Map(); // by id, the request whose reply is still wanted
let enliven = () => {};

export function onSwap(listener) {
  enliven = listener;
}

const parse = (html) => new DOMParser().parseFromString(html, "text/html");

function ask(address, body) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const method = body ? "POST" : "GET";
  return fetch(address, { method, body, signal, headers: { Fragment: "1" }, redirect: "manual" });
}

async function askWithFreshToken(address, body) {
  const response = await ask(address, body);
  if (response.status !== 403 || !body) return response;
  const token = parse(await (await fetch(location.href)).text()).querySelector(`[name=${TOKEN}]`);
  if (!token) return response;
  for (const field of document.getElementsByName(TOKEN)) field.value = token.value;
  body.set(TOKEN, token.value);
  return ask(address, body);
}

// The reply as a document, which is empty unless it is a page; or null if it is no longer wanted.
async function persist(address, body, wanted) {
  while (wanted()) {
    try {
      const response = await askWithFreshToken(address, body);
      if (response.status < 500) return parse(PAGES.has(response.status) ? await response.text() : "");
    } catch {
      // The connection is down.
    }
    trouble.textContent = trouble.dataset.text;
    await new Promise((resolve) => {
      setTimeout(resolve, RETRY_MS);
      addEventListener("online", resolve, { once: true });
    });
  }
  return null;
}

function replace(old, fresh) {
  const focused = old.contains(document.activeElement) && document.activeElement.id;
  old.replaceWith(fresh);
  enliven(fresh);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

async function submit(form, submitter) {
  const id = form.dataset.swap;
  const fields = new URLSearchParams(new FormData(form, submitter));
  const posts = form.method === "post";
  const request = Symbol();
  const wanted = () => latest.get(id) === request && form.isConnected;
  latest.set(id, request);
  document.getElementById(id).ariaBusy = "true";
  const address = posts ? form.action : `${form.action}?${fields}`;
  const reply = await persist(address, posts ? fields : null, wanted);
  trouble.textContent = "";
  if (!wanted()) return;

  const fresh = reply.getElementById(id);
  // An expired login, most likely. Loading the page leads through the log-in and back to the draft.
  if (!fresh) return location.reload();
  replace(document.getElementById(id), fresh);
  fresh.querySelector("[data-focus]")?.focus({ preventScroll: true });
  if (id === "main") {
    document.title = reply.title;
    scrollTo(0, 0);
  }
  (fresh.querySelector("#advice.notice") ?? (id === "main" ? null : fresh))?.scrollIntoView({
    block: "nearest",
  });
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.swap) return;
  event.preventDefault();
  // One answer at a time, unless it is stuck: then a newer one takes its place.
  const waiting = document.getElementById(form.dataset.swap).ariaBusy && !trouble.textContent;
  if (!(waiting && form.method === "post")) submit(form, event.submitter);
});

// Text that is being edited again must not go out in its old form when the connection returns.
document.addEventListener("input", (event) => {
  const id = event.target.form?.dataset.swap;
  if (!id || !trouble.textContent) return;
  latest.delete(id);
  document.getElementById(id).ariaBusy = null;
  trouble.textContent = "";
});

// The next step arrives within a double click, whose second half must not answer that too.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("[data-swap] button")) event.preventDefault();
});

export function keepFresh(part) {
  setTimeout(async () => {
    if (!part.isConnected) return;
    const response = document.hidden ? null : await ask(part.dataset.refresh).catch(() => null);
    if (response?.type === "opaqueredirect") return; // logged out
    const fresh = response?.ok && parse(await response.text()).getElementById(part.id);
    if (fresh && !fresh.isEqualNode(part)) replace(part, fresh);
    else keepFresh(part);
  }, REFRESH_MS);
}
