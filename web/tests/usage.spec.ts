import { button, expect, send, sidebar, test, transcript } from "./fixtures";
import { look } from "./look";
import { call } from "./tidebreak";

const model = "openai-compatible/scripted";

test("a chat shows an unknown cost as unknown, and compacts on request", async ({ page, app, open }) => {
  await open(await app.chat(app.script("Remember 4711", `say ${"It is noted. ".repeat(300)}`)));
  await expect(transcript(page)).toContainText(/[\d,]+ tokens · cost unknown/);
  await button(page, /^Context and cost/).click();
  await expect(page.getByRole("dialog")).toContainText("The cost of 1 model call is unknown");
  await page.getByLabel("What should a summary keep").fill("the number");
  await button(page, "Compact now").click();
  await button(page, /^Compacted the model's context/).click();
  await expect(transcript(page)).toContainText("These are my notes.");
  await expect(transcript(page)).toContainText("It is noted.");
  await send(page, app.script("And now?", "say Still here."));
  await expect(transcript(page)).toContainText("Still here.");
  await look(page, "compacted");
});

test("a turn pauses at the budget, and its cost reaches the usage page", async ({ page, app, open }) => {
  await app.cli("model", "set", model, "--context", "20000", "--input-price", "100", "--output-price", "100");
  await app.api("PATCH", "/settings", { budget: 0.25 });
  await open(await app.chat(app.script("Look around", call("list_dir", { path: "." }), "say Nothing here.")));
  await expect(page.getByText(/This turn has cost \$0\.\d\d, and your budget is \$0\.25/)).toBeVisible();
  await look(page, "budget-card");
  await button(page, "Keep going").click();
  await expect(transcript(page)).toContainText(/Nothing here.*[\d,]+ tokens · \$0\.\d\d/);
  await button(page, /^Context and cost: 1\d% full/).click();
  await expect(page.getByRole("dialog")).toContainText("of its 20,000 tokens");
  await look(page, "context");

  const [today] = JSON.parse(await app.cli("usage", "--json"));
  const rows = [];
  for (let day = 1; day < 40; day++) {
    const at = Date.now() - day * 86_400_000;
    rows.push(`('local', ${at}, 'anthropic/claude-sonnet-5', 400000, 350000, 0, 9000, ${(day % 5) / 2}, 0)`);
    if (day % 3 === 0) rows.push(`('local', ${at}, 'together/unlisted', 90000, 0, 0, 9000, 0, 1)`);
  }
  await app.sql(`INSERT INTO usage VALUES ${rows.join(", ")}`);
  await page.getByRole("link", { name: "Usage of all chats" }).click();
  await expect(sidebar(page).getByRole("link", { name: "Usage" })).toHaveAttribute("aria-current", "page");
  await expect(page.getByRole("row", { name: model })).toContainText(`$${today.usage.cost.toFixed(2)}`);
  await expect(page.getByRole("row", { name: "unlisted" })).toContainText("cost unknown");
  await look(page, "usage");
  await page.getByLabel("Period").selectOption("365");
  await expect(page.getByRole("row", { name: "sonnet" })).toContainText(/\$40\.00.*15,600,000.*88%/);
  await page.getByLabel("Period").selectOption("7");
  await page.getByLabel("Chart", { exact: true }).selectOption("tokens");
  await expect(page.getByRole("img", { name: /The highest day has 508,000 tokens/ })).toBeVisible();
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 390, height: 780 });
  await look(page, "usage-narrow-dark");
});
