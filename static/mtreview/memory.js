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

export function memoryOf(key) {
  const storage = openStorage();
  const readAt = (name) => JSON.parse(storage[name] ?? "{}");
  for (const name of Object.keys(storage)) {
    if (name.startsWith(PREFIX) && Date.now() - readAt(name).saved > KEEP_MS) delete storage[name];
  }
  const read = () => readAt(PREFIX + key);
  const write = (changes) => {
    storage[PREFIX + key] = JSON.stringify({ ...read(), ...changes, saved: Date.now() });
  };
  return { read, write };
}
