// Works the inbox from the keyboard. Each key presses a button that the page has anyway.
//
// Decisions are sent without leaving the page, and keys wait their turn, so none is lost in between.

import { showScriptedParts } from "./copy.js";

/**
 * @param {string} selector
 * @param {ParentNode} parent
 * @returns {HTMLElement[]}
 */
const all = (selector, parent = document) =>
  [...parent.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);

const rows = () => all("[data-row]");
const boxes = () => all("[name=chosen]").filter((box) => box instanceof HTMLInputElement);
const place = () => rows().findIndex((row) => row.contains(document.activeElement));
const hasChosen = () => boxes().some((box) => box.checked);

/** @type {string[]} The decisions made on this page, as the values that undo them. */
const undoable = [];
/** The work that the next key has to wait for. */
let busy = Promise.resolve();

/** @param {() => void | Promise<void>} work */
function inTurn(work) {
  busy = busy.then(work).catch(() => location.reload());
}

/** @param {number} wanted */
function focusRow(wanted) {
  rows()[Math.max(0, Math.min(wanted, rows().length - 1))]?.focus();
}

function showChoice() {
  for (const button of all("[data-accept-chosen], [data-dismiss-chosen]")) button.toggleAttribute("disabled", !hasChosen());
}

/**
 * Sends the form with a button's name and value, and shows the list that comes back.
 *
 * @param {string} name
 * @param {string} value
 */
async function send(name, value) {
  const [row, form] = [place(), document.forms.namedItem("inbox")];
  const body = new URLSearchParams([[name, value], ...boxes().filter((box) => box.checked).map((box) => ["chosen", box.value])]);
  const response = await fetch(form?.action ?? "", { method: "POST", body });
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  document.querySelector("main")?.replaceChildren(...(fresh?.childNodes ?? []));
  if (name === "undo" && undoable.at(-1) === value) undoable.pop();
  undoable.push(...all("[data-undo]").map((button) => button.getAttribute("value") ?? ""));
  showScriptedParts();
  showChoice();
  focusRow(row);
}

/** @param {Element | null | undefined} button */
const press = (button) => (button instanceof HTMLButtonElement ? send(button.name, button.value) : undefined);

/**
 * Returns an element of the current row. Without one, it only makes the first row current.
 *
 * @param {string} selector
 */
function inRow(selector) {
  const row = rows()[place()];
  if (!row) focusRow(0);
  return row && all(selector, row).at(-1);
}

/** @param {"accept" | "dismiss"} answer */
const decide = (answer) => press(hasChosen() ? all(`[data-${answer}-chosen]`)[0] : inRow(`[data-${answer}]`));

function undo() {
  const last = undoable.at(-1);
  return last ? send("undo", last) : press(inRow("[name=undo]"));
}

/** @type {Record<string, () => void | Promise<void>>} */
const KEYS = {
  j: () => focusRow(place() + 1),
  k: () => focusRow(place() - 1),
  x: () => inRow("[name=chosen]")?.click(),
  o: () => inRow("[data-open]")?.click(),
  a: () => decide("accept"),
  d: () => decide("dismiss"),
  u: undo,
};

document.addEventListener("keydown", (event) => {
  const isMove = event.key === "j" || event.key === "k";
  // Enter on a checkbox would press the form's first button, whichever that is.
  if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
  if (event.ctrlKey || event.metaKey || event.altKey || (event.repeat && !isMove)) return;
  const action = Object.hasOwn(KEYS, event.key) && KEYS[event.key];
  if (action) {
    event.preventDefault();
    inTurn(action);
  }
});

document.addEventListener("submit", (event) => {
  if (event.target !== document.forms.namedItem("inbox")) return;
  event.preventDefault();
  // The button of a second click is gone by its turn.
  inTurn(() => (event.submitter?.isConnected ? press(event.submitter) : undefined));
});

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && "all" in target.dataset) {
    for (const box of boxes()) box.checked = target.checked;
  }
  showChoice();
});

showChoice();
