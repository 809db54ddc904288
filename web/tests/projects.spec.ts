import { button, drop, expect, send, sidebar, test, transcript } from "./fixtures";
import { look } from "./look";
import { call } from "./tidebreak";

test("a project gives its chats instructions, a source, a folder and a grant", async ({ page, app }) => {
  app.write("AGENTS.md", "Name files by date.");
  app.write(".agents/skills/minutes/SKILL.md", "---\ndescription: Write minutes.\nallowed-tools: Write\n---\nBody");
  app.write(".agents/skills/broken/SKILL.md", "No front matter");
  await sidebar(page).getByRole("link", { name: "Projects" }).click();
  await button(page, "New project").click();
  await page.getByLabel("Name").fill("Spring launch");
  await button(page, "Create").click();
  await page.getByRole("textbox", { name: "Instructions" }).fill("Write in British English, for the board.");
  await button(page, "Save").click();
  await expect(page.getByText("Saved. They count")).toBeVisible();
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "brief.md", mimeType: "text/markdown", buffer: Buffer.from("It ships on 6 May.") });
  await expect(page.getByRole("list", { name: "Sources" })).toContainText("brief.md");
  await button(page, "Add a folder").click();
  await page.getByLabel("Path").fill(app.notes);
  await button(page, "Connect notes").click();
  await expect(page.getByText("Read and write")).toBeVisible();

  await button(page, "New chat").click();
  await expect(page.getByRole("list", { name: "Connected folders" })).toHaveText(/^notes\s*from the project$/);
  await look(page, "project-new-chat");
  const write = (name) => call("write_file", { path: app.note(name), content: "May" });
  await send(
    page,
    app.script("Note the date", write("1"), write("2"), call("search_sources", { query: "ships" }), "echo"),
  );
  await page.getByLabel("“Always” lasts for").selectOption("project");
  await look(page, "project-card");
  await button(page, "Always allow in notes").click();
  await expect(transcript(page)).toContainText("6 May");
  await expect(sidebar(page).getByRole("list", { name: "Spring launch" })).toContainText("Note the date");

  await button(page, /^Instructions/).click();
  const inForce = page.getByRole("dialog");
  for (const words of ["British English", "Name files by date.", "can't grant a permission", "Not in force"])
    await expect(inForce).toContainText(words);
  await look(page, "instructions-in-force");
  await page.keyboard.press("Escape");

  await sidebar(page).getByRole("link", { name: "Spring launch" }).click();
  await expect(page.getByText(`Writes in ${app.notes}`)).toBeVisible();
  await look(page, "project");
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 390, height: 1100 });
  await page.reload();
  await expect(button(page, "Revoke")).toBeVisible();
  await look(page, "project-narrow");
  await button(page, "Revoke").click();
  await expect(page.getByText("There are no standing grants")).toBeVisible();
});

test("a chat is moved into a project, and stays when that is deleted", async ({ page, app, open }) => {
  await app.api("POST", "/projects", { name: "Garden" });
  await open(await app.chat(app.script("Plan the beds", "say Done.")));
  await button(page.locator("#main"), "Options for Plan the beds").click();
  await page.getByRole("menuitem", { name: "Move to a project" }).click();
  await page.getByRole("radio", { name: "Garden" }).check();
  await button(page, "Move").click();
  await page.getByRole("link", { name: "In the project Garden" }).click();
  await expect(page.getByRole("list", { name: "Chats" })).toContainText("Plan the beds");
  await button(page, "Options for this project").click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await button(page, "Delete").click();
  await expect(page.getByText("No projects yet")).toBeVisible();
  await expect(sidebar(page)).toContainText("Plan the beds");
  await expect(sidebar(page)).not.toContainText("Garden");
});

test("the user's own instructions outlast a reload before they are saved", async ({ page, app, open }) => {
  await open("/settings/instructions");
  await page.getByRole("textbox", { name: "Instructions" }).fill("Be brief.");
  await page.reload();
  await button(page, "Save").click();
  await expect(page.getByText("Saved. They count")).toBeVisible();
  expect((await app.api("GET", "/settings")).instructions).toBe("Be brief.");
  await look(page, "settings-instructions");
});

test("files are dropped on a project, which names the one that doesn't fit", async ({ page, app, open }) => {
  const sources = [];
  for (let n = 0; n < 199; n++) sources.push((await app.upload(`${n}.txt`, "Words")).source.id);
  const { id } = await app.api("POST", "/projects", { name: "Archive", sources });
  for (const name of ["last.txt", "extra.txt"]) app.write(name, name);
  await open(`/projects/${id}`);
  await expect(button(page, "Add files")).toBeVisible();
  await drop(page, app.note("last.txt"), app.note("extra.txt"));
  await expect(page.getByRole("list", { name: "Sources" })).toContainText("last.txt");
  await expect(page.getByRole("alert")).toContainText(/extra.txt was not attached.*at most 200/s);
});
