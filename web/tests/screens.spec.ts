import { button, composer, expect, expectAccessible, test } from "./fixtures";
import { call, type Tidebreak, together } from "./tidebreak";

// Every screen, empty and crowded, in both themes and at both widths. Each must pass axe and fit its width.
// With SCREENSHOTS naming a folder, a picture of each is left there.

const answer = `The three meetings come down to **two decisions** and one open question.

| Date | Topic | Outcome |
|---|---|--:|
| 4 March | Pricing | Keep the free tier |
| 11 March | Launch | Moved to 6 May |

To rebuild the list of actions at any time:

\`\`\`python
from pathlib import Path
for note in sorted(Path("notes").glob("*.md")):
    print(note.name, note.read_text().count("TODO"))  # open actions
\`\`\`

- The budget for translation is still undecided; see \`2027-03-18.md\`.
- I didn't change the notes themselves.`;

async function crowd(app: Tidebreak) {
  const notes = ["2027-03-04.md", "2027-03-11.md", "2027-03-18.md"];
  for (const name of notes) app.write(name, "# Meeting\n");
  app.write("summary.md", "# March meetings\n\n- Pricing: undecided.\n- Launch is on 22 April.\n");
  const summary = call("write_file", {
    path: app.note("summary.md"),
    content:
      "# March meetings\n\n- Pricing: the free tier stays.\n- Launch moves to 6 May.\n- Open: the budget for translation.\n",
  });
  const reads = together(
    "think Read all three first.",
    ...notes.map((name) => call("read_file", { path: app.note(name) })),
  );
  const tasks = call("update_task_plan", {
    tasks: [
      { title: "Read the notes", status: "done" },
      { title: "Update summary.md", status: "in_progress" },
    ],
  });
  for (const title of [
    "Draft a reply to the landlord",
    "Compare the two insurance quotes, clause by clause, and list the gaps",
    "Tidy the Downloads folder",
    "Explain the build script",
  ]) {
    await app.chat(app.script(title, "say Done."), { folders: [] });
  }
  const moves = [1, 2, 3, 4].map((n) => ({
    from: app.note(`scan_004${n}.pdf`),
    to: app.note(`2027-0${n}/invoice-electricity-2027-0${n}-1${n}.pdf`),
  }));
  const chats = {
    failed: await app.chat(app.script("Translate the handbook", "fail Your credit balance is too low.")),
    checklist: await app.chat(
      app.script(
        "Sort the invoices by month",
        together(
          call("move_files", { moves }),
          call("write_file", { path: app.note("index.csv"), content: "month,amount\n2027-01,84.20\u200b\n" }),
          call("edit_file", { path: "log.txt", old_string: "a", new_string: "b" }),
        ),
      ),
    ),
    questions: await app.chat(
      app.script(
        "Plan the team offsite",
        call("ask_user_questions", {
          questions: [
            { question: "Where should it be?", options: ["By the sea", "In the city"] },
            { question: "What must it have?", options: ["A workshop room", "Step-free access"], multiple: true },
          ],
        }),
      ),
    ),
    plan: await app.chat(
      app.script(
        "Reorganise the photo archive",
        call("propose_plan", {
          plan: "## Sort photos by year\n\n1. Read the date in each file's name.\n2. Move each into a folder for its year.\n3. Leave `originals/` alone.",
        }),
      ),
      { mode: "plan" },
    ),
    running: await app.chat(
      app.script("Write the release notes", "say This release makes search twice as fast, and + hang"),
    ),
    approval: await app.chat(
      app.script(
        "Bring summary.md up to date with March's meeting notes",
        reads,
        together(
          "say Two things changed since the summary was written: pricing is settled, and the launch has moved. One question is still open.",
          tasks,
          summary,
        ),
      ),
    ),
    answered: await app.chat(
      app.script(
        "Summarise these notes",
        reads,
        call("write_file", { path: app.note("overview.md"), content: answer }),
        `say ${answer}`,
      ),
      { mode: "allow" },
    ),
  };
  for (const text of [
    "Then translate them into German",
    "And draft a short announcement for the mailing list, in a friendly tone",
  ])
    await app.api("POST", `${chats.running}/messages`, { text });
  await app.api("POST", `${chats.running}/messages`, { text: "Keep it under 200 words", delivery: "steer" });
  return chats;
}

for (const colorScheme of ["light", "dark"] as const) {
  for (const [device, viewport] of Object.entries({
    desktop: { width: 1280, height: 800 },
    phone: { width: 360, height: 740 },
  })) {
    test.describe(`${colorScheme} ${device}`, () => {
      test.use({ colorScheme, viewport, hasModel: false, deviceScaleFactor: process.env.SCREENSHOTS ? 1.5 : 1 });

      test("every screen is accessible and fits", async ({ page, app, open, postgres }) => {
        test.slow();
        const look = async (name: string, sign: string) => {
          await expect(page.getByText(sign).filter({ visible: true }).first()).toBeVisible();
          await expectAccessible(page);
          const overflowing = await page.evaluate(
            () =>
              [document.documentElement, ...document.querySelectorAll("main .overflow-y-auto")].filter(
                (box) => box.scrollWidth > box.clientWidth,
              ).length,
          );
          expect(overflowing, name).toBe(0);
          if (process.env.SCREENSHOTS)
            await page.screenshot({ path: `${process.env.SCREENSHOTS}/${colorScheme}-${device}-${name}.png` });
        };
        const visit = async (name: string, path: string, sign: string) => {
          await open(path);
          await look(name, sign);
        };
        await visit("welcome", "/", "Welcome to Tidebreak");
        await visit("inbox-empty", "/inbox", "Nothing is waiting");
        await visit("permissions-empty", "/settings/permissions", "no standing grants");
        await visit("apps-empty", "/settings/connected-apps", "No server is connected");
        await button(page, "Add server").click();
        await look("apps-add", "Executable");
        await visit("archived", "/archived", "Nothing is archived");
        await app.api("PUT", "/providers/openai-compatible", { base_url: app.modelURL });
        await visit("new", "/", "scripted");

        const chats = await crowd(app);
        await button(page, "Connect a folder").click();
        await look("folders", "Read only");
        await visit("approval", chats.approval, "Approve once");
        await visit("checklist", chats.checklist, "Approve selected");
        await visit("questions", chats.questions, "Send answers");
        await visit("plan", chats.plan, "Request revision");
        await visit("failed", chats.failed, "Retry");
        await open(chats.running);
        await composer(page).fill("One more thing");
        await look("running", "twice as fast");
        await visit("answered", chats.answered, "Undo 1 change");
        await page.getByRole("button", { name: "4 tool calls" }).click();
        await page.getByRole("button", { name: /^Write/ }).click();
        await look("activity", "Arguments of write_file");
        await page.getByRole("link", { name: "overview.md" }).first().click();
        await look("panel", "two decisions");
        await visit("inbox", "/inbox", "Approve selected");
        await page.keyboard.press("Control+k");
        await look("palette", "Archived chats");
        await visit("models", "/settings/models", "OpenAI-compatible server");
        await visit("agents", "/settings/agents", "While an agent is responding");
        await visit("permissions", "/settings/permissions", "Read and write");
        await visit("check-up-empty", "/settings/check-up", "Nothing has been checked");
        await visit("appearance", "/settings/appearance", "Text size");
        if (device === "phone") {
          await button(page, "Open the sidebar").click();
          await look("sidebar", "Tidy the Downloads folder");
        }
        await page.evaluate(() => localStorage.clear());
        await visit("signed-out", "/", postgres ? "Sign in to Tidebreak" : "Sign in from your terminal");
      });
    });
  }
}
