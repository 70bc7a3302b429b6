// Sends a form with data-swap="ID" in the background, and replaces that element with the reply's.
// The server takes any answer twice without harm, so whatever fails is simply sent again.
// An answer may have arrived although its reply has not, so it is locked from the moment it is sent.

import { pack } from "./carry.js";

const RETRY_MS = 3000;
const PATIENCE_MS = 20000;
const SLOW_MS = 500;
const REFRESH_MS = 2000;
const PAGES = new Set([200, 400]); // 400 is a form that comes back with its errors
const TOKEN = "csrfmiddlewaretoken";
const trouble = document.querySelector("#trouble");
const latest = new Map(); // by id, the request whose reply is still wanted
const notices = new Map(); // by request, what to say while it is under way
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

// `notice` names one of the texts in footer.html. Without it, the request has nothing more to say.
function tell(request, notice) {
  if (notice) notices.set(request, trouble.dataset[notice]);
  else notices.delete(request);
  const text = [...notices.values()].at(-1) ?? "";
  if (trouble.textContent !== text) trouble.textContent = text;
}

// The reply as a document, which is empty unless it is a page; or null if it is no longer wanted.
async function persist(address, body, wanted) {
  const request = Symbol();
  const slow = body && setTimeout(() => notices.has(request) || tell(request, "sending"), SLOW_MS);
  let reply = null;
  while (wanted()) {
    reply = await attempt(address, body);
    if (reply || !wanted()) break;
    tell(request, body ? "unsent" : "unanswered");
    await new Promise((resolve) => {
      setTimeout(resolve, RETRY_MS);
      addEventListener("online", resolve, { once: true });
    });
  }
  clearTimeout(slow);
  tell(request);
  return reply;
}

async function attempt(address, body) {
  try {
    const response = await askWithFreshToken(address, body);
    return response.status < 500 ? parse(PAGES.has(response.status) ? await response.text() : "") : null;
  } catch {
    return null; // the connection is down
  }
}

function replace(old, fresh) {
  const focused = old.contains(document.activeElement) && document.activeElement.id;
  old.replaceWith(fresh);
  enliven(fresh);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

function lock(part) {
  part.classList.add("locked");
  for (const box of part.querySelectorAll("textarea, input")) box.readOnly = true;
}

// An expired login, most likely. The form's own address leads through the log-in and back.
function leave(form) {
  pack();
  if (form.method === "post" && form.hasAttribute("action")) location.assign(form.action);
  else location.reload();
}

async function submit(form, submitter) {
  const id = form.dataset.swap;
  const fields = new URLSearchParams(new FormData(form, submitter));
  const posts = form.method === "post";
  const request = Symbol();
  const wanted = () => latest.get(id) === request && form.isConnected;
  latest.set(id, request);
  document.getElementById(id).ariaBusy = "true";
  if (posts) lock(document.getElementById(id));
  const address = posts ? form.action : `${form.action}?${fields}`;
  const reply = await persist(address, posts ? fields : null, wanted);
  if (!wanted()) return;

  const fresh = reply.getElementById(id);
  if (!fresh) return leave(form);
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
  if (!form.dataset.swap || event.defaultPrevented) return;
  event.preventDefault();
  if (!form.closest(".locked")) submit(form, event.submitter);
});

// Buttons are not disabled, since that would take the keyboard's focus from them.
function ignoreIfLocked(event) {
  if (!event.target.closest(".locked :is(button, input)")) return;
  event.preventDefault();
  event.stopPropagation();
}
document.addEventListener("click", ignoreIfLocked, { capture: true });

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
