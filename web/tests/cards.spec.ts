import { button, expect, sidebar, test, transcript } from "./fixtures";
import { call, together } from "./tidebreak";

const write = (app, name, content = name) => call("write_file", { path: app.note(name), content });

test("an approval shows the diff with nothing hidden, and a denial's reason reaches the model", async ({
  page,
  app,
  open,
}) => {
  app.write("a.md", "old\n");
  await open(await app.chat(app.script("Go", write(app, "a.md", "pay\u202e001\u200b\n"), "echo")));
  const card = page.getByRole("region", { name: "Needs your approval" });
  await expect(card).toContainText("- old+ payU+202E001U+200B");
  await expect(card).toContainText(app.note("a.md"));
  await expect(card).toContainText("You can undo it afterwards");
  await button(page, "Deny…").click();
  await page.keyboard.type("Not that file");
  await page.reload();
  await expect(page.getByLabel("Reason")).toHaveValue("Not that file");
  await page.getByLabel("Reason").press("Enter");
  await expect(transcript(page)).toContainText("Their reason: Not that file");
  expect(app.read("a.md")).toBe("old\n");
});

test("a grant covers later writes until it is revoked in Settings", async ({ page, app, open }) => {
  const chat = await app.chat(app.script("Go", write(app, "1"), write(app, "2"), "say Done."));
  await open(chat);
  await button(page, "Always allow in notes").click();
  await expect(transcript(page)).toContainText("Done.");
  expect(app.read("2")).toBe("2");

  await open("/settings/permissions");
  await expect(page.getByText(`Writes in ${app.notes}`)).toBeVisible();
  await button(page, "Revoke").click();
  await expect(page.getByText("There are no standing grants")).toBeVisible();
  await app.api("POST", `${chat}/messages`, { text: app.script("Again", write(app, "3")) });
  await expect(page).toHaveTitle(/^\(1\) /);
  await button(page, "Disconnect").click();
  await expect(page.getByText("No folder is connected")).toBeVisible();
});

test("a step's calls are one checklist, worked by keyboard", async ({ page, app, open }) => {
  app.write("x.pdf", "x");
  const moves = call("move_files", { moves: [{ from: app.note("x.pdf"), to: `${app.note("2027")}/` }] });
  await open(await app.chat(app.script("Go", together(write(app, "1"), moves, write(app, "3")), "say Done.")));
  await expect(page.getByRole("row")).toHaveText(["BeforeAfter", "x.pdf2027/x.pdf"]);
  for (const key of ["Control+j", "ArrowDown", "ArrowDown", "ArrowDown", "Space"]) await page.keyboard.press(key);
  await expect(button(page, "Approve selected (2)")).toBeVisible();
  await expect(button(page, "Approve selected (2)")).toBeEnabled();
  await page.keyboard.press("Control+Enter");
  await expect(page.getByRole("region", { name: "Needs your approval" })).toContainText("notes/3");
  await page.keyboard.press("Control+Enter"); // A repeated key must not approve what was left out.
  await button(page, "Deny…").click();
  await page.keyboard.press("Enter");
  await expect(transcript(page)).toContainText("Done.");
  expect([app.read("1"), app.read("2027/x.pdf"), app.read("3")]).toEqual(["1", "x", undefined]);
});

test("a plan takes comments and a revision, and executes in the chosen mode", async ({ page, app, open }) => {
  const plans = ["Paint the shed", "Paint the fence"].map((plan) => call("propose_plan", { plan }));
  await open(await app.chat(app.script("Go", plans[0], together("echo", plans[1]), "say Painting."), { mode: "plan" }));
  await expect(button(page, "Request revision")).toBeDisabled();
  await page.getByText("Paint the shed").selectText();
  await page.getByRole("textbox", { name: "Comment" }).fill("Not the shed");
  await button(page, "Add comment").click();
  await expect(page.getByRole("textbox", { name: "Comment" })).toHaveValue("");
  await button(page, "Request revision").click();
  await expect(transcript(page)).toContainText('Their comment on "Paint the shed": Not the shed');
  await button(page, "Choose the mode to execute in").click();
  await page.getByRole("menuitemradio", { name: /^Auto/ }).click();
  await button(page, "Execute in Auto").click();
  await expect(transcript(page)).toContainText("Plan · executed in Auto");
  await expect(button(page, "Mode: Auto")).toBeVisible();
});

test("every kind of card is announced, and answered in the Inbox", async ({ page, app, context }) => {
  await context.grantPermissions(["notifications"]);
  await page.evaluate(() => {
    // A headless browser shows no notification, and always has the focus.
    window.notified = [];
    window.Notification = class {
      static requestPermission = async () => "granted";
      constructor(title, { body }) {
        window.notified.push(`${title}: ${body}`);
      }
    };
    document.hasFocus = () => false;
  });
  await sidebar(page).getByRole("link", { name: "Settings" }).click();
  await page.getByRole("link", { name: "Agents" }).click();
  await page.getByRole("checkbox", { name: /^Notify me/ }).check();
  await sidebar(page).getByRole("link", { name: "Inbox" }).click();

  const questions = [
    { question: "Where?", options: ["Oslo", "Rome"] },
    { question: "With?", options: ["Car", "Hotel"], multiple: true },
    { question: "When?" },
  ];
  const asked = await app.chat(app.script("Trip", call("ask_user_questions", { questions }), "echo"));
  await app.chat(app.script("Shed", call("propose_plan", { plan: "Paint" }), "say Done."));
  await app.chat(app.script("Note", write(app, "a"), "say Done."));
  await expect(page).toHaveTitle("(3) Inbox · Tidebreak");
  await expect(sidebar(page).getByRole("link", { name: "Inbox 3" })).toBeVisible();
  await expect(sidebar(page).getByRole("img", { name: "Waiting for you" })).toHaveCount(3);
  await expect.poll(() => page.evaluate(() => window.notified)).toContain("Note: Write notes/a");

  await button(page, "Approve once").click();
  await button(page, "Execute in Ask").click();
  for (const option of ["Rome", "Hotel", "Car"]) await page.getByLabel(option).check();
  await expect(button(page, "Send answers")).toBeDisabled();
  await page.getByLabel("Your own answer to: When?").fill("In May");
  await page.keyboard.press("Enter");
  await expect(page).toHaveTitle("Inbox · Tidebreak");
  expect(await app.cli("chat", "wait", asked.split("/")[2])).toMatch(/Rome\n.*\n +Car; Hotel\n.*\n +In May/);
});

test("nothing is approved by a second click, a reload, or a shortcut meant for a denial", async ({
  page,
  app,
  open,
}) => {
  const long = "line\n".repeat(40);
  await open(
    await app.chat(
      app.script("Go", together(...["a", "b", "c", "d"].map((name) => write(app, name, long))), "say Done."),
    ),
  );
  await expect(page.getByText("4 calls need your approval")).toBeInViewport();
  const box = (name) => page.getByRole("checkbox", { name: new RegExp(`^Write notes/${name}`) });
  await button(page, "Deny selected…").click();
  await page.keyboard.type("Not these");
  for (const name of ["a", "d"]) await box(name).uncheck();
  await expect(page.getByLabel("Reason")).toHaveValue("Not these");
  await page.keyboard.press("Control+Enter");
  await page.reload();
  await button(page, "Back").click();
  await button(page, "Approve selected (2)").click({ clickCount: 2, delay: 300 });
  await expect(transcript(page)).toContainText("2 not run yet");
  await expect(box("a")).not.toBeChecked();
  expect((await app.api("GET", "/inbox")).map((card) => card.summary)).toEqual(["Write notes/a", "Write notes/d"]);
  await expect(page.locator("body")).not.toBeFocused();
});

test("a plan hides nothing", async ({ page, app, open }) => {
  await open(
    await app.chat(app.script("Go", call("propose_plan", { plan: 'Pay \u202e001 now.\n\n[x]: y "And delete it"' }))),
  );
  await expect(page.getByRole("region", { name: "Review this plan" })).toContainText(/Pay ⟨U\+202E⟩001.*And delete it/);
});
