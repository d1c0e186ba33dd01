// Works the inbox from the keyboard. Each key presses a button that the page has anyway.

/** Where the row that had the focus is kept, so that the next one has it after a decision. */
const PLACE = "tftriage-inbox-row";

/**
 * @param {string} selector
 * @param {ParentNode} parent
 * @returns {HTMLElement[]}
 */
const all = (selector, parent = document) =>
  [...parent.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);

const rows = all("[data-row]");
const boxes = all("[name=chosen]").filter((box) => box instanceof HTMLInputElement);
const currentRow = () => rows.find((row) => row.contains(document.activeElement));
const hasChosen = () => boxes.some((box) => box.checked);

/** @param {number} place */
function focusRow(place) {
  rows[Math.max(0, Math.min(place, rows.length - 1))]?.focus();
}

/** @param {number} step */
function move(step) {
  const row = currentRow();
  focusRow(row ? rows.indexOf(row) + step : 0);
}

/** @param {string} selector */
function pressInRow(selector) {
  const row = currentRow();
  if (row) all(selector, row).at(-1)?.click();
}

/** @param {"accept" | "dismiss"} answer */
function decide(answer) {
  if (hasChosen()) all(`[data-${answer}-chosen]`)[0]?.click();
  else pressInRow(`[data-${answer}]`);
}

function undo() {
  const [last] = all("[data-undo]");
  if (last) last.click();
  else pressInRow("[name=undo]");
}

function showChoice() {
  for (const button of all("[data-accept-chosen], [data-dismiss-chosen]")) button.toggleAttribute("disabled", !hasChosen());
}

/** @type {Record<string, () => void>} */
const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  x: () => pressInRow("[name=chosen]"),
  o: () => pressInRow("[data-open]"),
  a: () => decide("accept"),
  d: () => decide("dismiss"),
  u: undo,
};

document.addEventListener("keydown", (event) => {
  const isMove = event.key === "j" || event.key === "k";
  // Enter on a checkbox would press the form's first button, whichever that is.
  if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
  if (event.ctrlKey || event.metaKey || event.altKey || (event.repeat && !isMove)) return;
  if (Object.hasOwn(KEYS, event.key)) {
    event.preventDefault();
    KEYS[event.key]?.();
  }
});

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && "all" in target.dataset) {
    for (const box of boxes) box.checked = target.checked;
  }
  showChoice();
});

document.getElementById("inbox")?.addEventListener("submit", () => {
  const row = currentRow();
  if (row) sessionStorage.setItem(PLACE, String(rows.indexOf(row)));
});

showChoice();
const place = sessionStorage.getItem(PLACE);
sessionStorage.removeItem(PLACE);
if (place !== null) focusRow(Number(place));
