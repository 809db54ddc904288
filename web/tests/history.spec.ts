import { button, expect, sidebar, test, transcript } from "./fixtures";
import { look } from "./look";
import { call } from "./tidebreak";

test("a search leads to its message, far back in a long chat", async ({ page, app }) => {
  const items = Array.from({ length: 700 }, (_, i) => ({
    kind: i % 2 ? "assistant" : "user",
    text: i === 101 ? "The Zürich invoice came to 40 francs, with <b>tax</b>." : `Filler number ${i}`,
  }));
  await app.api("POST", "/chat-imports", { format: "tidebreak-chat", title: "Expenses", items });
  await app.chat(app.script("Any other invoices?", "say None."));
  await button(sidebar(page), /^Find/).click();
  await page.keyboard.type("invoice");
  const hits = page.getByRole("group", { name: "Messages" }).getByRole("option");
  await expect(hits).toHaveText([/Any other invoices/, /Expenses.*The Zürich invoice came to 40 francs, with <b>tax/]);
  await look(page, "search");
  await page.keyboard.type(' "zurich');
  await expect(hits).toHaveCount(1);
  await page.keyboard.press("Enter");
  await expect(page.locator("[data-found]")).toContainText("40 francs");
  await expect(page.locator("[data-found]")).toBeInViewport();
  await look(page, "search-found");
  await button(page, "Jump to the latest").click();
  await expect(transcript(page).getByText("Filler number 699")).toBeInViewport();

  // What lies between is loaded on request, each row once and in its place.
  const later = button(page, "Show what came next");
  for (const number of [400, 600]) {
    await expect(transcript(page)).not.toContainText(`Filler number ${number}`);
    await later.click();
    await expect(transcript(page)).toContainText(`Filler number ${number}`);
  }
  await expect(later).toHaveCount(0);
  const numbers = (await transcript(page).textContent()).match(/(?<=Filler number )\d+/g).map(Number);
  expect(numbers.filter((number) => number > 101)).toEqual(Array.from({ length: 598 }, (_, i) => i + 102));
});

test("activity says what allowed each effect, and narrows by chat, tool and day", async ({ page, app, open }) => {
  const write = (name: string) => call("write_file", { path: app.note(name), content: name });
  await open(await app.chat(app.script("File them", write("a.md"), write("b.md"), "say Filed.")));
  await button(page, /^Always allow/).click();
  await expect(transcript(page)).toContainText("Filed.");
  const moving = call("move_files", { moves: [{ from: app.note("a.md"), to: app.note("c.md") }] });
  await open(await app.chat(app.script("Rename it", moving, "say Renamed."), { mode: "allow" }));
  await expect(transcript(page)).toContainText("Renamed.");

  await sidebar(page).getByRole("link", { name: "Activity" }).click();
  const effects = page.locator("#main").getByRole("listitem");
  await expect(effects).toHaveText([
    /by the mode · move_files · Rename it/,
    /b\.md.*standing grant/,
    /a\.md.*Approved by you/,
  ]);
  await look(page, "activity");
  await page.getByLabel("Tool").selectOption("write_file");
  await expect(effects).toHaveCount(2);
  await page.getByLabel("Chat", { exact: true }).selectOption("Rename it");
  await expect(page.getByText("Nothing matches")).toBeVisible();
  await page.getByLabel("Tool").selectOption("");
  await page.getByLabel("To", { exact: true }).fill("2020-01-01");
  await expect(effects).toHaveCount(0);
  await page.getByLabel("To", { exact: true }).fill("");
  await page.getByLabel("From").fill("2020-01-01");
  await page.setViewportSize({ width: 390, height: 780 });
  await look(page, "activity-narrow");
  await effects.getByRole("link").click();
  await expect(page.locator("[data-found]")).toContainText("Move");
});

test("odd rows in an import are shown as text, and fetch nothing", async ({ page, app, open }) => {
  const fetched: string[] = [];
  await page.route("**/planted*", (route) => {
    fetched.push(route.request().url());
    return route.abort();
  });
  const markup = "<img src=/planted> ![a](/planted) [b](javascript:alert(1))";
  const odd = { path: { a: null }, command: 7, moves: "x", tasks: [null], url: [], questions: 1, content: null };
  const tools = ["exec", "write_file", "move_files", "spawn_agent", "ask_user", "web_fetch", "constructor", ""];
  const items = [
    { kind: "user", text: markup, at: "2020-01-01T00:00:00+24:00" },
    ...tools.map((tool) => ({
      kind: "call",
      call: { tool, summary: "Odd", arguments: odd, status: "ok", result: markup },
    })),
    { kind: "assistant", text: `${markup}[^1]`, citations: [{}] },
    { kind: "card", card: { summary: "Approve this" } },
  ];
  const made = await app.api("POST", "/chat-imports", { format: "tidebreak-chat", title: markup, items });
  await open(`/chats/${(made as { id: string }).id}`);
  await expect(transcript(page)).toContainText(/<img src=\/planted>.*Asked: Approve this.*imported from a file/s);
  const shut = transcript(page).locator("[aria-expanded=false]");
  for (let i = 0; i < 20 && (await shut.count()) > 0; i++) await shut.first().click();
  await expect(transcript(page)).toContainText("questions");
  await expect(page.locator("a[href^=javascript]")).toHaveCount(0);
  expect(fetched).toEqual([]);
});
