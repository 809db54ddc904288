import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:http";
import { button, composer, drop, expect, send, sidebar, test, transcript } from "./fixtures";
import { look } from "./look";
import { call } from "./tidebreak";

const attach = (page, files) =>
  page.getByRole("form", { name: "Composer" }).locator("input[type=file]").setInputFiles(files);
const attachments = (page) => page.getByRole("list", { name: "Attachments" });
const cite = (ref: string, at: string, quote: string) => `<cite ref="${ref}" at="${at}">${quote}</cite>`;

test("a PDF and a workbook are attached and cited, and each citation opens at its place after a restart", async ({
  page,
  app,
  browser,
}) => {
  test.slow(); // The PDF reader is compiled for each new data folder.
  const printer = await browser.newPage();
  const filler = "<p>The board met, and reviewed the quarter's work in the usual way.</p>".repeat(22);
  const finding = "<p>In the north, <b>revenue rose by 12%</b> after the new depot opened.</p>";
  await printer.setContent(
    Array.from(
      { length: 30 },
      (_, i) => `<h1 style="break-before: page">Part ${i + 1}</h1>${filler}${i === 16 ? finding : ""}`,
    ).join(""),
  );
  await printer.pdf({ path: app.note("report.pdf") });
  await printer.close();
  const rows = Array.from({ length: 900 }, (_, i) => [
    `Depot ${i + 2}`,
    { value: 1000.5 + i, format: "#,##0.00" },
    { date: "2027-01-31" },
  ]);
  const sheets = [
    { name: "About", rows: [["Made up"]] },
    { name: "Sales", rows: [["Depot", "Total", "Day"], ...rows] },
  ];
  const writing = call("write_workbook", { path: app.note("sales.xlsx"), sheets });
  await app.chat(app.script("Make up some sales", writing, "say Done."), { mode: "allow" });
  await expect.poll(() => app.read("sales.xlsx")).toBeDefined();

  await attach(page, [app.note("report.pdf"), app.note("sales.xlsx")]);
  await expect(attachments(page)).toContainText(/report.pdf\s*30 pages.*sales.xlsx\s*902 rows/, { timeout: 60_000 });
  await page.reload();
  await expect(attachments(page).getByRole("listitem")).toHaveCount(2);
  await look(page, "sources-composer");
  const answer = `say Revenue **rose** in the north${cite("report.pdf", "page 17", "revenue rose by 12% after the new depot")}, and one depot sold 1,698.50${cite("sales.xlsx", "Sales!B700", "1,698.50")}. The south grew too${cite("report.pdf", "page 3", "the south grew")}.`;
  await send(page, app.script("How did we do?", call("search_sources", { query: "north revenue" }), answer));
  await expect(transcript(page).getByRole("link", { name: /^Unverified/ })).toBeVisible();
  await expect(attachments(page)).toBeHidden();

  rmSync(app.note("report.pdf"));
  await app.kill();
  await app.start();
  await page.reload();
  const panel = page.getByRole("complementary");
  await transcript(page).getByRole("link", { name: "report.pdf page 17" }).click();
  await expect(panel.locator("[data-page='17'] mark").first()).toBeInViewport();
  expect((await panel.locator("mark").allTextContents()).join(" ")).toMatch(
    /^revenue rose by 12.*after the new depot$/,
  );
  await look(page, "sources-pdf");
  await transcript(page).getByRole("link", { name: "sales.xlsx Sales!B700" }).click();
  await expect(panel.locator("td mark")).toHaveText("1,698.50");
  await expect(panel.locator("td mark")).toBeInViewport();
  await page.emulateMedia({ colorScheme: "dark" });
  await look(page, "sources-cells-dark");
  await button(panel, "About").click();
  await expect(panel).toContainText("Made up");
  await transcript(page)
    .getByRole("link", { name: /^Unverified/ })
    .click();
  await expect(panel).toContainText("The source doesn't say this.");
  await expect(panel.locator("[data-page='3']")).toBeInViewport();
  await look(page, "sources-unverified-dark");
});

test("a file that can't be read says why and keeps the rest, and older text offers its encodings", async ({
  page,
  app,
}) => {
  test.slow(); // As above.
  await composer(page).fill("My words");
  await attach(page, [
    { name: "broken.pdf", mimeType: "application/pdf", buffer: Buffer.from("%PDF-1.7 and nothing more") },
    { name: "menu.txt", mimeType: "text/plain", buffer: Buffer.from("Menu\nCafé crème: 3\n", "latin1") },
  ]);
  await page.getByRole("radio", { name: /Café crème.*1252/ }).check({ timeout: 60_000 });
  await look(page, "sources-encoding");
  await button(page, "Attach").click();
  await expect(page.getByRole("alert")).toContainText(/broken.pdf was not attached.*damaged/s);
  await expect(composer(page)).toHaveValue("My words");

  const screenshot = [...(await page.screenshot())];
  await composer(page).evaluate((area, bytes) => {
    const carrying = (file: File) => {
      const data = new DataTransfer();
      data.items.add(file);
      return data;
    };
    const event = { bubbles: true, cancelable: true };
    area.dispatchEvent(
      new ClipboardEvent("paste", {
        ...event,
        clipboardData: carrying(new File([new Uint8Array(bytes)], "image.png")),
      }),
    );
    document.body.dispatchEvent(
      new DragEvent("drop", { ...event, dataTransfer: carrying(new File(["a,b\n1,2\n"], "dropped.csv")) }),
    );
  }, screenshot);
  await expect(attachments(page)).toContainText(/menu.txt.*image.png\s*image.*dropped.csv\s*2 rows/s);
  await page.setViewportSize({ width: 390, height: 780 });
  await look(page, "sources-narrow");

  await send(page, app.script("What is on it?", `say Coffee${cite("menu.txt", "line 2", "café crème")}.`));
  await transcript(page).getByRole("link", { name: "menu.txt line 2" }).click();
  await expect(page.getByRole("complementary").locator("mark")).toHaveText("Café crème");
  await look(page, "sources-lines-narrow");
  await button(page, "Close the panel").click();
  await transcript(page)
    .getByRole("link", { name: /image.png/ })
    .click();
  await expect
    .poll(() => page.getByRole("img", { name: "image.png" }).evaluate((image) => image.naturalWidth))
    .toBe(1280);
});

test("a mark that the model types is no pill, and stays as typed in code", async ({ page, app, open }) => {
  app.write("facts.md", "Rent is 900 a month.\n");
  const rent = cite(app.note("facts.md"), "line 1", "Rent is 900");
  await open(await app.chat(app.script("Rent?", `say Low${rent}, fixed[^1], fair&#91;^1] and \`[^a-z][^1]\`.`)));
  await expect(transcript(page).getByText("fixed[?1], fair[^1] and [^a-z][^1].")).toBeVisible();
  await expect(transcript(page).getByRole("link", { name: /facts.md/ })).toHaveCount(1);
});

test("the quotation itself is marked, and its pill leads back to it", async ({ page, app, open }) => {
  const lines = [
    "In 2012 we had 12 depots, up 1.5% and then 15%.",
    "See the [tables](https://a.test/t) for high water.",
  ];
  app.write("facts.md", `${"Filler\n".repeat(100)}${lines.join("\n")}\n`);
  const path = app.note("facts.md");
  const citations = [
    cite(path, "line 101", "12"),
    cite(path, "line 101", "15%"),
    cite(path, "line 102", "the tables for high"),
    cite(path, "line 101", "201"),
  ];
  await open(await app.chat(app.script("Read it", call("read_file", { path }), `say So${citations.join(", so")}.`)));
  const pills = transcript(page).getByRole("link", { name: /facts.md line/ });
  const panel = page.getByRole("complementary");
  const upToMark = () =>
    panel.locator("mark").evaluate((mark) => `${mark.previousSibling.textContent}«${mark.textContent}»`);
  for (const [i, words] of [
    "we had «12»",
    "and then «15»",
    "See «the [tables](https://a.test/t) for high»",
  ].entries()) {
    await pills.nth(i).click();
    await expect.poll(upToMark).toContain(words);
  }
  await panel.getByLabel("Content").evaluate((content) => content.scrollTo(0, 0));
  await expect(panel.locator("mark")).not.toBeInViewport();
  await pills.nth(2).click();
  await expect(panel.locator("mark")).toBeInViewport();
  await pills.nth(3).click();
  await expect(panel).toContainText(/Unverified.*In 2012/s);
  await expect(panel.locator("mark")).toHaveCount(0);
});

test("a fetched PDF is cited by page, and a quotation is marked across two", async ({ page, app, open, browser }) => {
  test.slow(); // As above.
  const printer = await browser.newPage();
  await printer.setContent(
    `<p>We hear that the depot was</p><p style="break-before: page">closed in May, for good.</p>`,
  );
  const pdf = await printer.pdf({ width: "6in", height: "2in" });
  await printer.close();
  const proxy = createServer((_, response) => response.setHeader("Content-Type", "application/pdf").end(pdf)).unref();
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  app.env.HTTP_PROXY = `http://127.0.0.1:${proxy.address().port}`;
  await app.kill();
  await app.start();
  const url = "http://depots.test/news.pdf";
  const answer = `say It shut${cite(url, "pages 1-2", "the depot was closed in May")}.`;
  await open(await app.chat(app.script("Any news?", call("web_fetch", { url }), answer), { mode: "allow" }));
  await transcript(page).getByRole("link", { name: "depots.test pages 1-2" }).click({ timeout: 60_000 });
  proxy.close();
  await expect(page.getByRole("complementary").locator("mark")).toHaveText(["the depot was", "closed in May"]);
});

test("a file that is still being read outlasts a visit to another page", async ({ page }) => {
  const { promise: returned, resolve } = Promise.withResolvers<void>();
  await page.route("**/uploads?*", (route) => returned.then(() => route.continue()));
  await composer(page).fill("My words");
  await attach(page, { name: "empty.txt", mimeType: "text/plain", buffer: Buffer.from("") });
  await sidebar(page).getByRole("link", { name: "Inbox" }).click();
  await expect(composer(page)).toBeHidden();
  await page.goBack();
  await expect(attachments(page)).toContainText("empty.txt");
  await expect(button(page, "Send")).toBeDisabled();
  resolve();
  await expect(page.getByRole("alert")).toContainText("empty.txt was not attached");
});

test("a dropped folder says what it is, and many files leave room to send", async ({ page, app, open }) => {
  const names = Array.from({ length: 51 }, (_, i) => `minutes of meeting ${i}.txt`);
  for (const name of names) app.write(name, name);
  await open(await app.chat());
  await composer(page).fill(app.script("Read these", "say Done."));
  await drop(page, ...names.map(app.note), app.notes);
  await expect(page.getByRole("alert")).toContainText(/notes was not attached.*It is a folder/s);
  await expect(page.getByRole("alert")).toBeInViewport();
  await expect(button(page, "Send")).toBeInViewport();
  await look(page, "sources-many");
  await button(page, "Send").click();
  await expect(page.getByText("at most 50 attachments, and this has 51")).toBeVisible();
  await button(page, `Remove ${names[0]}`).click();
  await button(page, "Send").click();
  await expect(transcript(page).getByRole("link", { name: /minutes of meeting/ })).toHaveCount(50);
  await expect(attachments(page)).toBeHidden();
});

test("an upload takes any name that a file can have, and no form", async ({ app }) => {
  const longest = `${"報".repeat(251)}.txt`;
  expect((await app.upload(longest, "Words")).source.name).toBe(longest);
  expect((await app.upload("C:\\notes\\two\nlines.txt", "Words")).source.name).toBe("two lines.txt");
  for (const name of [`報${longest}`, "", "/", ".."])
    expect((await app.upload(name, "Words")).error).toContain("needs a name");
  const form = new FormData();
  form.append("file", new Blob(["a,b\n1,2\n"]), "table.csv");
  expect((await app.upload("table.csv", form)).detail).toContain("not a form");
});
