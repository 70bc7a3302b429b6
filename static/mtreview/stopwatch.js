// Counts the time for which a step is in view, across reloads and tabs.

const TICK_MS = 500;
const LONGEST_TICK_MS = 5000; // after a longer gap, the machine was asleep

export function startStopwatch(memory, signal) {
  let since = document.hidden ? null : Date.now();

  function tick() {
    const now = Date.now();
    const { active = 0, countedUntil = 0 } = memory.read();
    if (since !== null) {
      // Another tab may have counted part of this stretch already.
      const uncounted = now - Math.max(since, countedUntil);
      const step = uncounted > 0 && uncounted <= LONGEST_TICK_MS ? uncounted : 0;
      memory.write({ active: active + step, countedUntil: Math.max(now, countedUntil) });
    }
    since = document.hidden ? null : now;
    return (memory.read().active ?? 0) / 1000;
  }

  const timer = setInterval(tick, TICK_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  document.addEventListener("visibilitychange", tick, { signal });
  addEventListener("pagehide", tick, { signal });
  return tick;
}
