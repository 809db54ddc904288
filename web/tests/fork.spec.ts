import { readFileSync } from "node:fs";
import { button, expect, send, sidebar, test, transcript } from "./fixtures";
import { look } from "./look";
import { call } from "./tidebreak";

test("a message is edited, tried again and forked, and the original stays", async ({ page, app, open }) => {
  const draft = (content: string) => call("write_file", { path: "draft.txt", content });
  const original = await app.chat(app.script("Write a draft", draft("first"), "say Drafted."), { mode: "allow" });
  await open(original);
  await expect(transcript(page)).toContainText("Drafted.");
  const filing = call("write_file", { path: app.note("filed.md"), content: "second" });
  await send(page, app.script("Revise it and file it", draft("second"), filing, "say Filed."));
  await expect(button(page, "Fork from here")).toHaveCount(2);
  await transcript(page).getByText("Revise it and file it").hover();
  await look(page, "fork-buttons");

  await button(page, "Edit this message").last().click();
  const reread = app.script("Read me the draft", call("read_file", { path: "draft.txt" }), "echo");
  await page.getByLabel("Edited message").fill(reread);
  await look(page, "fork-editing");
  await page.keyboard.press("Enter");
  await expect(transcript(page)).toContainText(
    /Drafted.*Forked from.*still stands.*filed\.md.*Read me the draft.*first/,
  );
  await expect(transcript(page)).not.toContainText("Filed.");
  await expect(transcript(page)).toContainText("this fork is in Auto mode");
  await look(page, "fork-edited");

  await transcript(page).getByRole("link", { name: "Write a draft" }).click();
  await expect(page).toHaveURL(app.url + original);
  await expect(button(page, "Undo 1 change")).toBeVisible();
  await button(page, "Fork from here").last().click();
  await expect(transcript(page)).toContainText(/Filed\..*Forked from/);
  await expect(page.getByText(/still stands|Undo 1 change/)).toHaveCount(0);

  await button(page, "Try again in a fork").first().click();
  await expect(transcript(page)).toContainText(/^Forked from.*Write a draft.*Drafted\./);
  await expect(sidebar(page).getByRole("link", { name: /\(fork\)/ })).toHaveCount(3);
});

test("a chat is exported and imported, and all is backed up", async ({ page, app, open }) => {
  app.write("a.md", "Rhubarb");
  await open(await app.chat(app.script("Résumé, please", call("read_file", { path: app.note("a.md") }), "echo")));
  await expect(button(page, "Fork from here")).toBeVisible();
  const download = async (name: string) =>
    (await Promise.all([page.waitForEvent("download"), button(page, name).click()]))[0];
  await button(page.locator("#main"), /^Options for/).click();
  await page.getByRole("menuitem", { name: "Export" }).click();
  await page.getByLabel("Format").selectOption("json");
  await look(page, "export");
  const exported = await download("Download");
  expect(exported.suggestedFilename()).toBe("Résumé-please.json");

  await open("/settings/data");
  await page.locator("input[type=file]").setInputFiles(app.note("a.md"));
  await expect(page.getByRole("alert")).toContainText("a.md is not JSON");
  await look(page, "settings-data");
  const backup = await download("Download a backup");
  await expect(app.cli("restore", await backup.path())).rejects.toThrow("Put the backup of");
  const resaved = Buffer.from(
    `\ufeff${readFileSync(await exported.path(), "utf8").replaceAll("\n", "\r\n")}`,
    "utf16le",
  );
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "chat.json", mimeType: "application/json", buffer: resaved });
  await expect(transcript(page)).toContainText(/Résumé, please.*Read.*Rhubarb.*imported from a file/);
  await expect(button(page, "Edit this message")).toHaveCount(0);
  await look(page, "imported");
  await send(page, app.script("Go on", "say Gladly."));
  await expect(transcript(page)).toContainText("Gladly.");
});
