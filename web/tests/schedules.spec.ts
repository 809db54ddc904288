import { button, expect, sidebar, test, transcript } from "./fixtures";
import { look } from "./look";
import { call } from "./tidebreak";

test.use({ timezoneId: "America/New_York" });

/** Makes every schedule overdue, as a night without Tidebreak would, and wakes the scheduler. */
async function fallDue(app, id: string) {
  await app.sql(`UPDATE schedules SET due = ${Date.now() - 3_600_000}`);
  await app.api("PATCH", `/schedules/${id}`, {});
}

test("a schedule is made, granted through Run now, runs alone and reports", async ({ page, app }) => {
  const prompt = app.script(
    "Write the digest",
    call("write_file", { path: "output/digest.md", content: "# Calm seas" }),
    "say Nothing needs you today.",
  );
  await sidebar(page).getByRole("link", { name: "Schedules" }).click();
  await expect(page.getByText("only while Tidebreak is running")).toBeVisible();
  await look(page, "schedules-empty");
  await button(page, "New schedule").click();
  const form = page.getByRole("dialog");
  await form.getByLabel("Name").fill("Morning digest");
  await form.getByLabel("Prompt").fill(prompt);
  await expect(form.getByLabel("Time zone")).toHaveValue("America/New_York");
  await form.getByLabel("Mode", { exact: true }).selectOption("ask");
  await form.getByLabel("Repeat").selectOption("interval");
  await form.getByLabel("Unit").selectOption("minutes");
  await expect(form.getByRole("status")).toContainText("from 5 minutes to 31 days apart");
  await button(form, "Create").click();
  await expect(form.getByRole("alert")).toContainText("can't be scheduled");
  await form.getByLabel("Repeat").selectOption("weekly");
  await expect(form.getByRole("alert")).toHaveCount(0);
  await form.getByLabel("Thursday").check();
  await form.getByLabel("At", { exact: true }).fill("08:30");
  await expect(form.getByRole("status")).toContainText("Every Monday and Thursday at 08:30");
  await expect(form.getByRole("list", { name: "Next runs" }).getByText(/8:30/)).toHaveCount(3);
  await button(form, /^Model: /).click();
  await page
    .getByRole("listbox")
    .getByRole("option", { name: /^scripted/ })
    .first()
    .click();
  await look(page, "schedule-form");
  await button(form, "Create").click();

  await button(page, "Run now").click();
  await expect(page.getByLabel("“Always” lasts for")).toHaveValue("project");
  await button(page, "Always allow in the workspace").click();
  await expect(transcript(page)).toContainText("Nothing needs you today.");

  const [{ id }] = await app.api("GET", "/schedules");
  await fallDue(app, id);
  await sidebar(page).getByRole("link", { name: "Inbox 2" }).click();
  const notices = page.getByRole("list", { name: "Scheduled runs" }).getByRole("listitem");
  await expect(notices).toHaveText([/Finished.*was due.*Nothing needs you/, /Finished.*by hand/]);
  await look(page, "schedule-inbox");
  await notices.first().getByRole("link", { name: "digest.md" }).click();
  await expect(page.getByRole("heading", { name: "Calm seas" })).toBeVisible();
  await page.goBack();
  await button(page, "Dismiss all").click();
  await expect(page.getByText("Nothing is waiting")).toBeVisible();

  await sidebar(page).getByRole("link", { name: "Schedules" }).click();
  await expect(page.getByText(/^Next: /)).toBeVisible();
  await look(page, "schedules");
  await page.getByRole("list", { name: "Schedules" }).getByRole("link").click();
  await expect(page.getByRole("list", { name: "Runs" }).getByRole("listitem")).toHaveCount(2);
  await look(page, "schedule");
  await page.emulateMedia({ colorScheme: "dark" });
  await look(page, "schedule-dark");
  await button(page, "Pause").click();
  await expect(page.getByText("Paused")).toBeVisible();
  await button(page, "Resume").click();
  await button(page, "Edit").click();
  await expect(form.getByLabel("Thursday")).toBeChecked();
  await form.getByLabel("Repeat").selectOption("monthly");
  await form.getByLabel("Day", { exact: true }).fill("31");
  await page.setViewportSize({ width: 390, height: 800 });
  await expect(form.getByRole("status")).toContainText("day 31");
  await look(page, "schedule-form-narrow");
  await button(form, "Save").click();
  await expect(page.getByText("Every month on day 31 at 08:30 (America/New_York)")).toBeVisible();
  await button(page, "Delete this schedule").click();
  await button(page, "Delete").click();
  await expect(page.getByText("No schedules yet")).toBeVisible();
});

test("the agent's schedule passes the gate, and a run that waits makes the next one skip", async ({
  page,
  app,
  open,
}) => {
  await expect.poll(async () => (await app.api("GET", "/settings")).browser_zone).toBe("America/New_York");
  const prompt = app.script("Tidy the notes", call("write_file", { path: "a.md", content: "a" }), "say Tidied.");
  const asking = app.script("Do it daily", call("schedule", { name: "Tidy", prompt, when: "weekdays 9am" }), "echo");
  await open(await app.chat(asking));
  await expect(page.getByText("Every weekday at 09:00 (America/New_York)")).toBeVisible();
  await expect(page.getByLabel("What it will do")).toContainText(prompt);
  await expect(page.getByLabel("What it will do")).toContainText(app.notes);
  await expect(button(page, /^Always allow/)).toHaveCount(0);
  await look(page, "schedule-card");
  expect(await app.api("GET", "/schedules")).toEqual([]);
  await button(page, "Approve once").click();
  await expect(transcript(page)).toContainText("only while Tidebreak is running");

  await expect(button(transcript(page), "Run now")).toBeVisible();
  await look(page, "schedule-made");
  expect((await app.api("GET", "/projects"))[0].folders).toMatchObject([{ path: app.notes }]);

  const [{ id, mode }] = await app.api("GET", "/schedules");
  expect(mode).toBe("ask");
  await open("/inbox");
  await fallDue(app, id);
  const notices = page.getByRole("list", { name: "Scheduled runs" }).getByRole("listitem");
  await expect(notices).toHaveText([/Waiting for you/]);
  await fallDue(app, id);
  await expect(notices).toHaveText([/Skipped.*still waiting for you/, /Waiting for you/]);
  await expect(sidebar(page).getByRole("link", { name: "Inbox 2" })).toBeVisible();
  await page.emulateMedia({ colorScheme: "dark" });
  await look(page, "schedule-waiting");
  await button(page, "Approve once").click();
  await expect(notices).toHaveText([/Skipped/, /Finished.*Tidied/]);
});

test("a run's end is announced while the user looks elsewhere", async ({ page, app, open }) => {
  await page.addInitScript(() => {
    localStorage.setItem("tidebreak:notify", "true");
    document.hasFocus = () => false;
    Object.assign(window, {
      Notification: class {
        constructor(title: string, { body }: NotificationOptions) {
          document.body.dataset.announced = `${title}: ${body}`;
        }
      },
    });
  });
  await open("/inbox");
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
  const { id } = await app.api("POST", "/schedules", {
    name: "Tides",
    prompt: "=> say High at noon.",
    when: "daily 9:00",
  });
  await fallDue(app, id);
  await expect(page.locator("body")).toHaveAttribute("data-announced", "Tides: Finished. High at noon.");
});
