import { readdirSync } from "node:fs";
import type { Page } from "@playwright/test";
import { test as base, button, expect, send, sidebar, transcript } from "./fixtures";
import { look, picture } from "./look";
import { Organisation } from "./organisation";
import { pdfOf } from "./pdf";
import { call, type Tidebreak, together } from "./tidebreak";
import { Tracker } from "./tracker";

// Whole jobs, as a new user does them: through the browser alone.

const test = base.extend<{ tracker: Tracker; org: Organisation }>({
  // biome-ignore lint/correctness/noEmptyPattern: As below.
  org: async ({}, use) => {
    const org = new Organisation();
    try {
      await org.start();
      await use(org);
    } finally {
      await org.close();
    }
  },
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from the pattern.
  tracker: async ({}, use) => {
    const tracker = new Tracker();
    await tracker.start();
    await use(tracker);
    tracker.close();
  },
});

const cite = (ref: string, at: string, quote: string) => `<cite ref="${ref}" at="${at}">${quote}</cite>`;

async function connectNotes(page: Page, holding: string) {
  await button(page, "Connect a folder").click();
  await button(page, "notes").click();
  await expect(page.getByText(holding)).toBeVisible();
  await button(page, "Connect notes").click();
}

async function connectedApps(page: Page) {
  await sidebar(page).getByRole("link", { name: "Settings" }).click();
  await page.getByRole("link", { name: "Connected apps" }).click();
}

/** Every card that the chats have raised, whether or not it has been answered. */
async function cardsOf(app: Tidebreak) {
  const cards: string[] = [];
  for (const { id } of (await app.api("GET", "/chats")).chats) {
    const { items } = await app.api("GET", `/chats/${id}/transcript`);
    cards.push(...items.flatMap(({ card }) => card?.summary ?? []));
  }
  return cards;
}

test("forty invoices are renamed, sorted and listed in a workbook, on two cards", async ({ page, app }) => {
  test.slow(); // The PDF reader is compiled for each new data folder.
  const invoices = Array.from({ length: 40 }, (_, i) => {
    const [supplier, date] = [["Harbour Rope", "Kelp & Co", "Nordlys"][i % 3], `2026-${10 + (i % 3)}-${10 + (i >> 1)}`];
    const untidy = [`scan00${i}.pdf`, `Invoice (${i}) FINAL.PDF`, `IMG_${4000 + i} copy.pdf`, `Rechnung März ${i}.pdf`];
    return { supplier, date, from: untidy[i % 4], to: `${supplier}/${date} no ${1000 + i}.pdf`, total: 100 + i };
  });
  const pdf = ({ supplier, date, total }) => pdfOf(`Invoice from ${supplier}`, `Date: ${date}`, `Total: ${total} EUR`);
  for (const invoice of invoices) app.write(invoice.from, pdf(invoice));
  const rows = [
    ["Supplier", "Date", "Total"],
    ...invoices.map(({ supplier, date, from, total }) => [
      supplier + cite(app.note(from), "page 1", `Total: ${total} EUR`),
      { date },
      total,
    ]),
    ["All", null, { formula: "SUM(C2:C41)" }],
  ];
  await connectNotes(page, "40 files here.");
  await send(
    page,
    app.script(
      "Rename these invoices by date, sort them by supplier, and give me a spreadsheet",
      call("list_dir", { path: app.notes }),
      together(...invoices.map(({ from }) => call("read_source", { source: app.note(from) }))),
      call("move_files", { moves: invoices.map(({ from, to }) => ({ from: app.note(from), to: app.note(to) })) }),
      call("write_workbook", { path: app.note("invoices.xlsx"), sheets: [{ name: "Invoices", rows }] }),
      "say They are sorted by supplier, and listed in invoices.xlsx.",
    ),
  );
  const card = page.locator("[data-card]");
  await expect(card.locator("tbody tr")).toHaveCount(40, { timeout: 180_000 });
  await button(card, "Approve once").click();
  await expect(card).toContainText("Kelp & Co[2] │ 2026-11-10 │ 101");
  await picture(page, "job-workbook-card");
  await button(card, "Approve once").click();
  await expect(transcript(page)).toContainText("They are sorted", { timeout: 60_000 });
  await transcript(page).getByRole("link", { name: "invoices.xlsx" }).click();
  const sheet = page.getByRole("complementary").getByRole("table");
  await expect(sheet).toContainText(/Harbour Rope\s*2026-10-10\s*100.*page 1: “Total: 100 EUR”.*All\s*4780/s);
  await expect(sheet).not.toContainText("Unverified");
  await picture(page, "job-workbook");

  expect(readdirSync(app.notes).sort()).toEqual(["Harbour Rope", "Kelp & Co", "Nordlys", "invoices.xlsx"]);
  expect(invoices.map(({ to }) => app.read(to))).toEqual(invoices.map(pdf));
  expect(await cardsOf(app)).toEqual(["Move 40 files", "Write notes/invoices.xlsx"]);
});

test("thirty issues are triaged through an MCP server, from one table", async ({ page, app, tracker }) => {
  await connectedApps(page);
  await button(page, "Add server").click();
  await page.getByLabel("Namespace").fill("tracker");
  await page.getByLabel("Remote endpoint").check();
  await page.getByLabel("Server URL").fill(`${tracker.url}/mcp`);
  await button(page, "Save and verify").click();
  await button(page, "Done").click();
  await sidebar(page).getByRole("link", { name: "New chat" }).click();
  const labels = tracker.issues.map(({ number }) => ["bug", "question", "wontfix"][number % 3]);
  const triage = tracker.issues.map(({ number, title }, i) =>
    call("mcp__tracker__triage_issue", {
      project: "tides",
      number,
      label: labels[i],
      comment: number === 3 ? undefined : `Seen: ${title}.${number === 4 ? "\u202e" : ""}`,
    }),
  );
  await send(
    page,
    app.script("Triage the issues", call("mcp__tracker__list_issues"), together(...triage), "say Done."),
  );
  await button(page, "Approve once").click();

  const card = page.getByRole("region", { name: "30 calls need your approval" });
  await expect(card).toContainText(/In every call\s*project\s*tides/);
  await expect(card.locator("tbody tr")).toContainText([/^3bugnot given$/, /^4questionSeen: .*U\+202E$/]);
  await expect(button(card, /^Always/)).toHaveCount(0);
  for (const number of [2, 5]) await card.getByLabel(`number ${number},`).uncheck();
  await look(page, "job-triage");
  expect(tracker.issues.filter(({ label }) => label)).toEqual([]);
  await button(card, "Approve selected (28)").click();
  await button(page, "Deny all…").click();
  await page.keyboard.press("Enter");
  await expect(transcript(page)).toContainText("Done.");
  await button(transcript(page), /^31 tool calls · 2 denied/).click();
  await expect(button(transcript(page), /tides · 5 · wontfix.*denied/)).toBeVisible();
  await picture(page, "job-triaged");

  expect(tracker.issues.map(({ label }) => label)).toEqual(labels.with(1, "").with(4, ""));
  expect(await cardsOf(app)).toHaveLength(31);
});

const reviewConsole = {
  manifest: { name: "Review console", capabilities: [{ api: "tracker", operations: ["listIssues", "reviewIssue"] }] },
  files: [
    {
      path: "index.html",
      content: `<!doctype html><html lang="en"><title>Review</title><main class="stack"><h1></h1><p></p><button>Reviewed</button></main><script>
async function show(operation, path) {
  const { body: issues } = await tidebreak.call("tracker", operation, { path });
  document.querySelector("h1").textContent = \`\${issues.length} to review\`;
  document.querySelector("p").textContent = issues[0].title;
  document.querySelector("button").onclick = () => show("reviewIssue", { number: issues[0].number });
}
show("listIssues");
</script>`,
    },
  ],
};

async function addTracker(page: Page, tracker: Tracker, token: string) {
  await page.getByLabel("Document URL").fill(`${tracker.url}/openapi.yaml`);
  await button(page, "Read document").click();
  await page.getByLabel("Token", { exact: true }).fill(token);
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
}

async function reviewOne(page: Page, left: number) {
  await button(page, "Grant and open").click();
  const frame = page.frameLocator("iframe[title='Review console']");
  await expect(frame.getByRole("heading")).toHaveText(`${left} to review`);
  await button(frame, "Reviewed").click();
  await expect(frame.getByRole("heading")).toHaveText(`${left - 1} to review`);
}

test("a review console over a REST API goes by zip file to a team, which shares it", async ({
  page,
  app,
  browser,
  tracker,
  org,
}) => {
  test.slow();
  await connectedApps(page);
  await button(page, "Add API").click();
  await addTracker(page, tracker, "the-authors-token");
  await sidebar(page).getByRole("link", { name: "New chat" }).click();
  await send(page, app.script("Build a review console", call("publish_app", reviewConsole), "say It is built."));
  await button(page, "Approve once").click();
  await reviewOne(page, 30);
  await button(page, "Share").click();
  const [saved] = await Promise.all([page.waitForEvent("download"), button(page, "Save the zip file").click()]);
  await picture(page, "job-share");
  expect(await cardsOf(app)).toEqual(["Publish the app Review console"]);

  // Only an admin may connect an address on the server's own machine.
  await org.app.cli("user", "add", "colleague@example.com", "--admin", "--yes");
  const signIn = async (user: string) => {
    const theirs = await browser.newPage({ ignoreHTTPSErrors: true });
    await theirs.goto(await org.app.cli("user", "link", user));
    return theirs;
  };
  const [importer, colleague] = await Promise.all([signIn("local"), signIn("colleague@example.com")]);
  await button(colleague, "It is mine").click();
  await sidebar(importer).getByRole("link", { name: "Apps" }).click();
  const [chooser] = await Promise.all([
    importer.waitForEvent("filechooser"),
    button(importer, "Import a zip file").click(),
  ]);
  await chooser.setFiles(await saved.path());
  await button(importer, "Share").click();
  await importer.getByLabel("Email address").fill("colleague@example.com");
  await button(importer, "Share it").click();

  await sidebar(colleague).getByRole("link", { name: "Review console" }).click();
  await expect(button(colleague, "Grant and open")).toBeDisabled();
  await picture(colleague, "job-shared");
  await button(colleague, "Connect…").click();
  await addTracker(colleague, tracker, "the-colleagues-token");
  await reviewOne(colleague, 29);
  expect(tracker.issues.slice(0, 2).map(({ reviewer }) => reviewer)).toEqual([
    "Bearer the-authors-token",
    "Bearer the-colleagues-token",
  ]);
  await Promise.all([importer.close(), colleague.close()]);
});

test("a cited Word report comes every Monday, with no card", async ({ page, app }) => {
  app.write("sales.md", "Sales rose by 12% in the north.\n");
  const rise = `Sales rose by **12%**.${cite(app.note("sales.md"), "line 1", "rose by 12%")}`;
  const prompt = app.script(
    "Write this week's report from my notes, in Word",
    call("read_source", { source: app.note("sales.md") }),
    call("write_document", { path: "output/report.docx", markdown: `# This week\n\n${rise}` }),
    `say ${rise}`,
  );
  await sidebar(page).getByRole("link", { name: "Schedules" }).click();
  await button(page, "New schedule").click();
  await page.getByLabel("Prompt").fill(prompt);
  await connectNotes(page, "1 file here.");
  await page.getByLabel("Repeat").selectOption("weekly");
  await expect(page.getByRole("dialog")).toContainText("Every Monday at 09:00");
  await expect(button(page, "Create")).toBeInViewport();
  await expect(page.getByLabel("Mode", { exact: true })).toBeInViewport();
  await picture(page, "job-schedule");
  await button(page, "Create").click();
  await expect(page.getByText("It has not run yet.")).toBeVisible();

  // Monday comes while Tidebreak is closed.
  await app.kill();
  await app.sql(`UPDATE schedules SET due = ${Date.now() - 3_600_000}`);
  await app.start();
  const report = page.getByRole("link", { name: "report.docx" });
  await expect(page.getByRole("list", { name: "Runs" }).getByRole("listitem")).toContainText(/Finished.*report.docx/);
  await picture(page, "job-runs");
  await sidebar(page).getByRole("link", { name: "Inbox 1" }).click();
  await expect(page.getByRole("list", { name: "Scheduled runs" })).toContainText(/Sales rose by 12%\.\s*report.docx/);
  await picture(page, "job-notice");
  await report.click();
  const panel = page.getByRole("complementary");
  await expect(panel).toContainText(/This week.*sales.md, line 1: “rose by 12%”\s*$/s);
  await expect(panel.locator("strong")).toHaveText("12%");
  await expect(page.getByRole("list", { name: "Connected folders" })).toHaveText(/^notes\s*from the project$/);
  expect(await cardsOf(app)).toEqual([]);
});
