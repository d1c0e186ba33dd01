// Buttons that copy the text of the element which they name. Without a clipboard, they select that text.

/** @param {HTMLButtonElement} button */
async function copy(button) {
  const element = document.getElementById(button.dataset.copy ?? "");
  if (!element) return;
  const text = element instanceof HTMLTextAreaElement ? element.value : (element.textContent ?? "");
  button.dataset.label ??= button.textContent ?? "";
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    element.closest("details")?.setAttribute("open", "");
    if (element instanceof HTMLTextAreaElement) element.select();
    else getSelection()?.selectAllChildren(element);
    button.textContent = "Selected: press Ctrl+C";
  }
  setTimeout(() => (button.textContent = button.dataset.label ?? ""), 3000);
}

/** Shows the buttons, and all else that is hidden where scripts do not run. */
export function showScriptedParts() {
  for (const part of document.querySelectorAll("button[data-copy], [data-needs-script]")) part.removeAttribute("hidden");
}

document.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLButtonElement && target.dataset.copy) void copy(target);
});
showScriptedParts();
