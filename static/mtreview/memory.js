// What this browser remembers of one person's unfinished work: drafts and times. All tabs share it.
// It goes when someone else logs in, or when the site says that its owner's account is deleted.

const PREFIX = "mtreview/";
const COOKIE = "draft_owner"; // see feedback/templatetags/drafts.py
const KEEP_MS = 14 * 24 * 60 * 60 * 1000;
const { owner, deletedOwner } = document.body.dataset;

function openStorage() {
  try {
    localStorage.setItem(PREFIX, "{}");
    localStorage.removeItem(PREFIX);
    return localStorage;
  } catch {
    return {}; // storage is blocked or full, so remember for this page only
  }
}

const shared = openStorage();
const names = () => Object.keys(shared).filter((name) => name.startsWith(PREFIX));
const readAt = (storage, name) => JSON.parse(storage[name] ?? "{}");

function nameOwner(name) {
  document.cookie = `${COOKIE}=${name ?? ""}; path=/; samesite=lax; max-age=${name ? KEEP_MS / 1000 : 0}`;
}

for (const name of names()) {
  const entry = { owner: owner ?? deletedOwner, ...readAt(shared, name) };
  const unwanted = owner ? entry.owner !== owner : deletedOwner && entry.owner === deletedOwner;
  if (unwanted || Date.now() - entry.saved > KEEP_MS) delete shared[name];
}
nameOwner(names().map((name) => readAt(shared, name).owner ?? owner).find(Boolean));

export const holdsDraft = () => names().some((name) => readAt(shared, name).draft);

// A step without a key, as in the tutorial, is remembered only while it is on the page.
export function memoryOf(key) {
  const storage = key && owner ? shared : {};
  const read = () => readAt(storage, PREFIX + key);
  const write = (changes) => {
    if (storage === shared && !document.cookie.includes(owner)) nameOwner(owner);
    storage[PREFIX + key] = JSON.stringify({ ...read(), ...changes, owner, saved: Date.now() });
  };
  const forget = () => delete storage[PREFIX + key];
  return { read, write, forget };
}
