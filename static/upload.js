// Sends a form's files encrypted, with a progress bar. A form without files is posted as it is.

const MAX_REQUEST_BYTES = 256 * 1024 * 1024;

/**
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function find(parent, selector, type) {
  const element = parent.querySelector(selector);
  if (!(element instanceof type)) {
    throw new Error(`The page has no ${selector}.`);
  }
  return element;
}

/**
 * `fetch` does not report an upload's progress.
 *
 * @param {string} url
 * @param {FormData} body
 * @param {string | undefined} key
 * @param {(share: number) => void} onProgress
 * @returns {Promise<{id: string}>}
 */
function post(url, body, key, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", url);
    request.responseType = "json";
    if (key) {
      request.setRequestHeader("Authorization", `Bearer ${key}`);
    }
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onerror = () => reject(new Error("The upload broke off. Check your connection and send it again."));
    request.onload = () =>
      request.status < 300
        ? resolve(request.response)
        : reject(new Error(request.response?.detail ?? `The server answered with status ${request.status}.`));
    request.send(body);
  });
}

/**
 * @param {HTMLFormElement} form
 * @param {File[]} files
 * @param {(step: string, share: number) => void} show
 * @returns {Promise<string>} the receipt's path
 */
async function send(form, files, show) {
  const { newReceiptKey, receiptHash, seal } = await import("./seal.js");
  const { recipient = "", report, key = newReceiptKey() } = form.dataset;
  const typed = new FormData(form);
  /** @param {string} name */
  const field = (name) => String(typed.get(name) ?? "").trim();
  const hide = field("hide").split(",").map((word) => word.trim()).filter(Boolean);
  if (hide.some((word) => word.length < 3)) {
    throw new Error("Each word to hide needs at least 3 characters.");
  }

  const body = new FormData();
  body.append("receipt_hash", receiptHash(key));
  // The words travel in clear only if there is text in clear to hide them in.
  for (const name of field("text") || field("title") ? ["text", "title", "hide"] : []) {
    body.append(name, String(typed.get(name)));
  }
  const total = files.reduce((sum, file) => sum + file.size, 0) || 1;
  let read = 0;
  let size = 0;
  for (const [index, file] of files.entries()) {
    const sealed = await seal(file, recipient, { key, hide }, (bytes) => show("Encrypting", (read += bytes) / total));
    size += sealed.size;
    body.append("file", sealed, `file-${index + 1}`);
  }
  if (size > MAX_REQUEST_BYTES) {
    throw new Error("Even compressed, this is larger than 256 MiB. Send the trace of one run, narrowed with -target.");
  }
  const url = report ? `/api/v1/reports/${report}/files` : "/api/v1/reports";
  const { id } = await post(url, body, report && key, (share) => show("Uploading", share));
  return `/reports/${id}/receipt/${key}`;
}

/** @param {HTMLFormElement} form */
function enhance(form) {
  const input = find(form, "input[type=file]", HTMLInputElement);
  const zone = find(form, ".drop", HTMLElement);
  const progress = find(form, ".progress", HTMLElement);
  const alert = find(form, "[role=alert]", HTMLElement);
  const button = find(form, "button", HTMLButtonElement);

  form.addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) {
      event.preventDefault();
      zone.classList.add("over");
    }
  });
  form.addEventListener("dragleave", () => zone.classList.remove("over"));
  form.addEventListener("drop", (event) => {
    zone.classList.remove("over");
    if (event.dataTransfer?.files.length) {
      event.preventDefault();
      const all = new DataTransfer();
      for (const file of [...(input.files ?? []), ...event.dataTransfer.files]) {
        all.items.add(file);
      }
      input.files = all.files;
    }
  });

  form.addEventListener("submit", async (event) => {
    const files = [...(input.files ?? [])];
    if (files.length === 0) {
      return;
    }
    event.preventDefault();
    alert.hidden = button.disabled = true;
    progress.hidden = false;
    try {
      location.assign(
        await send(form, files, (step, share) => {
          find(progress, "progress", HTMLProgressElement).value = share;
          find(progress, "span", HTMLElement).textContent = step;
        }),
      );
    } catch (error) {
      alert.textContent = error instanceof Error ? error.message : String(error);
      alert.hidden = false;
      alert.scrollIntoView({ block: "nearest" });
    } finally {
      button.disabled = false;
      progress.hidden = true;
    }
  });
}

for (const form of document.forms) {
  if (form.dataset.recipient) {
    enhance(form);
  }
}
