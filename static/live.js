// Replaces the parts of a page that wait for a job once they are ready, and leaves what is being typed alone.

import { showScriptedParts } from "./copy.js";

const MAX_PAUSE = 5000;

/** Fetches the page again, and swaps in each live part that has changed. */
async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const replacement = fresh.getElementById(part.id);
    if (replacement && replacement.textContent !== part.textContent) part.replaceChildren(...replacement.childNodes);
  }
  document.title = fresh.title;
  showScriptedParts();
  document.dispatchEvent(new Event("refreshed"));
}

/** Refreshes the page for as long as a part of it waits. */
async function follow() {
  for (let pause = 300; document.querySelector("[data-pending]"); pause = Math.min(pause * 1.5, MAX_PAUSE)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    // A lost connection is tried again after the next pause.
    await refresh().catch(() => undefined);
  }
}

/** Shows a change that this page has just made. */
export async function showChange() {
  await refresh().catch(() => location.reload());
  void follow();
}

void follow();
