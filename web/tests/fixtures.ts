import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { Tidebreak } from "./tidebreak";

interface Fixtures {
  hasModel: boolean;
  misbehaves: boolean;
  app: Tidebreak;
  open(path: string): Promise<void>;
}

export const test = base.extend<Fixtures, { postgres: boolean }>({
  hasModel: [true, { option: true }],
  /** For tests whose app throws, or breaks its frame's policy, on purpose. */
  misbehaves: [false, { option: true }],

  postgres: [false, { option: true, scope: "worker" }],

  /** A running Tidebreak, with the page signed in. No test may throw in the page, or reach another origin. */
  app: [
    async ({ page, context, hasModel, misbehaves, postgres }, use) => {
      const app = new Tidebreak({ postgres });
      try {
        await app.prepare();
        if (hasModel) app.env.TIDEBREAK_OPENAI_COMPATIBLE_BASE_URL = app.modelURL;
        await app.start();
        const faults: string[] = [];
        context.on("weberror", (error) => faults.push(error.error().stack));
        context.on(
          "request",
          (request) =>
            request.url().startsWith(`${app.url}/`) ||
            request.url().startsWith("blob:") ||
            app.alsoReaches?.test(request.url()) ||
            faults.push(request.url()),
        );
        context.on(
          "console",
          (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()),
        );
        await page.goto(app.link);
        await expect(page.locator("#main")).toBeVisible();
        await use(app);
        if (!misbehaves) expect(faults).toEqual([]);
      } finally {
        await app.close();
      }
    },
    { auto: true },
  ],

  open: async ({ page, app }, use) => use(async (path) => void (await page.goto(app.url + path))),
});

export const button = (within, name: string | RegExp) => within.getByRole("button", { name, exact: true });
export const composer = (page: Page) => page.getByRole("textbox", { name: "Message", exact: true });
export const transcript = (page: Page) => page.getByRole("log");
export const sidebar = (page: Page) => page.getByRole("navigation", { name: "Sidebar" });

export async function send(page: Page, message: string, key = "Enter") {
  await composer(page).fill(message);
  await expect(page.locator("#model-picker")).not.toHaveText("Choose a model");
  await composer(page).press(key);
  await expect(composer(page)).toHaveValue("");
}

/** Drops what is at some paths on the window, as a file manager would. */
export async function drop(page: Page, ...files: string[]) {
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const)
    await browser.send("Input.dispatchDragEvent", { type, x: 700, y: 300, data });
}

export async function expectAccessible(page: Page) {
  const { violations, passes } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`))).toEqual(
    [],
  );
  expect(passes.length).toBeGreaterThan(5);
}

export { expect };
