// A button that copies a text field. Where the clipboard is out of reach, it selects the text.

for (const button of document.querySelectorAll("button[data-copy]")) {
  const field = document.getElementById(button.getAttribute("data-copy") ?? "");
  if (button instanceof HTMLButtonElement && field instanceof HTMLTextAreaElement) {
    button.hidden = false;
    button.addEventListener("click", async () => {
      field.select();
      if (navigator.clipboard) {
        await navigator.clipboard.writeText(field.value);
        button.textContent = "Copied";
      }
    });
  }
}
