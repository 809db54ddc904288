import { mkdirSync, writeFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, test } from "./fixtures";
import { call, type Tidebreak, together } from "./tidebreak";

// The app at ten times a heavy user's size. These print figures, and assert only that what they timed really happened.

async function times(count: number, make: (i: number) => Promise<unknown>) {
  let next = 0;
  const work = async () => {
    while (next < count) await make(next++);
  };
  await Promise.all(Array.from({ length: 16 }, work));
}

// Playwright's own queries would take longer than the page does, so these use the DOM's.
const shown = (page: Page, selector: string, text = "", wanted = true) =>
  page.waitForFunction(
    ([selector, text, wanted]) =>
      [...document.querySelectorAll(selector)].some((each) => each.textContent.includes(text)) === wanted,
    [selector, text, wanted] as const,
    { timeout: 120_000 },
  );

const press = (page: Page, selector: string, text = "") =>
  page.evaluate(
    ([selector, text]) =>
      [...document.querySelectorAll<HTMLElement>(selector)].find((each) => each.textContent.includes(text)).click(),
    [selector, text],
  );

/** Returns a function that prints how long a step took to be painted, and what it cost until the page was quiet again. */
async function meter(page: Page) {
  const browser = await page.context().newCDPSession(page);
  await browser.send("Performance.enable", { timeDomain: "threadTicks" });
  await browser.send("Network.enable");
  const busy = async () =>
    (await browser.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime").value * 1000;
  const traffic = { requests: 0, bytes: 0, last: 0 };
  browser.on("Network.requestWillBeSent", ({ request }) => {
    if (request.url.includes("/api/")) traffic.requests++;
    traffic.last = Date.now();
  });
  browser.on("Network.dataReceived", ({ dataLength }) => {
    traffic.bytes += dataLength;
    traffic.last = Date.now();
  });
  const quiet = async () => {
    do await page.waitForTimeout(500);
    while (Date.now() - traffic.last < 1500);
  };
  return async (name: string, step: () => Promise<unknown>) => {
    await quiet();
    let since = await busy();
    const [before, began] = [{ ...traffic }, Date.now()];
    const restart = () => (since = 0); // A new document counts from nothing.
    page.once("load", restart);
    await step();
    page.off("load", restart);
    await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
    const took = Date.now() - began;
    await quiet();
    const [work, size] = [Math.round((await busy()) - since), Math.round((traffic.bytes - before.bytes) / 1000)];
    console.log(
      `| ${name} | ${took} ms | ${work} ms of work | ${traffic.requests - before.requests} requests | ${size} KB |`,
    );
  };
}

const write = (name: string) => call("write_file", { path: name, content: "Some words.\n".repeat(10) });

async function fill(app: Tidebreak) {
  await times(9_500, (i) => app.api("POST", "/chats", { title: `Chat number ${i}` }));
  await times(500, (i) =>
    app.api("POST", "/apps", {
      files: {
        "index.html": btoa("<h1>Hello</h1>"),
        "manifest.json": btoa(`{"name":"Tool number ${i}","capabilities":[]}`),
      },
    }),
  );
  await times(500, (i) => app.chat(`Write ${i} => ${write("a.md")} => say Done.`));
  const checklist = await app.chat(
    `Many => ${together(...Array.from({ length: 500 }, (_, i) => write(`${i}.md`)))} => say Done.`,
  );
  await expect.poll(async () => (await app.api("GET", "/inbox")).length, { timeout: 120_000 }).toBe(1000);
  return checklist;
}

test("10,000 chats, 500 apps and 1,000 cards", async ({ page, app, open }) => {
  await page.goto("about:blank");
  const checklist = await fill(app);
  await open("/usage");
  const time = await meter(page);
  await time("opening the app", () => open("/").then(() => shown(page, "nav a", "Inbox1")));
  await time("opening the Inbox", () => press(page, "nav a", "Inbox").then(() => shown(page, "[data-card]")));
  await time("approving a card there", () =>
    press(page, "button", "Approve once").then(() => shown(page, "nav a", "999")),
  );
  await time("opening a checklist of 500", () =>
    press(page, `nav a[href="${checklist}"]`).then(() => shown(page, "button", "selected (500)")),
  );
  await time("unticking one of them", () =>
    press(page, "[data-card] li input").then(() => shown(page, "button", "selected (499)")),
  );
  await time("opening Apps", () => press(page, "nav a", "Apps").then(() => shown(page, "main a", "Tool number")));
  await time("opening the palette", () =>
    press(page, "nav button", "Find").then(() => shown(page, "[cmdk-item]", "Tool number")),
  );
  await time("finding a chat there, in 15 keys", () =>
    page.keyboard.type("chat number 777").then(() => shown(page, "[cmdk-item]", "Chat number 777")),
  );
  await page.keyboard.press("Escape");
  await time("opening Activity", () => press(page, "nav a", "Activity").then(() => shown(page, "main li")));
  await time("opening Permissions", () => open("/settings/permissions").then(() => shown(page, "main li", "notes")));

  const steps = Array.from(
    { length: 20 },
    (_, i) => `=> pace 20ms + say Now step ${i}. + ${call("read_file", { path: `${i}.md` })}`,
  );
  const turn = async (name: string) => {
    const chat = await app.chat();
    await shown(page, `nav a[href="${chat}"]`);
    await press(page, `nav a[href="${chat}"]`);
    await time(name, async () => {
      await app.api("POST", `${chat}/messages`, { text: `Go ${steps.join(" ")} => say The last.` });
      await shown(page, "[role=log] .prose", "The last.");
    });
  };
  await turn("a turn of 20 steps");
  await time("showing 1,000 more chats in the sidebar", async () => {
    for (let pages = 2; pages <= 11; pages++) {
      await press(page, "nav button", "Show more");
      await shown(page, `nav li:nth-child(${pages * 100})`);
    }
  });
  await turn("the same turn beside them");
});

test("a chat of 100,000 events", async ({ page, app, open }) => {
  await page.goto("about:blank");
  // A small context keeps the requests short, by compacting.
  await app.api("PUT", "/model-overrides?id=openai-compatible/scripted", { context: 16_000 });
  const chat = await app.chat("=> say The first.");
  const reads = together(...Array.from({ length: 22 }, (_, i) => call("read_file", { path: `${i}.md` })));
  while ((await app.api("GET", chat)).seq < 100_000) {
    for (let turn = 0; turn < 50; turn++)
      await app.api("POST", `${chat}/messages`, { text: `=> ${reads} => say Some **bold** text.\\n\\n- one\\n- two` });
    await app.cli("chat", "wait", chat.split("/")[2]);
  }
  await app.api("POST", `${chat}/messages`, { text: "=> say The last." });
  const [hit] = await app.api("GET", "/messages?q=first");
  await open("/inbox");
  const time = await meter(page);
  await time("opening it", () => press(page, `nav a[href="${chat}"]`).then(() => shown(page, ".prose", "The last.")));
  await time("a search's hit at its start", () =>
    open(`${chat}?at=${hit.item}`).then(() => shown(page, "[data-found]")),
  );
  await time("a message from there", async () => {
    await page.locator("#message").fill("=> say Once more.");
    await page.keyboard.press("Enter");
    await shown(page, ".prose", "Once more.");
  });
});

test("a folder of 200,000 files and 5,000 folders", async ({ page, app }) => {
  for (let i = 0; i < 200_000; i++) writeFileSync(app.note(`${i}.txt`), "");
  for (let i = 0; i < 5_000; i++) mkdirSync(app.note(`folder ${i}`));
  const time = await meter(page);
  await page.locator("#connect-folder").click();
  await shown(page, "[role=dialog] button", "notes");
  await time("opening it in the picker", () =>
    press(page, "[role=dialog] li button", "notes").then(() => shown(page, "[role=dialog] li", "folder 1")),
  );
  await page.locator("[role=dialog] input").first().press("End");
  await time("typing 11 keys of a path there", () => page.keyboard.type("/folder 777"));
  await page.locator("[role=dialog] input").first().fill(app.notes);
  await time("connecting it", () =>
    press(page, "[role=dialog] button", "Connect notes").then(() => shown(page, "form li", "notes")),
  );
});
