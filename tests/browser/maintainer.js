// A morning's triage. With SCREENSHOTS set to a folder, each checked page is also saved there.

import assert from "node:assert/strict";
import axe from "axe-core";
import { inChromium } from "./support.js";

const [signInPath, regression] = process.argv.slice(2);

/** In both themes and at a phone's width: nothing serious for axe, and no sideways scrolling. */
async function check(page, name) {
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of [["dark", 375], ["light", 375], ["dark", 1280], ["light", 1280]]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    if (process.env.SCREENSHOTS) {
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}-${width}.png`, fullPage: true });
    }
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} is wider than ${width}`);
    if ((colorScheme === "dark") === (width === 375)) {
      const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      assert.deepEqual(serious.map(({ id, nodes }) => `${name}, ${colorScheme}: ${id}: ${nodes[0].html}`), []);
    }
  }
}

await inChromium(async (page) => {
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const follow = (name) => page.getByRole("link", { name }).first().click();
  const count = async () => Number(await page.locator("dd.count").innerText());

  for (const [name, path] of [["form", "/"], ["sign-in", "/sign-in"], ["causes", "/causes"], ["cause", "/causes/null_vs_empty"], ["messages", "/messages?q=for_each"], ["message", "/messages/invalid-each-attribute"], ["api", "/api/v1/docs"], ["missing", "/nowhere"]]) {
    await page.goto(path);
    await check(page, name);
  }
  await page.goto(signInPath);
  await check(page, "confirm-sign-in");
  await press("Sign in");
  await check(page, "overview");

  await follow("Groups");
  await page.getByLabel("Order").selectOption("most_reports");
  await press("Search");
  await check(page, "groups");
  await page.locator(".groups a").first().click();
  assert.match(await page.locator("h1").innerText(), /acme_team · motto/);
  const top = page.url();
  const size = await count();

  await follow("Groups");
  await page.getByLabel("Search", { exact: true }).fill("provider:acme slogan");
  await page.keyboard.press("Enter");
  await follow("acme_team · slogan");
  await page.getByLabel("Merge into group").fill(top);
  await press("Merge…");
  await check(page, "merge");
  await press("Merge");
  assert.equal(await count(), size + 1);
  assert.match(await page.locator(".reasons").innerText(), /attribute: slogan/);

  await page.getByLabel("Choose report 2", { exact: true }).check();
  await press("Split the chosen off…");
  await press("Split");
  assert.equal(await count(), 1);
  await page.locator("[name=corrected_cause]").selectOption("server_default");
  await press("Save");
  assert.match(await page.locator(".facts").innerText(), /filled in a value\s+corrected/);

  await page.goto(top);
  assert.equal(await count(), size);
  const otherTab = await page.context().newPage();
  await otherTab.goto(top);
  await page.getByLabel("Workaround").fill('Set `motto = ""`.');
  await page.getByLabel("Fixed in version").fill("2.0.0");
  await page.getByLabel("for maintainers only").fill("Fixed by keeping the planned null.");
  await press("Add the note");
  assert.equal(await page.locator(".badge.fixed").first().innerText(), "fixed in acme 2.0.0");
  await otherTab.getByLabel("Fixed in version").fill("2.0.1");
  await otherTab.keyboard.press("Enter");
  assert.match(await otherTab.getByRole("alert").innerText(), /acme 2\.0\.0\s+acme 2\.0\.1/);
  await check(otherTab, "conflict");
  await otherTab.close();

  await follow("New report");
  await page.getByLabel("Error, crash or plan").fill(regression);
  await press("Diagnose");
  assert.match(await page.locator(".finding").innerText(), /may have come back[^]*Set motto/);
  await check(page, "receipt");

  await follow("Overview");
  await page.locator("section", { has: page.getByRole("heading", { name: "Possibly regressed" }) }).getByRole("link", { name: "acme_team · motto" }).click();
  assert.match(await page.locator(".alert").innerText(), /reported from acme 2.0.0 or later/);
  await check(page, "group");

  await follow("Overview");
  await page.locator(".heat a").first().click();
  assert.match(await page.getByLabel("Search", { exact: true }).inputValue(), /^provider:\S+ cause:\S+$/);
  await check(page, "reports");
  for (const [name, search] of [["dump", "kind:diffs_didnt_match availability_zones"], ["report", "type:ostrava_backup_policy"]]) {
    await page.goto(`/reports?q=${search}`);
    await page.locator(".reports a").first().click();
    await check(page, name);
  }
  await page.goto("/reports?q=kind:diffs_didnt_match");
  await page.locator(".reports a").first().click();
  await page.locator(".evidence a").first().click();
  await check(page, "text");

  await follow("Inbox");
  await check(page, "inbox");
  const waiting = () => page.locator(".tabs [aria-current] .count").innerText();
  const type = async (keys, outcome) => {
    await page.waitForLoadState();
    for (const key of keys) await page.keyboard.press(key);
    await page.getByText(outcome).waitFor();
  };
  assert.equal(await waiting(), "2");
  await type("jxjxa", "Accepted 2 issues");
  assert.equal(await waiting(), "0");
  await check(page, "inbox-empty");
  await type("u", "Undid 2 decisions");
  // Keys that come while a decision is on its way are kept.
  await type("ddu", "Undid 1 decision");
  assert.equal(await waiting(), "1");
  await page.getByRole("link", { name: "Decided" }).click();
  assert.match(await page.locator(".decision").innerText(), /Dismissed: Duplicate of #[23]/);
  await check(page, "decided");
  await follow("Alerts");
  await check(page, "alerts");

  await follow("Bot");
  await page.getByText("What the bot has posted").first().click();
  await check(page, "bot");
  await follow("Set-up");
  await check(page, "bot-setup");
  await follow("Settings");
  await page.getByLabel("Name", { exact: true }).fill("nightly export");
  await press("Make an API token");
  await check(page, "settings");
  await page.getByLabel("Name").fill("Ada");
  await press("Make a sign-in link");
  await follow("People");
  await check(page, "people");
  await press("Revoke Ada");
  assert.doesNotMatch(await page.locator("main").innerText(), /Ada/);
  await follow("Access log");
  assert.match(await page.locator(".log").innerText(), /split[^]*merged/);
  await check(page, "log");
  await press("Sign out");
  assert.equal((await page.goto("/dashboard")).status(), 401);
});
