// A reporter sends a trace from Firefox, which encrypts it. Playwright drives only its own build of Firefox.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import puppeteer from "puppeteer-core";

const [trace] = process.argv.slice(2);
const executablePath = execFileSync("which", ["firefox-esr"], { encoding: "utf8" }).trim();
const browser = await puppeteer.launch({ browser: "firefox", executablePath, timeout: 240_000 });
try {
  const page = await browser.newPage();
  page.setDefaultTimeout(240_000);
  await page.goto(process.env.SERVER);
  await (await page.$("input[type=file]")).uploadFile(trace);
  await Promise.all([page.waitForNavigation(), page.click("button[type=submit]")]);
  await page.waitForSelector(".chain");
  const shown = await page.$eval("main", (main) => main.innerText);
  assert.match(shown, /quarry_database\.orders/);
  assert.match(shown, /merger-plans.*sent encrypted/);
} finally {
  await browser.close();
}
