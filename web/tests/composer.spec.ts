import { button, composer, expect, send, test, transcript } from "./fixtures";
import { call } from "./tidebreak";

test("a new chat takes its model, mode and folder, and the draft survives a reload", async ({ page, app }) => {
  await button(page, "Connect a folder").click();
  await page.getByLabel("Path").fill("/no/such/place");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("doesn't exist");
  await button(page, "Home folder").click();
  await button(page, "notes").click();
  await page.getByLabel("Read only").check();
  await button(page, "Connect notes").click();
  await button(page, "Mode: Ask").click();
  await page.getByRole("menuitemradio", { name: /^Plan/ }).click();
  await button(page, "Model: scripted").click();
  await expect(page.getByRole("option", { name: "scripted" })).toBeVisible();
  await page.keyboard.type("unlisted");
  await page.getByRole("option", { name: "Use “unlisted”" }).click();

  await composer(page).fill("First line");
  await composer(page).press("Shift+Enter");
  await composer(page).dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await page.reload();
  await expect(composer(page)).toHaveValue("First line\n");
  await button(page, "Send").click();
  await expect(page).toHaveURL(/chats/);
  expect(await app.api("GET", new URL(page.url()).pathname)).toMatchObject({
    model: "openai-compatible/unlisted",
    mode: "plan",
    folders: [{ path: app.notes, writable: false }],
  });
  await button(page, "Disconnect notes").click();
  await expect(page.getByRole("list", { name: "Connected folders" })).toBeHidden();
});

test("Stop keeps the text so far, and the chat goes on", async ({ page, app }) => {
  await send(page, app.script("Tell a story", "say Once upon + hang"));
  await expect(transcript(page)).toContainText("Once upon");
  await button(page, "Stop").click();
  await expect(transcript(page)).toContainText("Once uponStopped");
  await send(page, app.script("Shorter", "say The end."));
  await expect(transcript(page)).toContainText("The end.");
});

test("steering shows where it took effect, by choice or by the setting", async ({ page, app, open }) => {
  const chat = await app.chat(app.script("Go", call("write_file", { path: "a", content: "" })));
  await open(chat);
  await expect(button(page, "Approve once")).toBeVisible();
  await composer(page).fill("In French");
  await button(page, "This message will queue").click();
  await page.getByRole("menuitemradio", { name: /^Steer/ }).click();
  await button(page, "Send").click();
  await expect(page.getByText("Will steer the turn")).toHaveCount(1);

  await open("/settings/agents");
  await page.getByRole("radio", { name: /^Steer/ }).click();
  await expect.poll(() => app.cli("settings", "list")).toContain("steer");
  await open(chat);
  await composer(page).fill("x");
  await expect(button(page, "This message will steer")).toBeVisible();
  await send(page, app.script("Briefly", "say Voilà."));
  await send(page, app.script("Later", "say Plus tard."), "Alt+Enter");
  await button(page, "Approve once").click();
  await expect(transcript(page)).toContainText(
    /workspaceIn FrenchSteered the turn from hereBrieflySteered the turn from hereVoilà\..*LaterPlus tard\./,
  );
});

test("the queue can be paused, dragged, edited and sent now", async ({ page, app }) => {
  await send(page, app.script("Go", "hang"));
  await expect(button(page, "Stop")).toBeVisible();
  for (const text of ["One", "Two", "Three", "Four"]) await send(page, app.script(text, `say Did ${text}.`));
  const queue = page.getByRole("region", { name: "Queue" });
  const rows = queue.getByRole("listitem");
  const expectOrder = (...texts) => expect(rows).toHaveText(texts.map((text) => `${text}Send now`));
  await button(queue, "Pause").click();
  await expect(queue).toContainText("4 queued · paused");

  const top = await rows.first().boundingBox();
  await button(rows.nth(2), "Reorder").hover();
  await page.mouse.down();
  await page.mouse.move(top.x + 15, top.y + 10, { steps: 12 });
  await expect(page.getByText("Now at position 1 of 4.")).toHaveCount(1);
  await page.mouse.up();
  await expectOrder("Three", "One", "Two", "Four");
  await page.reload();

  await button(rows.nth(1), "Reorder").press("Space");
  await expect(async () => {
    await page.keyboard.press("ArrowUp");
    await expect(page.getByText("Now at position 1 of 4.")).toHaveCount(1, { timeout: 500 });
  }).toPass();
  await page.keyboard.press("Space");
  await expectOrder("One", "Three", "Two", "Four");
  await page.reload();

  await button(rows.nth(3), "Remove").click();
  await button(rows.nth(1), "Edit").click();
  await page.getByLabel("Queued message").fill(app.script("Edited", "say Did Edited."));
  await page.keyboard.press("Enter");
  await expectOrder("One", "Edited", "Two");
  await button(page, "Stop").click();
  await expect(transcript(page)).toContainText("Stopped");
  await button(rows.nth(2), "Send now").click();
  await expect(transcript(page)).toContainText("Did Two.");
  await button(queue, "Resume").click();
  await expect(transcript(page)).toContainText(/Did Two\..*Did One\..*Did Edited\./);
});

test("the palette reaches everything by keyboard", async ({ page, app }) => {
  await app.chat(app.script("Holiday plans", "say Fine."));
  const run = async (words) => {
    await page.keyboard.press("Control+k");
    await page.getByRole("combobox").fill(words);
    await expect(page.getByRole("option", { selected: true })).toContainText(new RegExp(words, "i"));
    await page.keyboard.press("Enter");
    await expect(page.getByRole("dialog")).toBeHidden();
  };
  const project = await app.api("POST", "/projects", { name: "Garden" });
  await run("schedules");
  await expect(page).toHaveURL(`${app.url}/schedules`);
  await run("projects");
  await expect(page).toHaveURL(`${app.url}/projects`);
  await run("garden");
  await expect(page).toHaveURL(`${app.url}/projects/${project.id}`);
  await run("holiday");
  await expect(composer(page)).toBeFocused();
  await run("auto mode");
  await expect(button(page, "Mode: Auto")).toBeVisible();
  await expect(composer(page)).toBeFocused();
  await run("dark theme");
  await run("appearance");
  await expect(page).toHaveURL(/appearance/);
  await page.reload();
  await expect(page.getByRole("radio", { name: "Dark" })).toBeChecked();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(25, 27, 29)");
  await page.keyboard.press("Control+Shift+O");
  await expect(page).toHaveURL(`${app.url}/`);
});

test("typing goes on from a new chat into the chat that it becomes", async ({ page, app }) => {
  await composer(page).fill(app.script("Go", "hang"));
  await expect(button(page, "Model: scripted")).toBeVisible();
  await page.keyboard.type("\nand another thing to say", { delay: 15 });
  await expect(page).toHaveURL(/chats/);
  await expect(composer(page)).toHaveValue("and another thing to say");
});

test("the palette finds a chat that the sidebar hasn't loaded", async ({ page, app }) => {
  await app.chat(undefined, { title: "Zebra 100% old" });
  for (let n = 0; n < 101; n++) await app.chat(undefined, { title: "Zebra newer" });
  await page.keyboard.press("Control+k");
  await page.getByRole("combobox").fill("zebra old");
  await expect(page.getByRole("option")).toHaveText(["Zebra 100% old"]);
});

test("a message that is sent before the default model is known goes to that model", async ({ page, app }) => {
  await page.route("**/api/v1/default-model", () => {});
  await page.reload();
  await composer(page).fill(app.script("Quick", "say Heard."));
  await composer(page).press("Enter");
  await expect(transcript(page)).toContainText("Heard.");
});
