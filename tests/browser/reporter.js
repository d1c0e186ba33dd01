// A reporter pastes an error, drops a large trace, adds a file and deletes the report.

import assert from "node:assert/strict";
import { inChromium } from "./support.js";

const [paste, trace] = process.argv.slice(2);

await inChromium(async (page) => {
  await page.goto("/");
  await page.getByRole("button", { name: "Diagnose" }).click();
  assert.match(await page.getByRole("alert").innerText(), /Paste the error/);
  await page.getByLabel("Error, crash or plan").fill(paste);
  await page.getByRole("button", { name: "Diagnose" }).click();
  assert.match(await page.locator(".finding h2").innerText(), /acme_team/);

  await page.locator("input[type=file]").setInputFiles({
    name: "versions.txt",
    mimeType: "text/plain",
    buffer: Buffer.from("Terraform v1.9.2\n"),
  });
  await page.getByRole("button", { name: "Add and analyse again" }).click();
  await page.getByRole("link", { name: "versions.txt" }).waitFor();
  await page.getByText("Delete this report").click();
  await page.getByRole("button", { name: "Delete for good" }).click();
  await page.getByRole("heading", { name: "Deleted" }).waitFor();

  await page.goto("/");
  // Only a file input can give a page a file from disk to drop.
  await page.evaluate(() => document.body.insertAdjacentHTML("beforeend", '<input type="file" id="disk">'));
  await page.locator("#disk").setInputFiles(trace);
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(document.querySelector("#disk").files[0]);
    return transfer;
  });
  await page.locator(".drop").dispatchEvent("drop", { dataTransfer });
  await page.getByRole("button", { name: "Diagnose" }).click();
  await page.getByRole("progressbar").first().waitFor();
  assert.match(await page.locator(".chain").innerText(), /quarry_database\.orders/);

  await page.locator(".evidence a").first().click();
  assert.match(await page.locator(":target").innerText(), /target_version: was/);
  await page.getByRole("link", { name: "Back to the report" }).first().click();
  await page.locator("a.public").click();
  const shared = await page.locator("main").innerText();
  assert.match(shared, /ostrava_backup_policy/);
  assert.doesNotMatch(shared, /orders/);
});
