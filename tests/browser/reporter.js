// A reporter pastes an error, adds to it and deletes it, and drops a large trace beside the drop zone.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { inChromium } from "./support.js";

const [paste, trace] = process.argv.slice(2);

await inChromium(async (page) => {
  await page.goto("/");
  await page.getByRole("button", { name: "Diagnose" }).click();
  assert.match(await page.getByRole("alert").innerText(), /Paste the error/);
  // A slow answer gives the second click time to land.
  await page.route("**/", async (route) => {
    await new Promise((resolve) => setTimeout(resolve, 500));
    await route.continue();
  });
  await page.getByLabel("Error, crash or plan").fill(paste);
  await page.getByRole("button", { name: "Diagnose" }).dblclick({ delay: 60 });
  assert.match(await page.locator(".finding h2").innerText(), /acme_team/);
  await page.unrouteAll();

  await page.evaluate(() => (window.isSamePage = true));
  const choose = (name, buffer) => page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer });
  await choose("unwanted.txt", Buffer.from("Not this one\n"));
  await choose("versions.txt", Buffer.from("Terraform v1.9.2\n"));
  await choose("screen.png", randomBytes(3000));
  await page.getByRole("button", { name: "Remove unwanted.txt" }).click();
  await page.getByLabel("More text").fill("It fails on every run.");
  await page.getByRole("button", { name: "Add and analyse again" }).click();
  await page.getByRole("link", { name: "versions.txt" }).waitFor();
  assert.equal(await page.locator(".remarks a").count(), 3);
  assert.match(await page.locator(".notice").innerText(), /screen\.png was left out/);
  assert.match(await page.locator("#issue-text").inputValue(), /acme_team/);
  assert.ok(await page.evaluate(() => window.isSamePage));

  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.locator("[data-copy=public-url]").click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), page.url().split("/receipt/")[0]);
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
  await page.locator("h1").dispatchEvent("drop", { dataTransfer });
  await page.getByRole("button", { name: "Diagnose" }).dblclick();
  await page.getByRole("progressbar").first().waitFor();
  assert.match(await page.locator(".chain").innerText(), /quarry_database\.orders/);

  await page.locator(".evidence a").first().click();
  assert.match(await page.locator(":target").innerText(), /target_version: was/);
  await page.getByLabel("Line, of").fill("1400");
  await page.getByRole("button", { name: "Go" }).click();
  await page.waitForFunction(() => {
    const box = document.querySelector("#L1400.asked")?.getBoundingClientRect();
    return box && box.top >= 0 && box.top < innerHeight;
  });
  await page.getByRole("link", { name: "Back to the report" }).first().click();
  await page.locator("a.public").click();
  const shared = await page.locator("main").innerText();
  assert.match(shared, /ostrava_backup_policy/);
  assert.doesNotMatch(shared, /orders/);
});
