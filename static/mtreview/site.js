// Brings each part of a page to life, now and whenever it is replaced. Pages work without this.

import { unpack } from "./carry.js";
import { holdsDraft } from "./memory.js";
import "./once.js";
import { followSteps } from "./step.js";
import { keepFresh, onSwap } from "./swap.js";

function enliven(part) {
  followSteps();
  for (const each of [part, ...part.querySelectorAll("[data-refresh]")]) {
    if (each.dataset.refresh) keepFresh(each);
  }
}

onSwap(enliven);
enliven(document.body);
unpack();
if (holdsDraft()) document.getElementById("draft-kept")?.removeAttribute("hidden");
document.documentElement.classList.add("keys-work");
