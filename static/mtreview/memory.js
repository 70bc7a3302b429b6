// What this browser remembers about an unfinished step: its draft and its time. All tabs share it.

const PREFIX = "mtreview/";
const KEEP_MS = 14 * 24 * 60 * 60 * 1000;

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
const readAt = (storage, name) => JSON.parse(storage[name] ?? "{}");

for (const name of Object.keys(shared)) {
  if (name.startsWith(PREFIX) && Date.now() - readAt(shared, name).saved > KEEP_MS) delete shared[name];
}

// A step without a key, as in the tutorial, is remembered only while it is on the page.
export function memoryOf(key) {
  const storage = key ? shared : {};
  const read = () => readAt(storage, PREFIX + key);
  const write = (changes) => {
    storage[PREFIX + key] = JSON.stringify({ ...read(), ...changes, saved: Date.now() });
  };
  const forget = () => delete storage[PREFIX + key];
  return { read, write, forget };
}
