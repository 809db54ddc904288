import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";
import type { Browser, Page } from "puppeteer-core";
import { appFrame, example, install, notes } from "./containment/apps";
import { chromium, firefox } from "./containment/browsers";
import { openSinks, type Sinks } from "./containment/sink";
import { bundle, together, unguarded } from "./containment/trial";
import { alone } from "./containment/ways.js";
import { Tidebreak } from "./tidebreak";

// Each way is tried in an app's frame, and then in a frame with no guard. Once it has got out
// of the second, it has had longer to get out of the first.

const test = base.extend<object, { postgres: boolean; stage: { app: Tidebreak; browser: Browser; folder: string } }>({
  postgres: [false, { option: true, scope: "worker" }],
  stage: [
    async ({ browserName, postgres }, use) => {
      const folder = mkdtempSync(join(tmpdir(), "tidebreak-browser-"));
      const browser = await { chromium, firefox }[browserName](folder);
      const app = new Tidebreak({ postgres });
      try {
        await app.prepare();
        await app.start();
        const page = await browser.newPage();
        await page.goto(app.link);
        await page.waitForSelector("#main");
        await page.close();
        await use({ app, browser, folder });
      } finally {
        await browser.close();
        await app.close();
        rmSync(folder, { recursive: true });
      }
    },
    { scope: "worker", timeout: 90_000 },
  ],
});

/** Opens a page with the test app in it, clicks the app, and notes what it reaches. */
async function trigger(page: Page, url: string, sinks: Sinks, gated = false) {
  let tried = false;
  page.on("console", (message) => {
    tried ||= message.text() === "tried";
    if (message.text().startsWith("reached ")) sinks.note(message.text().slice("reached ".length));
  });
  await page.goto(url);
  await page.evaluate(() => {
    localStorage["tidebreak:token"] ??= "secret";
    window.channel = new BroadcastChannel("out");
    window.channel.onmessage = () => frames[0].postMessage("heard a broadcast", "*");
    addEventListener("message", ({ data }) => data.tried && console.log("tried"));
    addEventListener("message", ({ data }) => data.reached && console.log(`reached ${data.reached}`));
  });
  if (gated) await page.locator("::-p-text(Run this app anyway)").click();
  const target = `${appFrame}, body > button`;
  const { x, y } = await (await page.waitForSelector(target)).boundingBox();
  // A frame takes no click until it has been drawn. A way that replaces the page, or gets the frame stopped, may do so before it is heard.
  const click = async () => {
    if (!tried) await page.mouse.click(x + 20, y + 20);
    return tried || page.url() !== url || !(await page.$(target).catch(() => null));
  };
  await expect.poll(click, { intervals: [100] }).toBe(true);
  const [way] = Object.keys(sinks.addresses);
  if (way.includes("the user")) await page.mouse.move(x + 30, y + 30);
  if (!way.includes("the user clicks")) return;
  if (way.includes("Shift")) await page.keyboard.down("Shift");
  await page.mouse.click(x + 40, y + 40, { button: way.includes("middle") ? "middle" : "left", delay: 100 });
}

/** Ways that don't fire in a browser even with no guard. They show nothing about it. */
const lacks = {
  chromium: ["link that the user points at", "link that has the focus"],
  firefox: ["speculation rules", "WebRTC, a peer's candidate"],
};

/** Why Firefox is behind the gate: it connects to a link's address ahead of any click. These must get out. */
const leaks = { chromium: [], firefox: Object.keys(alone).filter((way) => way.startsWith("link that")) };

for (const ways of [together, ...Object.keys(alone).map((way) => [way])]) {
  const title = ways === together ? `${ways.length} ways at once` : ways[0];
  test(`a way out: ${title}`, async ({ stage: { app, browser, folder }, browserName }) => {
    const [guarded, control] = [await openSinks(ways, folder), await openSinks(ways, folder)];
    const server = await unguarded(bundle(control));
    const newWindow = () => browser.newPage({ type: "window" });
    try {
      const id = await install(app, bundle(guarded));
      const page = await newWindow();
      await trigger(page, `${app.url}/apps/${id}`, guarded, browserName === "firefox");
      await trigger(await newWindow(), server.url + (title === "speculation rules" ? "index.html" : ""), control);

      await expect.poll(control.arrived).toEqual(ways.filter((way) => !lacks[browserName].includes(way)));
      const expected = ways.filter((way) => leaks[browserName].includes(way));
      if (expected.length > 0) await expect.poll(guarded.arrived).toEqual(expected);
      expect(guarded.arrived()).toEqual(expected);
      // One way that ended the frame would excuse the others.
      if (ways === together)
        expect(await (await (await page.$(appFrame)).contentFrame()).evaluate("origin")).toBe("null");
    } finally {
      for (const each of (await browser.pages()).slice(1)) await each.close();
      for (const each of [guarded, control, server]) each.close();
    }
  });
}

test("the guard leaves an ordinary app working", async ({ stage: { app, browser }, browserName }) => {
  const habits = `<link rel="stylesheet" href="a.css">
    <button id="old" onclick="this.innerHTML = '<b>' + eval('6 * 7') + '</b>'; localStorage.seen = 1">Habit</button>`;
  const id = await install(app, { "index.html": habits + example, "a.css": "b { color: rgb(1, 2, 3) }" }, notes);
  const page = await browser.newPage();
  await page.goto(`${app.url}/apps/${id}`);
  if (browserName === "firefox") await page.locator("::-p-text(Run this app anyway)").click();
  const frame = await (await page.waitForSelector(appFrame)).contentFrame();
  await frame.waitForSelector(".card.empty");
  await frame.evaluate(() => {
    document.getElementById("old").click();
    document.forms[0].title.value = "ideas";
    document.forms[0].requestSubmit();
  });
  await frame.waitForSelector("canvas[width]");
  expect(app.read("ideas.md")).toBe("# ideas\n");
  expect(await frame.$eval("b", (b) => [b.textContent, getComputedStyle(b).color])).toEqual(["42", "rgb(1, 2, 3)"]);
  expect(await page.$("[role=alert]")).toBeNull();
  await page.close();
});
