import { button, composer, expect, send, test, transcript } from "./fixtures";
import { call, together } from "./tidebreak";

// These print figures, and assert only that what they timed really happened.

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const report = (name, value) => console.log(`| ${name} | ${value} |`);
const answer =
  "## Findings\n\nSome **bold** text, `code` and a [link](https://example.com).\n\n- one\n- two\n\n```js\nconst a = 1;\n```";

test("first load", async ({ page, app }) => {
  await page
    .context()
    .newCDPSession(page)
    .then((session) => session.send("Network.clearBrowserCache"));
  await page.goto(app.url);
  await expect(composer(page)).toBeVisible();
  const bytes = await page.evaluate(() =>
    performance
      .getEntriesByType("resource")
      .filter(({ name }) => name.endsWith(".js"))
      .reduce((sum, entry) => sum + entry.encodedBodySize, 0),
  );
  report("script in the first load, compressed", `${Math.round(bytes / 1000)} KB`);
});

test("opening a chat", async ({ page, app, open }) => {
  await page.addInitScript(() => {
    // Resolves once the end of the chat has been painted.
    window.painted = () =>
      new Promise((resolve) => {
        const look = () =>
          document.querySelector("[role=log]")?.textContent.includes("The last.")
            ? setTimeout(() => resolve(performance.now()))
            : requestAnimationFrame(look);
        requestAnimationFrame(look);
      });
    window.loaded = window.painted();
  });
  for (const items of [100, 10_000]) {
    // A turn is ten items: the message, seven calls, the answer and the end.
    const chat = await app.chat();
    const script = `=> ${together(...Array.from({ length: 7 }, (_, i) => call("read_file", { path: `${i}.md` })))} => say ${answer.replaceAll("\n", "\\n")}`;
    for (let turn = items / 10; turn > 0; turn--)
      await app.api("POST", `${chat}/messages`, { text: script + (turn === 1 ? "\\n\\nThe last." : "") });
    await app.cli("chat", "wait", chat.split("/")[2]);
    expect(JSON.parse(await app.cli("chat", "show", chat.split("/")[2], "--json")).items).toHaveLength(items);
    const [clicks, loads] = [[], []];
    for (let run = 0; run < 7; run++) {
      await open(chat);
      loads.push(await page.evaluate(() => window.loaded));
      await open("/inbox");
      clicks.push(
        await page.locator(`nav a[href="${chat}"]`).evaluate(async (link) => {
          const began = performance.now();
          link.click();
          return (await window.painted()) - began;
        }),
      );
    }
    report(
      `a chat of ${items.toLocaleString("en")} items: from the sidebar / from its URL`,
      `${Math.round(median(clicks))} ms / ${Math.round(median(loads))} ms`,
    );
  }
});

for (const [shape, text] of Object.entries({
  "mixed Markdown": `${answer}\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n`.repeat(250),
  "one long list": "- an item with **bold** text in it\n".repeat(800),
  "long code blocks": [375, 700]
    .map((lines) => `~~~js\n${"const total = first(items) * second(items, 2) || 0;\n".repeat(lines)}~~~`)
    .join("\n\n"),
})) {
  test(`streaming ${shape}`, async ({ page, app }) => {
    await expect(button(page, "Model: scripted")).toBeVisible();
    await page.evaluate(() => {
      window.long = [];
      new PerformanceObserver((list) =>
        window.long.push(...list.getEntries().map((entry) => Math.round(entry.duration))),
      ).observe({ type: "longtask" });
    });
    await send(page, app.script("Go", `pace 4ms + say ${text}\n\nThe last.`));
    const began = Date.now();
    // Playwright's own queries would be the longest tasks, so the page is left alone meanwhile.
    while ((await app.api("GET", "/chats")).chats[0].status !== "idle")
      await new Promise((resolve) => setTimeout(resolve, 250));
    const seconds = (Date.now() - began) / 1000;
    await page.waitForTimeout(1500);
    const long = await page.evaluate(() => window.long);
    await expect(transcript(page)).toContainText("The last.");
    report(
      `streaming ${shape}, ${Math.round(text.split(" ").length / seconds)} deltas a second for ${Math.round(seconds)} s: tasks over 50 ms`,
      long.length ? `${long.length} (${long.join(", ")} ms)` : "none",
    );
  });
}
