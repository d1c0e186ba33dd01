// Compresses and encrypts a file for this service. The format is in docs/api.md.

import { Encrypter, sha256 } from "./vendor/age.js";

/** @param {Uint8Array} bytes */
const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/** @returns {string} */
export const newReceiptKey = () => hex(crypto.getRandomValues(new Uint8Array(24)));

/**
 * @param {string} key
 * @returns {string}
 */
export const receiptHash = (key) => hex(sha256(new TextEncoder().encode(key)));

/**
 * @param {File} file
 * @returns {Promise<"encrypted" | "packed" | "plain">}
 */
async function sniff(file) {
  const start = file.slice(0, 64);
  const magic = hex(new Uint8Array(await start.arrayBuffer()));
  const isBinaryPgp = /^(8[4c]..|8[5d]....|c[13]..|c1[cd]...)0[3-6]/.test(magic);
  if (isBinaryPgp || /^(age-encryption\.org\/|-----BEGIN (AGE ENCRYPTED|PGP MESSAGE))/.test(await start.text())) {
    return "encrypted";
  }
  return /^(1f8b|28b52ffd|504b0304)/.test(magic) ? "packed" : "plain";
}

/**
 * A file that is encrypted already is returned as it is.
 *
 * @param {File} file
 * @param {string} recipient
 * @param {{key: string, hide: string[]}} receipt
 * @param {(bytes: number) => void} onRead
 * @returns {Promise<Blob>}
 */
export async function seal(file, recipient, receipt, onRead) {
  const format = await sniff(file);
  if (format === "encrypted") {
    onRead(file.size);
    return file;
  }
  /** @type {TransformStream<Uint8Array<ArrayBuffer>, Uint8Array<ArrayBuffer>>} */
  const counting = new TransformStream({
    transform(chunk, controller) {
      onRead(chunk.length);
      controller.enqueue(chunk);
    },
  });
  const header = `tftriage-receipt ${JSON.stringify({ ...receipt, name: file.name })}\n`;
  /** @type {TransformStream<Uint8Array, Uint8Array>} */
  const withHeader = new TransformStream({
    start: (controller) => controller.enqueue(new TextEncoder().encode(header)),
  });

  const content = file.stream().pipeThrough(counting);
  const packed = format === "plain" ? content.pipeThrough(new CompressionStream("gzip")) : content;
  const encrypter = new Encrypter();
  encrypter.addRecipient(recipient);
  return new Response(await encrypter.encrypt(packed.pipeThrough(withHeader))).blob();
}
