import type { Page } from "@playwright/test";
import { appFrame, frameOf, install, notes, picture, run } from "./containment/apps";
import { button, expect, sidebar, test } from "./fixtures";

test.use({ hasModel: false, misbehaves: true });

async function expectResponsive(page: Page) {
  await sidebar(page).getByRole("link", { name: "Inbox" }).click();
  await expect(page.getByRole("heading", { name: "Inbox", exact: true })).toBeVisible();
}

test("a browser that couldn't be tested isn't trusted", async ({ app, page, open }) => {
  await page.route("**/frames/probe/listed/", (route) => route.abort(), { times: 1 });
  await open(`/apps/${await install(app, { "index.html": "One" })}`);
  await expect(page.getByText("couldn't test")).toBeVisible();
  await button(page, "Test again").click();
  await expect(page.frameLocator(appFrame).getByText("One")).toBeVisible();
});

test("a frame's URL is no page of its own", async ({ app, page }) => {
  const url = (await run(app, page, { "index.html": "<p>Hello", "a.svg": "<svg/>" })).url();
  for (const path of ["", "a.svg"]) expect((await page.goto(url + path)).status()).toBe(403);
});

test("only the app's own frame is heard, and only in messages that make sense", async ({ app, page }) => {
  const frame = await run(app, page, '<iframe srcdoc="Nested"></iframe>', notes);
  // A second frame with the very same URL.
  await page.evaluate(
    (src) => document.body.append(Object.assign(document.createElement("iframe"), { src, id: "twin" })),
    frame.url(),
  );
  await expect(page.frameLocator("#twin").frameLocator("iframe").getByText("Nested")).toBeAttached();
  const twin = await (await page.locator("#twin").elementHandle()).contentFrame();
  const calls: string[] = [];
  page.on(
    "request",
    (request) => request.url().endsWith("/calls") && calls.push(request.postDataJSON().arguments.path),
  );

  const write = (path: string) =>
    top.postMessage(
      { type: "call", id: "1", connection: "notes", operation: "write", arguments: { path, content: "" } },
      "*",
    );
  for (const [name, sender] of Object.entries({ twin, nested: frame.childFrames()[0], page })) {
    await page.evaluate(() => {
      window.heard = new Promise((resolve) =>
        addEventListener("message", ({ data }) => data.type === "call" && resolve()),
      );
    });
    await sender.evaluate(write, name);
    await page.evaluate(() => window.heard);
  }
  await frame.evaluate(() => {
    const odd = [
      null,
      1,
      "call",
      [],
      { type: "store", entries: [1] },
      { type: "dialog", id: "1", kind: {} },
      { type: "download", id: "1", name: "a" },
    ];
    for (const message of odd) top.postMessage(message, "*");
  });
  await frame.evaluate(write, "own");
  await expect.poll(() => app.read("own")).toBe("");
  await expect.poll(() => calls).toEqual(["own"]);
  await expect(page.getByRole("dialog").or(page.getByRole("alert"))).toHaveCount(0);
});

const tooLarge = "more than 16 MiB";
const tooMany = "more than 500 messages a second";
for (const [title, code, reason] of [
  ["an oversized message", 'top.postMessage("x".repeat(2 ** 24 + 1), "*")', tooLarge],
  [
    "a message that only unfolds to be huge",
    'let a = []; for (let i = 0; i < 60; i++) a = [a, a]; top.postMessage(a, "*")',
    tooLarge,
  ],
  ["a flood", 'setInterval(() => { for (let i = 0; i < 1000; i++) top.postMessage(i, "*") })', tooMany],
  ["a flood of large messages", 'setInterval(() => top.postMessage("x".repeat(2 ** 23), "*"))', tooMany],
  ["a flood from a nested frame", 'frames[0].postMessage("start", "*")', tooMany],
  ["going to another page", 'location = location.origin + "/settings"', "tried to go to another page"],
]) {
  test(`${title} stops the app, and nothing else`, async ({ app, page }) => {
    const flood = "onmessage = () => setInterval(() => { for (let i = 0; i < 1000; i++) top.postMessage(i, '*') })";
    const frame = await run(app, page, `<iframe srcdoc="<script>${flood}</script>"></iframe>`);
    await frame.evaluate((code) => void setTimeout(code), code);
    await expect(page.getByText("Reading list was stopped")).toBeVisible();
    await expect(page.getByRole("alert").first()).toContainText(reason);
    await expect(page.locator(appFrame)).toHaveCount(0);
    await picture(page, "frame-stopped");
    await button(page, "Start again").click();
    await frameOf(page);
    await expectResponsive(page);
  });
}

test("through the kit, too much is an error that the app can handle", async ({ app, page }) => {
  const frame = await run(app, page, "<p>Hello", notes);
  const write = (size: number) =>
    tidebreak
      .folder("notes")
      .write("big", "x".repeat(size))
      .catch((error) => error.message);
  expect(await frame.evaluate(write, 2 ** 24)).toContain("16 MiB");
  expect(await frame.evaluate(write, 2 ** 23 + 1)).toContain("8 MiB");

  // Calls that never end leave Tidebreak its own connections.
  const held = [];
  await page.route("**/calls", (route) => held.push(route));
  const first = await frame.evaluate(() =>
    Promise.race(Array.from({ length: 5000 }, () => tidebreak.call("notes", "list").catch((error) => error.message))),
  );
  expect(first).toContain("1000 calls are waiting");
  await expect.poll(() => held.length).toBe(4);
  await expectResponsive(page);
  expect(held).toHaveLength(4);
});

test("endless dialogs can be blocked", async ({ app, page }) => {
  const frame = await run(app, page, "<p>Hello");
  const answers = frame.evaluate(async () => {
    const answers = new Set();
    for (let i = 0; i < 50; i++) answers.add(await tidebreak.confirm("Sure?"));
    return [...answers];
  });
  await button(page, "Block this app's dialogs").click();
  expect(await answers).toEqual([false]);
  await expectResponsive(page);
});

test("an app in an endless loop leaves the page working, and the next app too", async ({ app, page }) => {
  const frame = await run(app, page, "<p>Hello");
  const busy = page.waitForEvent("console", (message) => message.text() === "busy");
  await frame.evaluate(() => void setTimeout("console.log('busy'); for (;;);"));
  await busy;
  await expectResponsive(page);
  await page.goBack();
  await expect(page.frameLocator(appFrame).getByText("Hello")).toBeVisible();
});

test("an app runs at localhost too", async ({ app, page }) => {
  const id = await install(app, { "index.html": '<script src="a.js"></script>', "a.js": "window.ran = true" });
  await app.kill();
  await app.start();
  await page.goto(Object.assign(new URL(app.link), { hostname: "localhost", pathname: `/apps/${id}` }).href);
  expect(await (await frameOf(page)).evaluate(() => [window.ran, window.origin])).toEqual([true, "null"]);
});
