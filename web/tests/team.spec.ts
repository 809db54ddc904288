import { spawn } from "node:child_process";
import { test as base, expect, type Page } from "@playwright/test";
import { button, composer, send, sidebar, transcript } from "./fixtures";
import { look } from "./look";
import { type Account, Organisation } from "./organisation";
import { bin, call, firstMatch } from "./tidebreak";

const test = base.extend<{ org: Organisation; visit(path?: string): Promise<Page> }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from the pattern.
  org: async ({}, use) => {
    const org = new Organisation();
    try {
      await org.start();
      await use(org);
    } finally {
      await org.close();
    }
  },
  /** Opens a page in a browser of its own. None may throw, or break its policy. */
  visit: async ({ browser, org }, use) => {
    const faults: string[] = [];
    await use(async (path = "/") => {
      const context = await browser.newContext({ ignoreHTTPSErrors: true });
      context.on("weberror", (error) => faults.push(error.error().stack));
      context.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
      const page = await context.newPage();
      await page.goto(org.url + path);
      return page;
    });
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(faults).toEqual([]);
  },
});

async function signIn(page: Page, account: Account) {
  await button(page, "Sign in").click();
  await button(page, account).click();
  await expect(sidebar(page).getByRole("link", { name: /Signed in as/ })).toContainText(account, { ignoreCase: true });
  return page;
}

const settings = (page: Page, name: string) =>
  page.getByRole("navigation", { name: "Settings" }).getByRole("link", { name, exact: true });

test("signing in leads to the page that was asked for, and signing out ends it", async ({ org, visit }) => {
  const asked = "/settings/account?from=laptop&to=a%2Fb#tokens";
  const page = await visit(asked);
  await expect(button(page, "Sign in")).toBeVisible();
  await look(page, "team-sign-in");
  await signIn(page, "member");
  expect(page.url()).toBe(org.url + asked);
  await expect(page.getByText("member@example.com · Member · In staff")).toBeVisible();
  expect(await org.app.cli("gateway", "audit")).toMatch(/member@example.com +sign-in .* done +As: member; in staff/);

  await button(page, "New token").click();
  await page.getByLabel("What it is for").fill("Nightly report");
  await look(page, "team-new-token");
  await button(page, "Make it").click();
  org.app.env.TIDEBREAK_TOKEN = await page.getByText(/^tbk_/).innerText();
  await look(page, "team-token");
  await button(page, "Done").click();
  const whoami = () => org.app.cli("--server", org.app.url, "user", "whoami");
  expect(await whoami()).toBe("member@example.com (member)");
  await expect(page.getByRole("list", { name: "API tokens" })).toContainText("Nightly report");
  await look(page, "team-account");

  await button(page, "Make a link").click();
  const other = await visit(new URL(await page.getByText(/#sign-in=/).innerText()).hash);
  await button(other, "It is mine").click();
  await expect(sidebar(other)).toContainText("Member");
  await button(page, "Done").click();
  await button(page.getByRole("list", { name: "API tokens" }), "Revoke").click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await expect(page.getByText("No tokens.")).toBeVisible();
  await expect(whoami()).rejects.toThrow("revoked");

  await page.evaluate(() => localStorage.setItem("tidebreak:new/draft", '{"text":"Private"}'));
  await button(page, "Sign out").click();
  await expect(button(other, "Sign in")).toBeVisible();
  await page.waitForURL(`${org.url}/`);
  await expect(button(page, "Sign in")).toBeVisible();
  expect(await page.evaluate(() => Object.keys(localStorage))).toEqual([]);
  expect(await org.app.cli("token", "list", "--user", "member@example.com", "--json")).toBe("[]");
});

test("a link to another account asks first, and outlasts a server that can't take it", async ({ org, visit }) => {
  const page = await signIn(await visit(), "member");
  await org.app.cli("user", "add", "guest@example.org");
  const link = await org.app.cli("user", "link", "guest@example.org");
  await page.goto(link);
  await expect(page.getByText("as guest@example.org, instead of member@example.com")).toBeVisible();
  await look(page, "team-link");
  await button(page, "Cancel").click();
  await expect(sidebar(page)).toContainText("Member");

  const away = { status: 503, json: { detail: "The database is not answering." } };
  await page.route("**/sign-in", (route) => route.fulfill(away), { times: 1 });
  await page.goto(link);
  await expect(page.getByText(away.json.detail)).toBeVisible();
  await button(page, "Try again").click();
  await button(page, "It is mine").click();
  await expect(sidebar(page)).toContainText("guest@example.org");
});

test("only those who may sign in do, and only in the browser that began", async ({ org, visit }) => {
  const page = await visit("//elsewhere.localhost/inbox");
  await button(page, "Sign in").click();
  await button(page, "cancel").click();
  await expect(page.getByRole("alert")).toContainText("did not sign you in");
  await button(page, "Try again").click();
  await button(page, "outsider").click();
  await expect(page.getByRole("alert")).toContainText("outsider@example.org may not use this server");
  await look(page, "team-refused");

  await org.app.cli("user", "add", "outsider@example.org");
  await page.route("**/sign-in/finish", async (route) => {
    const victim = await visit(`/sign-in/return?${route.request().postDataJSON().query}`);
    await expect(victim.getByRole("alert")).toContainText("begun in another tab");
    await route.continue();
  });
  await button(page, "Try again").click();
  await expect(sidebar(page)).toContainText("Outsider");
  expect(new URL(page.url()).origin).toBe(org.url);
});

test("an admin works behind the proxy, and a member sees none of it or of the machine", async ({ org, visit }) => {
  const admin = await signIn(await visit(), "admin");
  await expect(button(admin, "Connect a folder")).toBeVisible();
  await admin.getByRole("button", { name: "Ask" }).click();
  await admin.getByRole("menuitemradio", { name: /Allow all/ }).click();
  const page = "<!doctype html><title>Plan</title><h1></h1><script src=plan.js></script>";
  await send(
    admin,
    org.app.script(
      "Write the plan",
      call("write_file", { path: "output/plan.js", content: "document.querySelector('h1').append('The plan')" }),
      call("write_file", { path: "output/plan.html", content: page }),
      "say It is written.",
    ),
  );
  await expect(transcript(admin)).toContainText("It is written.");
  await transcript(admin).getByText("plan.html", { exact: true }).click();
  await expect(admin.frameLocator("iframe:visible").getByRole("heading")).toHaveText("The plan");

  const member = await signIn(await visit(new URL(admin.url()).pathname), "member");
  await expect(member.getByText("This chat isn't here")).toBeVisible();
  await member.goto(org.url);
  await expect(sidebar(member)).toContainText("None yet");
  await expect(member.getByLabel("API key")).toBeVisible();
  await look(member, "team-member-welcome");
  await org.app.cli("user", "promote", "member@example.com", "--yes");
  await expect(button(member, "Connect a folder")).toBeVisible();
  await org.app.cli("user", "demote", "member@example.com", "--yes");
  await expect(member.getByLabel("API key")).toBeVisible();
  await member.getByRole("button", { name: /tour/i }).click();
  await expect(composer(member)).toBeVisible();
  await expect(button(member, "Connect a folder")).toHaveCount(0);
  await look(member, "team-member-chat");

  await member.goto(`${org.url}/settings/users`);
  await expect(member).toHaveURL(/settings\/models/);
  await expect(settings(member, "Users")).toHaveCount(0);
  await settings(member, "Instructions").click();
  await expect(member.getByText("with its project's. None")).toBeVisible();
  await settings(member, "Permissions").click();
  await expect(member.getByText(/^Sandbox: /)).toBeVisible();
  await expect(member.getByText(/Connected folders|unconfined/)).toHaveCount(0);
  await look(member, "team-member-permissions");
  await settings(member, "Connected apps").click();
  await member.getByRole("button", { name: /Add.*server/ }).click();
  await expect(member.getByLabel("Server URL")).toBeVisible();
  await expect(member.getByText(/Local process|from a variable/)).toHaveCount(0);
  await look(member, "team-member-mcp");
});

test("while the database is away the page says so, and it goes on by itself", async ({ org, visit }) => {
  const chat = await org.app.chat(org.app.script("Earlier", "say From before."));
  const page = await visit(new URL(await org.app.cli("user", "link", "local")).hash);
  const listed = sidebar(page).locator(`a[href="${chat}"]`);
  await expect(listed).toBeVisible();
  await org.app.withoutDatabase(async () => {
    await listed.click();
    await expect(page.getByText("The database is not answering").first()).toBeVisible();
  });
  await expect(transcript(page)).toContainText("From before.");
  await expect(page.getByText("The database is not answering")).toHaveCount(0);
  await org.app.withoutDatabase(async () => {
    await page.goto(org.url);
    await expect(page.getByText(/^Reconnecting.*The database is not answering/)).toBeVisible();
    await look(page, "team-database-away");
  });
  await expect(composer(page)).toBeVisible();
});

test("an admin adds, promotes and disables users", async ({ visit }) => {
  const member = await signIn(await visit("/settings/account"), "member");
  const admin = await signIn(await visit("/settings/users"), "admin");
  await button(admin, "Add a user").click();
  await admin.getByLabel("Email address").fill("member@example.com");
  await button(admin, "Add").click();
  await expect(admin.getByRole("alert")).toContainText("a user already");
  await look(admin, "team-add-user");
  await admin.getByLabel("Email address").fill("guest@example.org");
  await button(admin, "Add").click();
  await expect(admin.getByRole("list", { name: "Users" }).getByRole("listitem")).toHaveCount(3);

  const manage = async (choice: string) => {
    await button(admin, "Manage member@example.com").click();
    await admin.getByRole("menuitem", { name: choice }).click();
    return admin.getByRole("dialog");
  };
  await button(await manage("Make admin"), "Make admin").click();
  await expect(settings(member, "Users")).toBeVisible();
  await expect(await manage("Tokens and browsers")).toContainText("Browser");
  await look(admin, "team-user-tokens");
  await button(admin, "Close").click();
  await button(await manage("Disable"), "Disable").click();
  await expect(admin.getByRole("dialog")).toHaveCount(0);
  await look(admin, "team-users");
  await admin.setViewportSize({ width: 390, height: 800 });
  await admin.emulateMedia({ colorScheme: "dark" });
  await look(admin, "team-users-narrow");

  await button(member, "Sign in").click();
  await expect(member.getByRole("alert")).toContainText("disabled");
});

test("signing in to an MCP server returns to the public URL, and only for the user who began it", async ({ visit }) => {
  const server = spawn(bin("oauthserver"));
  try {
    const url = await firstMatch(server.stdout, /http\S+/);
    const page = await signIn(await visit(), "admin");
    await page.goto(new URL("/settings/connected-apps?add", page.url()).href);
    await page.evaluate(() => Object.assign(window, { open: () => null }));
    await page.getByLabel("Namespace").fill("remote");
    await page.getByLabel("Remote endpoint").check();
    await page.getByLabel("Server URL").fill(url);
    await button(page, "Save and verify").click();
    await button(page, "Use OAuth").click();
    const link = page.getByRole("link", { name: "If no tab opened" });

    const other = await signIn(await visit(), "member");
    await other.goto(await link.getAttribute("href"));
    await expect(other.getByRole("alert")).toContainText("No sign-in is waiting");

    const [tab] = await Promise.all([page.context().waitForEvent("page"), link.click()]);
    await expect(tab.getByText("You are signed in")).toBeVisible();
    expect(new URL(tab.url()).search).toBe("");
    await look(tab, "team-callback");
    await expect(page.getByRole("status").filter({ hasText: "Healthy" })).toBeVisible();
  } finally {
    server.kill();
  }
});
