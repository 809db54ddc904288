import { button, composer, expect, send, sidebar, test, transcript } from "./fixtures";
import { call, everything } from "./tidebreak";

const reconnecting = (page) => page.getByText("Reconnecting to Tidebreak");

/** Matches a whole transcript, in which each turn ends with what it used. */
const turns = (...texts: string[]) =>
  new RegExp(`^${texts.map((text) => `${text.replaceAll(".", "\\.")}[\\d,]+ tokens · cost unknown`).join("")}$`);

test("a card and typed text outlast a killed server", async ({ page, app, open }) => {
  await open(
    await app.chat(app.script("Go", call("write_file", { path: app.note("a"), content: "a" }), "say Written.")),
  );
  await expect(button(page, "Approve once")).toBeVisible();
  await app.kill();
  await expect(reconnecting(page)).toBeVisible();
  await button(page, "Approve once").click();
  await composer(page).fill(app.script("And then this", "say And that."));
  await composer(page).press("Enter");
  await expect(page.getByRole("alert")).toContainText("Nothing you typed is lost");

  await app.start();
  await expect(reconnecting(page)).toBeHidden();
  expect(app.read("a")).toBeUndefined();
  await expect(composer(page)).toHaveValue("And then this");
  await composer(page).press("Enter");
  await button(page, "Approve once").click();
  await expect(transcript(page)).toHaveText(
    turns("GoWrite notes/aUndoWritten.aUndo 1 change", "And then thisAnd that."),
  );
});

test("a stream that a kill cuts is replaced, not doubled", async ({ page, app }) => {
  await send(page, app.script("Go", "say The first half + hang"));
  await expect(transcript(page)).toContainText("The first half");
  await app.kill();
  app.script("Go", "pace 20ms + say The first half and the second.");
  await app.start();
  const recorded = turns("GoResumed after an interruptionThe first half and the second.");
  await expect(transcript(page)).toHaveText(recorded);
  await page.reload();
  await expect(transcript(page)).toHaveText(recorded);
});

test("a connection that dies in silence, as in a sleep, is noticed", async ({ page, app, open }) => {
  let asleep = false;
  let connections = 0;
  await page.routeWebSocket(/live/, (socket) => {
    const first = ++connections === 1;
    socket.connectToServer().onMessage((message) => (first && asleep) || socket.send(message));
  });
  const chat = await app.chat(app.script("Go", "say Still going + hang"));
  await open(chat);
  await expect(transcript(page)).toHaveText("GoStill going");
  asleep = true;
  await app.api("POST", `${chat}/messages`, { text: "Sent meanwhile" });
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await expect(page.getByRole("region", { name: "Queue" })).toContainText("Sent meanwhile");
  await expect.poll(() => connections).toBe(2);
  await expect(transcript(page)).toHaveText("GoStill going");
});

test("a message whose receipt was lost is not sent twice", async ({ page, app }) => {
  await page.route("**/messages", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await composer(page).fill(app.script("Once", "say Heard."));
  await expect(button(page, "Model: scripted")).toBeVisible();
  await composer(page).press("Enter");
  await expect(page.getByRole("alert")).toBeVisible();
  await page.reload();
  await expect(button(page, "Model: scripted")).toBeVisible();
  await button(page, "Send").click();
  await expect(transcript(page)).toHaveText(turns("OnceHeard."));
  expect((await app.api("GET", "/chats")).chats).toHaveLength(1);
});

test("ten tabs stay in step", async ({ page, app, context }) => {
  const chat = await app.chat(
    app.script("Go", call("write_file", { path: "a", content: "a" }), "pace 20ms + say One two three four."),
  );
  const tabs = [page, ...(await Promise.all(Array.from({ length: 9 }, () => context.newPage())))];
  for (const tab of tabs) await tab.goto(app.url + chat);
  for (const tab of tabs) await expect(button(tab, "Approve once")).toBeVisible();
  await composer(tabs[3]).fill("A draft");
  await button(tabs[9], "Approve once").click();
  for (const tab of tabs) {
    await expect(transcript(tab)).toHaveText(turns("GoWrite a in the workspaceOne two three four.a"));
    await expect(button(tab, "Approve once")).toBeHidden();
    await expect(composer(tab)).toHaveValue("A draft");
  }
});

test("a call that a kill cuts off shows as outcome unknown", async ({ page, app, open }) => {
  await app.api("POST", "/mcp-servers", { name: "everything", config: everything });
  const slow = call("mcp__everything__trigger-long-running-operation", { duration: 600, steps: 600 });
  await open(await app.chat(app.script("Go", slow, "say I will check."), { mode: "allow" }));
  await expect(button(page, /^Call trigger-long-running-operation/)).toBeVisible();
  await app.kill();
  await app.start();
  await expect(transcript(page)).toContainText(/Outcome unknown: Call trigger.*was not repeated.*I will check\./);
});

test("a screen that is first opened while the server is away appears once it is back", async ({ page, app }) => {
  await composer(page).fill("Not sent yet");
  await app.kill();
  await sidebar(page).getByRole("link", { name: "Usage" }).click();
  await expect(reconnecting(page)).toBeVisible();
  await app.start();
  await expect(page.getByLabel("Period")).toBeVisible();
  await page.goBack();
  await expect(composer(page)).toHaveValue("Not sent yet");
});
