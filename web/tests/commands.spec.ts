import { button, expect, send, test, transcript } from "./fixtures";
import { look } from "./look";
import { call } from "./tidebreak";

const exec = (command: string, rest = {}) => call("exec", { command, ...rest });
const approval = (page) => page.getByRole("region", { name: "Needs your approval" });

for (const [name, colorScheme, width] of [
  ["light-wide", "light", 1280],
  ["dark-narrow", "dark", 390],
] as const) {
  test.describe(name, () => {
    test.use({ colorScheme, viewport: { width, height: 800 } });

    test("a card shows all that a command reaches, and its prefix is granted and revoked", async ({
      page,
      app,
      open,
    }) => {
      const reach = { write: [app.notes], dir: app.notes, network: true };
      const steps = ["touch -m a\u200b", "touch -m b", "touch -m c; touch d"].map((command) => exec(command, reach));
      await open(await app.chat(app.script("Go", ...steps)));
      await expect(approval(page)).toContainText("touch -m aU+200B");
      await expect(approval(page)).toContainText(`Can change${app.notes}Networkpackage registries`);
      await expect(approval(page)).toContainText("can't be undone");
      await look(page, `command-card-${name}`);
      await button(page, "Always allow touch …").click();
      await expect(approval(page)).toContainText("touch -m c; touch d");
      expect([app.read("b"), app.read("c")]).toEqual(["", undefined]);

      await open("/settings/permissions");
      await expect(page.getByText(/Commands that start with “touch”.*reaching package registries/)).toBeVisible();
      await expect(page.getByText("Sandbox: bubblewrap")).toBeVisible();
      await look(page, `command-settings-${name}`);
      await button(page, "Revoke").click();
      await expect(page.getByText("There are no standing grants")).toBeVisible();
    });

    test("the latest output shows as text while a command runs, also after a reload", async ({ page, app, open }) => {
      const command = `seq -f 'Row %g of 500' 500; echo '<b>bold</b>'; until [ -e go ]; do sleep 0.05; done`;
      const script = app.script("Count", exec(command, { dir: app.notes }), "say Counted.");
      await open(await app.chat(script, { mode: "auto" }));
      const output = page.getByRole("region", { name: "Latest output" });
      await expect(output).toContainText("Row 500 of 500 <b>bold</b>");
      await expect(output).not.toContainText("Row 400");
      await look(page, `command-output-${name}`);
      await page.reload();
      await expect(output).toContainText("Row 500");
      app.write("go", "");
      await expect(transcript(page)).toContainText("Counted.");
      await expect(output).toBeHidden();
    });

    test("the network policy is chosen for a new chat, and changed in it", async ({ page, app }) => {
      await button(page, "Network for commands: package registries").click();
      await page.getByRole("radio", { name: /Listed hosts/ }).check();
      const hosts = page.getByRole("textbox", { name: "Hosts" });
      await hosts.fill("https://example.com/x");
      await hosts.press("Enter");
      await expect(page.getByRole("dialog")).toContainText("is not a host");
      await look(page, `command-network-${name}`);
      await hosts.fill("Example.com, *.example.org");
      await hosts.press("Enter");
      await expect(page.getByRole("dialog")).toBeHidden();
      await send(page, app.script("Go", exec("true", { network: true })));
      await expect(approval(page)).toContainText("*.example.org, example.com");

      await button(page, /^Network for commands/).click();
      await page.getByRole("radio", { name: /No network/ }).check();
      await button(page, "Save").click();
      await expect(button(page, "Network for commands: none")).toBeVisible();
    });
  });
}

test("with no sandbox, a command asks even in Allow all until Settings says otherwise", async ({
  page,
  app,
  open,
  postgres,
}) => {
  app.env.PATH = app.notes;
  await app.kill();
  await app.start();
  await page.goto(app.link);
  const start = () => app.chat(app.script("Go", exec("echo $((6*7))"), "echo"), { mode: "allow" });
  await open(await start());
  // A team's server runs none at all.
  if (postgres) return expect(transcript(page)).toContainText(/only in a sandbox.*bubblewrap is not installed/);
  await expect(approval(page)).toContainText("bubblewrap is not installed");
  await expect(button(page, /^Always allow/)).toHaveCount(0);
  await look(page, "command-unconfined");

  await open("/settings/permissions");
  await expect(page.getByText("No sandbox: commands run unconfined")).toBeVisible();
  await page.getByRole("switch").click();
  await expect(page.getByRole("switch")).not.toBeChecked();
  await open(await start());
  await expect(transcript(page)).toContainText(/Exit code 0\.\s*42/);
});
