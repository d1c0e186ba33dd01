// Sends a form's files encrypted, with a progress bar. A new report without files is posted as it is.

import { ChosenFiles } from "./files.js";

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
 * A file's name travels inside its ciphertext, so the server calls an unreadable one `file-1`. This tab knows better.
 *
 * @param {string | undefined} report
 * @returns {string[]} the names of the files that this tab has sent to a report, in order
 */
const sentNames = (report) => JSON.parse(sessionStorage.getItem(`tftriage-files-${report}`) ?? "[]");

/**
 * @param {string} text
 * @param {string[]} names
 */
const withNames = (text, names) => text.replace(/\bfile-(\d+)\b/g, (label, number) => names[Number(number) - 1] ?? label);

/** @param {string | undefined} report */
function nameFilesInNotices(report) {
  for (const notice of document.querySelectorAll(".notice:not([data-named])")) {
    notice.toggleAttribute("data-named");
    for (const piece of notice.childNodes) piece.textContent = withNames(piece.textContent ?? "", sentNames(report));
  }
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
    body.append(name, String(typed.get(name) ?? ""));
  }
  const total = files.reduce((sum, file) => sum + file.size, 0) || 1;
  const earlier = sentNames(report);
  let read = 0;
  let size = 0;
  for (const [index, file] of files.entries()) {
    const sealed = await seal(file, recipient, { key, hide }, (bytes) => show("Encrypting", (read += bytes) / total));
    size += sealed.size;
    body.append("file", sealed, `file-${earlier.length + index + 1}`);
  }
  if (size > MAX_REQUEST_BYTES) {
    throw new Error("Even compressed, this is larger than 256 MiB. Send the trace of one run, narrowed with -target.");
  }
  const url = report ? `/api/v1/reports/${report}/files` : "/api/v1/reports";
  const names = [...earlier, ...files.map((file) => file.name)];
  const { id } = await post(url, body, report && key, (share) => show("Uploading", share)).catch((error) => {
    throw new Error(withNames(error.message, names));
  });
  sessionStorage.setItem(`tftriage-files-${id}`, JSON.stringify(names));
  return `/reports/${id}/receipt/${key}`;
}

/** @param {HTMLFormElement} form */
function enhance(form) {
  const input = find(form, "input[type=file]", HTMLInputElement);
  const chosen = new ChosenFiles(input, find(form, ".drop", HTMLElement), find(form, ".files", HTMLElement));
  const progress = find(form, ".progress", HTMLElement);
  const alert = find(form, "[role=alert]", HTMLElement);
  const button = find(form, "button[type=submit]", HTMLButtonElement);
  const { report } = form.dataset;

  /** @param {boolean} isBusy */
  function setBusy(isBusy) {
    button.disabled = isBusy;
    progress.hidden = !isBusy || chosen.files.length === 0;
  }

  async function sendAndShow() {
    const path = await send(form, chosen.files, (step, share) => {
      find(progress, "progress", HTMLProgressElement).value = share;
      find(progress, "span", HTMLElement).textContent = step;
    });
    // The button stays off while the receipt loads, or a second click would make a second report.
    if (!report) return location.assign(path);
    find(form, "textarea", HTMLTextAreaElement).value = "";
    chosen.set([]);
    await (await import("./live.js")).showChange();
    setBusy(false);
    scrollTo({ top: 0 });
  }

  form.addEventListener("submit", (event) => {
    alert.hidden = true;
    setBusy(true);
    if (chosen.files.length === 0 && !report) return;
    event.preventDefault();
    sendAndShow().catch((error) => {
      setBusy(false);
      alert.textContent = error instanceof Error ? error.message : String(error);
      alert.hidden = false;
      alert.scrollIntoView({ block: "nearest" });
    });
  });
  // The back button may bring the page back as it was left.
  window.addEventListener("pageshow", ({ persisted }) => persisted && setBusy(false));
  document.addEventListener("refreshed", () => nameFilesInNotices(report));
  nameFilesInNotices(report);
}

for (const form of document.forms) {
  if (form.dataset.recipient) {
    enhance(form);
  }
}
