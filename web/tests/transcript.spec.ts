import { button, composer, expect, send, sidebar, test, transcript } from "./fixtures";
import { call, together } from "./tidebreak";

const markdown = `# Title

One &amp; two, \\*not emphasis\\*, <b>not HTML</b>.

1. First

2. Second
   - [x] nested

| a | b |
|---|--:|
| \`x<y\` | 2 |

[later]: https://example.com/later

\`\`\`go
func main() {}
\`\`\`

See [later].`;

test("streamed Markdown ends up as it reads after a reload", async ({ page, app, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await send(page, app.script("Show me", together("pace 35ms", "think Let me see what fits.", `say ${markdown}`)));
  await expect(page.getByText("Thinking…").or(button(page, "Reasoning"))).toBeVisible();
  await expect(button(page, "Copy answer")).toBeVisible();
  await expect(page.locator(".hljs-keyword")).toHaveText("func");
  await expect(page.getByRole("cell", { name: "x<y" })).toBeVisible();
  await expect(transcript(page)).toContainText("One & two, *not emphasis*, <b>not HTML</b>.");
  await expect(page.getByRole("link", { name: "later" })).toHaveAttribute("href", "https://example.com/later");
  const streamed = await page.locator(".prose").innerHTML();
  await page.reload();
  await expect.poll(() => page.locator(".prose").innerHTML()).toBe(streamed);

  await button(page, "Copy code").click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe("func main() {}");
  await button(page, "Reasoning").click();
  await expect(transcript(page)).toContainText("Let me see what fits.");
});

test("a model's Markdown runs no script and loads nothing", async ({ page, app }) => {
  const address = `${app.url}/planted`;
  const loaded = [];
  page.on("request", (request) => request.url().includes("planted") && loaded.push(request.url()));
  const hostile = [
    `![chart](${address}.png)`,
    `<img src="${address}" onerror="window.ran=1">`,
    "<script>window.ran=1</script>",
    `<iframe src="${address}"></iframe> <link rel="prefetch" href="${address}">`,
    "[one](javascript:window.ran=1) [two](data:text/html,x) [three](/settings/models) <javascript:window.ran=1>",
    "&lt;img src=x onerror=window.ran=1&gt; The end.",
  ];
  await send(page, app.script("Go", `say ${hostile.join("\n\n")}`));
  await expect(transcript(page)).toContainText("<img src=x onerror=window.ran=1> The end.");
  await expect(transcript(page).locator("img, script, iframe, link")).toHaveCount(0);
  await expect(transcript(page).getByRole("link")).toHaveText(["chart (not loaded)"]);
  expect([await page.evaluate(() => window.ran), loaded]).toEqual([undefined, []]);
});

test("tool activity is one line that opens to arguments and results", async ({ page, app, open }) => {
  app.write("long.txt", `${"A line of a long file.\n".repeat(1500)}The last line.`);
  const reads = together(call("read_file", { path: "missing.txt" }), call("read_file", { path: app.note("long.txt") }));
  await open(await app.chat(app.script("Read them", reads, "say Done.")));
  await button(page, "2 tool calls · 1 failed · Read notes/long.txt").click();
  await button(page, "Read notes/long.txt").click();
  await expect(page.getByRole("group", { name: "Arguments of read_file" })).toContainText(app.note("long.txt"));
  await expect(page.getByRole("group", { name: "Result" })).not.toContainText("The last line.");
  await page.getByRole("link", { name: "Whole result" }).click();
  await expect(page.getByRole("complementary")).toContainText("The last line.");
});

test("retries show, and a failure says what to do next", async ({ page, app }) => {
  await send(page, app.script("Go", "say Half an + flake Overloaded"));
  await expect(transcript(page)).toContainText(/Attempt 1 of 6 failed.*Overloaded/);
  app.script("Go", "fail Out of credit");
  await expect(transcript(page)).toContainText(/The turn failed.*Out of credit/);
  await expect(transcript(page)).not.toContainText("Half an");
  app.script("Go", "say Here it is.");
  await button(page, "Retry").click();
  await expect(transcript(page)).toContainText("Here it is.");
  await expect(button(page, "Retry")).toBeHidden();
});

test("a long chat opens at its end, and keeps the reader's place", async ({ page, app, open }) => {
  const chat = await app.chat();
  for (let n = 1; n <= 40; n++)
    await app.api("POST", `${chat}/messages`, { text: app.script(`Question ${n}`, `say Answer ${n}.`) });
  await app.cli("chat", "wait", chat.split("/")[2]);
  await open(chat);
  await expect(page.getByText("Answer 40.")).toBeInViewport();
  await expect(page.getByText("Answer 1.")).toHaveCount(0);

  const oldest = page.getByText("Answer 31.");
  await oldest.scrollIntoViewIfNeeded();
  await expect(page.getByText("Answer 21.")).toHaveCount(1);
  await expect(oldest).toBeInViewport();
  const place = await oldest.boundingBox();
  await app.api("POST", `${chat}/messages`, { text: app.script("One more", "say The newest.") });
  await expect(page.getByText("The newest.")).toHaveCount(1);
  expect(await oldest.boundingBox()).toEqual(place);
  await button(page, "Jump to the latest").click();
  await expect(page.getByText("The newest.")).toBeInViewport();
});

test("a chat gets a title, and can be renamed, archived and deleted", async ({ page, app }) => {
  const long = "Find the cheapest flight to Lisbon. It must leave after six, and I need to be back on Sunday";
  await send(page, app.script(long, "say Looking."));
  await expect(page).toHaveTitle("Find the cheapest flight to Lisbon · Tidebreak");
  const choose = async (action) => {
    await button(page.getByRole("main"), /^Options for/).click();
    await page.getByRole("menuitem", { name: action, exact: true }).click();
  };
  await choose("Rename");
  await page.getByLabel("Title").fill("Lisbon");
  await page.keyboard.press("Enter");
  await expect(sidebar(page).getByRole("link", { name: "Lisbon", exact: true })).toBeVisible();

  await choose("Archive");
  await expect(sidebar(page).getByRole("link", { name: "Lisbon" })).toBeHidden();
  await sidebar(page).getByRole("link", { name: "Archived" }).click();
  await choose("Unarchive");
  await sidebar(page).getByRole("link", { name: "Lisbon" }).click();

  await send(page, app.script("Keep going", "hang"));
  await expect(sidebar(page).getByRole("img", { name: "Running" })).toBeVisible();
  const address = page.url();
  await choose("Delete");
  await button(page, "Delete").click();
  await expect(page).toHaveURL(`${app.url}/`);
  await expect(composer(page)).toBeVisible();
  await page.goto(address);
  await expect(page.getByText("This chat isn't here")).toBeVisible();
});

test("changes are undone a call or a turn at a time, with a warning if the file has changed", async ({
  page,
  app,
  open,
}) => {
  app.write("a.md", "original");
  const changes = together(
    call("edit_file", { path: app.note("a.md"), old_string: "original", new_string: "edited" }),
    call("move_files", { moves: [{ from: app.note("a.md"), to: app.note("sorted/a.md") }] }),
    call("write_file", { path: app.note("index.md"), content: "index" }),
  );
  await open(await app.chat(app.script("Tidy", changes, "say Done."), { mode: "allow" }));
  await expect(button(page, "Undo 3 changes")).toBeVisible();
  await button(page, /^3 tool calls/).click();
  await button(page, "Undo").last().click();
  await expect(transcript(page)).toContainText("You undid: Write notes/index.md");
  expect(app.read("index.md")).toBeUndefined();

  app.write("sorted/a.md", "my own words");
  await button(page, "Undo 2 changes").click();
  await expect(page.getByRole("dialog")).toContainText("a.md has changed since");
  expect(app.read("sorted/a.md")).toBe("my own words");
  await button(page, "Undo anyway").click();
  await expect(transcript(page)).toContainText("You undid 2 changes");
  expect([app.read("a.md"), app.read("a (before undo).md")]).toEqual(["original", "my own words"]);
  await expect(button(page, /^Undo/)).toHaveCount(0);
});
