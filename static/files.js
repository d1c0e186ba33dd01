// The list of a form's chosen files: adding to it by dropping or choosing, and removing from it.

/** @param {number} bytes */
const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

/**
 * @param {File} one
 * @param {File} other
 */
const isSame = (one, other) => one.name === other.name && one.size === other.size && one.lastModified === other.lastModified;

export class ChosenFiles {
  /** @type {File[]} */
  files = [];

  /**
   * @param {HTMLInputElement} input
   * @param {HTMLElement} zone
   * @param {HTMLElement} list
   */
  constructor(input, zone, list) {
    this.input = input;
    this.list = list;
    input.addEventListener("change", () => this.add(input.files));
    // A browser would open a file that is dropped beside the zone, and what was typed would be gone.
    window.addEventListener("dragover", (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.add("over");
    });
    window.addEventListener("dragleave", () => zone.classList.remove("over"));
    window.addEventListener("drop", (event) => {
      zone.classList.remove("over");
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      this.add(event.dataTransfer.files);
      list.scrollIntoView({ block: "nearest" });
    });
    this.add(input.files);
  }

  /** @param {FileList | null} more */
  add(more) {
    this.set([...this.files, ...[...(more ?? [])].filter((file) => !this.files.some((own) => isSame(own, file)))]);
  }

  /** @param {File[]} files */
  set(files) {
    this.files = files;
    const transfer = new DataTransfer();
    for (const file of files) transfer.items.add(file);
    this.input.files = transfer.files;
    this.list.replaceChildren(...files.map((file) => this.row(file)));
    this.list.hidden = files.length === 0;
  }

  /** @param {File} file */
  row(file) {
    const remove = Object.assign(document.createElement("button"), { type: "button", className: "link", textContent: "Remove" });
    remove.setAttribute("aria-label", `Remove ${file.name}`);
    remove.addEventListener("click", () => {
      this.set(this.files.filter((other) => other !== file));
      this.input.focus();
    });
    const row = document.createElement("li");
    row.append(file.name, Object.assign(document.createElement("small"), { textContent: size(file.size) }), remove);
    return row;
  }
}
