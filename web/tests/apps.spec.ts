import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { button, composer, expect, sidebar, test, transcript } from "./fixtures";
import { look, picture } from "./look";
import { call, type Tidebreak } from "./tidebreak";

function bundle(app: Tidebreak, html: string, capabilities: object[] = []) {
  const dir = join(app.home, "bundle");
  mkdirSync(dir, { recursive: true });
  writeFileSync(
    join(dir, "index.html"),
    `<!doctype html><html lang="en"><title>Reader</title>\n<main>${html}</main>\n`,
  );
  writeFileSync(
    join(dir, "manifest.json"),
    JSON.stringify({ name: "Reader", description: "Shows a note", capabilities }),
  );
  return dir;
}

const reader = `<h1></h1><button onclick="show()">Again</button><script>
async function show() {
  document.querySelector("h1").textContent = await tidebreak.folder("notes").read("a.md").catch((error) => error.message);
}
show();
</script>`;

test("a folder is imported, consented to, revised, restored, exported and deleted", async ({ page, app }) => {
  app.write("a.md", "From the note");
  const frame = page.frameLocator("iframe[title=Reader]");
  const sheet = page.getByRole("region", { name: "Consent" });
  const capabilities = [{ folder: "notes", access: "read" }];
  await sidebar(page).getByRole("link", { name: "Apps" }).click();
  await expect(page.getByText("No apps yet")).toBeVisible();
  await look(page, "apps-empty");
  await page
    .locator("[webkitdirectory]")
    .setInputFiles(bundle(app, `<script src="https://cdn.example/a.js"></script>`));
  await expect(page.getByRole("alert")).toContainText("cdn.example");
  await page.locator("[webkitdirectory]").setInputFiles(bundle(app, reader, capabilities));

  await expect(button(sheet, "Grant and open")).toBeDisabled();
  await button(sheet, "Choose…").click();
  await button(page, "notes").click();
  await button(page, "Choose notes").click();
  await expect(sheet).toContainText(app.notes);
  await look(page, "apps-consent");
  await button(sheet, "Decline").click();
  const tile = page.getByRole("main").getByRole("link", { name: /Reader/ });
  await expect(tile).toContainText(/1 revision · .*Not granted/);
  await tile.click();
  await button(sheet, "Grant and open").click();
  await expect(frame.getByRole("heading")).toHaveText("From the note");

  const id = new URL(page.url()).pathname.split("/")[2];
  await app.cli("app", "import", bundle(app, "<h1>Second</h1>", capabilities), "--app", id, "--note", "Simpler");
  await expect(frame.getByRole("heading")).toHaveText("Second");
  await button(page, "History").click();
  await button(page.getByRole("listitem", { name: "Revision 2" }), "Changes").click();
  await expect(page.getByRole("group", { name: "Changes in revision 2" })).toContainText("+ <main><h1>Second</h1>");
  await look(page, "apps-history");
  await button(page, "Restore").click();
  await expect(page.getByRole("listitem", { name: "Revision 3" })).toContainText("Restored revision 1");
  await expect(frame.getByRole("heading")).toHaveText("From the note");

  const saving = page.waitForEvent("download");
  await button(page.getByRole("listitem", { name: "Revision 2" }), "Export").click();
  const zip = readFileSync(await (await saving).path()).toString("latin1");
  expect(zip).toMatch(/^PK.*Reader-2\/index.html.*Reader-2\/manifest.json/s);
  const copy = await app.cli("app", "import", await (await saving).path());
  expect(await app.cli("app", "diff", copy)).toContain("<h1>Second</h1>");
  await app.cli("app", "delete", copy, "--yes");

  await page.emulateMedia({ colorScheme: "dark" });
  await button(page, "Access").click();
  await look(page, "apps-access-dark");
  await sidebar(page).getByRole("link", { name: "Apps" }).click();
  await expect(tile).toContainText(/3 revisions · .*Granted/);
  await look(page, "apps-library-dark");
  await page.setViewportSize({ width: 390, height: 780 });
  await tile.click();
  await expect(frame.getByRole("heading")).toHaveText("From the note");
  await look(page, "apps-narrow-dark");
  await button(page, "Options for Reader").click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(page.getByText("No apps yet")).toBeVisible();
});

test("the server stops an open app whose page hasn't heard of the revocation", async ({ page, app, open }) => {
  app.write("a.md", "From the note");
  const id = await app.cli("app", "import", bundle(app, reader, [{ folder: "notes" }]));
  await app.cli("app", "grant", id, "--yes", "--folder", `notes=${app.notes}`);
  await page.routeWebSocket(/live/, () => {});
  await open(`/apps/${id}`);
  const frame = page.frameLocator("iframe[title=Reader]");
  await expect(frame.getByRole("heading")).toHaveText("From the note");
  await app.cli("app", "revoke", id);
  await button(frame, "Again").click();
  await expect(frame.getByRole("heading")).toContainText("no consent");
});

test("a second window follows consent, which a restored revision doesn't bring back", async ({
  page,
  context,
  app,
  open,
}) => {
  const id = await app.cli("app", "import", bundle(app, "<h1>First</h1>"));
  const other = await context.newPage();
  await Promise.all([open(`/apps/${id}`), other.goto(`${app.url}/apps/${id}`)]);
  await button(page, "Grant and open").click();
  await expect(other.frameLocator("iframe[title=Reader]").getByRole("heading")).toHaveText("First");
  await app.cli("app", "import", bundle(app, reader, [{ folder: "sample-notes" }]), "--app", id);
  await expect(other.getByText("It asks for more")).toBeVisible();
  await app.cli("app", "restore", id, "1");
  for (const each of [page, other]) await expect(each.getByText("has changed back")).toBeVisible();
});

test("an app's error goes to the agent, in words that the user sees first", async ({ page, app, open }) => {
  const files = [{ path: "index.html", content: "<h1>Broken</h1><script>reportError(new Error('No total'))</script>" }];
  const publishing = call("publish_app", { manifest: { name: "Sums" }, files });
  // The page's own errors fail a test, and this one is the frame's.
  page.context().removeAllListeners("weberror");
  await open(await app.chat(app.script("Build it", publishing, "say Done."), { mode: "allow" }));
  await transcript(page).getByRole("link", { name: /Sums/ }).click();
  await expect(page.getByText("No folder and no connected app")).toBeVisible();
  await button(page, "Grant and open").click();
  await expect(page.getByRole("alert")).toContainText("No total");
  await button(page, "Ask the agent to fix this").click();
  await expect(composer(page)).toHaveValue(/Fix the app Sums \(\w+\)\. Revision 1.*\n\n> .*No total/);
  await expect(composer(page)).toBeFocused();
  await look(page, "apps-fault");
});

const example = (name: string) =>
  resolve(import.meta.dirname, `../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

test("an MCP server's page shows its result, and its calls pass the gate", async ({ page, app, open }) => {
  await app.cli("mcp-server", "add", "clock", "--", process.execPath, example("basic-vanillajs"), "--stdio");
  const chat = await app.chat(app.script("What time is it?", call("mcp__clock__get-time"), "say There."));
  const setMode = (mode: string) => app.api("PATCH", chat, { mode });
  await open(chat);
  await button(page, "Approve once").click();
  const frame = page.frameLocator("iframe[title*=clock]");
  const time = frame.locator("#server-time");
  await expect(time).toHaveText(/^\d{4}-.*Z$/);
  const first = await time.textContent();

  await button(frame, "Get Server Time").click();
  await expect(page.getByRole("region", { name: "This page needs your approval" })).toContainText("Call get-time");
  await picture(page, "mcp-page");
  await button(page, "Approve once").click();
  await expect(time).not.toHaveText(first);
  await expect(transcript(page)).toContainText("From a page, with your approval: Call get-time");

  await button(frame, "Get Server Time").click();
  await button(page, "Deny").click();
  await expect(time).toHaveText("[ERROR]");
  await button(frame, "Get Server Time").click();
  await button(page, "Deny all").click();
  const denied = page.waitForEvent("console", (message) => message.text().includes("denied all"));
  await button(frame, "Get Server Time").click();
  await denied;
  await expect(button(page, "Deny")).toBeHidden();
  await button(page, "Let it ask again").click();
  await setMode("allow");
  await button(frame, "Get Server Time").click();
  await expect(transcript(page)).toContainText("From a page, as the mode allows");
  await expect(time).toHaveText(/Z$/);
  await setMode("plan");
  await button(frame, "Get Server Time").click();
  await expect(time).toHaveText("[ERROR]");
  await expect(transcript(page).getByText(/^From a page/)).toHaveCount(2);

  await button(frame, "Send Message").click();
  await expect(composer(page)).toHaveValue("This is message text.");

  // The page and its result were kept, so they show without their server.
  await app.cli("mcp-server", "remove", "clock");
  await page.reload();
  await expect(time).toHaveText(first);
});

test("a page with charts draws offline", async ({ page, app, open }) => {
  await app.cli("mcp-server", "add", "budget", "--", process.execPath, example("budget-allocator"), "--stdio");
  await open(await app.chat(app.script("Plan", call("mcp__budget__get-budget-data"), "say There."), { mode: "allow" }));
  await expect(page.frameLocator("iframe[title*=budget]").getByRole("slider")).toHaveCount(5);
  await picture(page, "mcp-budget");
});

test("a file that an app wrote over is put back from its calls", async ({ page, app }) => {
  app.write("a.md", "Mine");
  const id = await app.cli(
    "app",
    "import",
    bundle(app, "<h1>Writer</h1>", [{ folder: "notes", access: "read-write" }]),
  );
  await app.cli("app", "grant", id, "--folder", `notes=${app.notes}`, "--yes");
  await app.cli("app", "call", id, "notes", "write", "--args", JSON.stringify({ path: "a.md", content: "The app's" }));
  await sidebar(page).getByRole("link", { name: "Apps" }).click();
  await page
    .getByRole("main")
    .getByRole("link", { name: /Reader/ })
    .click();
  await button(page, "Calls").click();
  await button(page, "Put the earlier file back").click();
  await expect(page.getByRole("listitem").filter({ hasText: "notes · undo" })).toContainText("Done");
  expect(readFileSync(join(app.notes, "a.md"), "utf8")).toBe("Mine");
  await look(page, "apps-undo");
  await app.cli("app", "undo", id, "2");
  expect(readFileSync(join(app.notes, "a.md"), "utf8")).toBe("The app's");
});
