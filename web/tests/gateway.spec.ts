import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { test as base, expect, type Page } from "@playwright/test";
import { button, send, sidebar, transcript } from "./fixtures";
import { look, picture } from "./look";
import { Organisation } from "./organisation";
import { bin, call, firstMatch, goodKey, Tidebreak } from "./tidebreak";

const crmKey = "crm-key-0123456789";

interface Fixtures {
  team: Organisation;
  /** That team's server, whose operator has a provider and the connected app crm. */
  org: Tidebreak;
  /** Someone's own Tidebreak, with no model and no key. */
  laptop: Tidebreak;
  crm: string;
  /** Opens a link in a browser of its own. None may throw, or break its policy. */
  visit(link: string): Promise<Page>;
}

const outlines = [
  { id: "getAccount", method: "GET", path: "/accounts/{id}", summary: "Get an account" },
  { id: "closeAccount", method: "DELETE", path: "/accounts/{id}", summary: "Close an account" },
];
const settingsOf = (base_url: string) => ({ config: { base_url, auth: "bearer" }, secrets: { secret: crmKey } });

const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from the pattern.
  crm: async ({}, use) => {
    const server = createServer(({ url, headers }, response) =>
      response
        .writeHead(headers.authorization === `Bearer ${crmKey}` ? 200 : 401, { "Content-Type": "application/json" })
        .end(JSON.stringify({ name: `Account at ${url}` })),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    await use(`http://127.0.0.1:${server.address().port}`);
    server.close().closeAllConnections();
  },
  // biome-ignore lint/correctness/noEmptyPattern: As above.
  team: async ({}, use) => {
    const team = new Organisation();
    try {
      await team.start("localhost", { OPENAI_COMPATIBLE_API_KEY: goodKey });
      await use(team);
    } finally {
      await team.close();
    }
  },
  org: async ({ team: { app }, crm }, use) => {
    await app.api("POST", "/apis", { name: "crm", source: { outlines }, ...settingsOf(crm) });
    await app.api("PUT", `/model-overrides?id=${model}`, { context: 128_000, price: { input: 3, output: 15 } });
    await use(app);
  },
  laptop: async ({ team }, use) => {
    const laptop = new Tidebreak();
    laptop.env.SSL_CERT_FILE = team.certificate;
    try {
      await laptop.prepare();
      await laptop.start();
      await use(laptop);
    } finally {
      await laptop.close();
    }
  },
  visit: async ({ browser }, use) => {
    const faults: string[] = [];
    await use(async (link) => {
      const context = await browser.newContext({ ignoreHTTPSErrors: true });
      context.on("weberror", (error) => faults.push(error.error().stack));
      context.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
      const page = await context.newPage();
      await page.goto(link);
      const [main, mine] = [page.locator("#main"), button(page, "It is mine")];
      await expect(main.or(mine)).toBeVisible();
      if (await mine.isVisible()) await mine.click();
      await expect(main).toBeVisible();
      return page;
    });
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(faults).toEqual([]);
  },
});

const model = "openai-compatible/scripted";

const viewer = `<!doctype html><html lang="en"><title>Accounts</title><main><h1>Loading</h1>
<button onclick="show()">Again</button><p></p></main><script>
async function show() {
  const heading = document.querySelector("h1");
  try { heading.textContent = (await tidebreak.call("crm", "getAccount", {path: {id: 7}})).body.name; }
  catch (error) { heading.textContent = error.message; }
}
document.querySelector("p").textContent = localStorage.getItem("note") ?? "No note";
show();
</script>`;
const manifest = (...operations: string[]) => ({ name: "Accounts", capabilities: [{ gateway: "crm", operations }] });
const frameOf = (page: Page) => page.frameLocator("iframe[title=Accounts]");
const sheetOf = (page: Page) => page.getByRole("region", { name: "Consent" });

test("a laptop signs in, and uses the gateway's model and app until they are withdrawn", async ({
  team,
  org,
  laptop,
  crm,
  visit,
}) => {
  test.slow();
  const admin = await visit(await org.cli("user", "link", "local"));
  await admin.goto(`${team.url}/settings/gateway`);
  await button(admin, "Add a grant").click();
  await admin.getByLabel("Model", { exact: true }).fill("scripted");
  await admin.getByLabel("Group", { exact: true }).fill("staff");
  await button(admin, "Grant").click();
  await button(admin, "Add a grant").click();
  await admin.getByLabel("What").selectOption("Operations of crm");
  await admin.getByRole("checkbox", { name: /getAccount/ }).check();
  await admin.getByLabel("Group", { exact: true }).fill("staff");
  await look(admin, "gateway-grant");
  await button(admin, "Grant").click();
  await expect(admin.getByRole("listitem", { name: "crm" })).toContainText("The group staff · getAccount");

  const page = await visit(laptop.link);
  await expect(page.getByText("Welcome to Tidebreak")).toBeVisible();
  await look(page, "gateway-welcome");
  await page.getByRole("link", { name: "Use your organisation's models" }).click();
  await page.getByLabel("Address").fill("http://tidebreak.invalid");
  await button(page, "Sign in").click();
  await expect(page.getByRole("alert")).toContainText("unencrypted");
  await look(page, "gateway-sign-in");
  await page.getByLabel("Address").fill(team.url);
  const opening = page.context().waitForEvent("page");
  await button(page, "Sign in").click();
  const consent = await opening;
  await button(consent, "Sign in").click();
  await button(consent, "member").click();
  await expect(sheetOf(consent)).toContainText(/member@example.com.*scripted.*getAccount/);
  await look(consent, "gateway-authorize");
  await button(consent, "Allow").click();
  await expect(consent.getByText("You are signed in")).toBeVisible();
  await consent.close();
  await expect(page.getByRole("list", { name: "Granted to you" })).toContainText("128K context · $3 / $15");
  await look(page, "gateway-organisation");

  await page.goto(laptop.url);
  await page.locator("#model-picker").click();
  await expect(page.getByRole("option", { name: /scripted/ })).toContainText("$3 / $15");
  await picture(page, "gateway-picker");
  await page.keyboard.press("Escape");
  const files = [{ path: "index.html", content: viewer }];
  await send(
    page,
    org.script(
      "Build me an account viewer",
      call("read_gateway", { api: "crm", name: "getAccount" }),
      call("publish_app", { manifest: manifest("getAccount"), files }),
      "say It is ready.",
    ),
  );
  await button(page, /^Approve once/).click();
  await expect(transcript(page)).toContainText("It is ready.");
  await sidebar(page).getByRole("link", { name: "Apps" }).click();
  await page
    .getByRole("main")
    .getByRole("link", { name: /Accounts/ })
    .click();
  await expect(sheetOf(page)).toContainText("through your organisation");
  await look(page, "gateway-consent");
  await button(page, "Grant and open").click();
  await expect(frameOf(page).getByRole("heading")).toHaveText("Account at /accounts/7");

  await org.api("PUT", "/apis/crm", settingsOf(`${crm}/v2`));
  await button(frameOf(page), "Again").click();
  await expect(sheetOf(page)).toContainText("credential of crm has changed");
  await button(page, "Grant and open").click();
  await expect(frameOf(page).getByRole("heading")).toHaveText("Account at /v2/accounts/7");

  await admin.reload();
  await expect(admin.getByRole("row", { name: /member@example.com/ })).toContainText("$");
  await look(admin, "gateway-admin");
  await button(admin.getByRole("listitem", { name: "crm" }), "Withdraw").click();
  await button(admin.getByRole("dialog"), "Withdraw").click();
  await expect(admin.getByRole("dialog")).toBeHidden();
  await button(frameOf(page), "Again").click();
  await expect(sheetOf(page)).toContainText("has withdrawn it");
  await expect(button(page, "Grant and open")).toBeDisabled();
  await look(page, "gateway-withdrawn");

  await page.goto(laptop.url);
  await send(page, org.script("Take your time", "say Thinking it over + hang"));
  await expect(transcript(page)).toContainText("Thinking it over");
  // From another process, as another node would. The wait is shorter than the server's own recheck.
  await org.cli("gateway", "withdraw", JSON.parse(await org.cli("gateway", "grants", "--json"))[0].id, "--yes");
  await expect(page.getByRole("main")).toContainText(`doesn't grant you ${model}, or has withdrawn it`, {
    timeout: 5000,
  });

  await page.goto(`${laptop.url}/settings/organisation`);
  await button(page, "Sign out").click();
  await expect(page.getByLabel("Address")).toBeVisible();
  expect(await org.cli("token", "list", "--user", "member@example.com")).not.toContain("Tidebreak on");

  await admin.getByRole("link", { name: "Audit log" }).click();
  const log = admin.getByRole("list", { name: "Audit log" });
  for (const entry of [
    "Sign-in: Gateway",
    "Call: crm getAccount",
    "Withdrawal: crm",
    "Withdrawn during",
    "identity provider",
  ])
    await expect(log).toContainText(entry);
  await look(admin, "gateway-audit");
  await admin.getByLabel("Outcome").selectOption("Stopped");
  await expect(log.getByRole("listitem")).toHaveCount(1);
  await admin.setViewportSize({ width: 390, height: 760 });
  await admin.emulateMedia({ colorScheme: "dark" });
  await look(admin, "gateway-audit-narrow");
});

test("the command line signs in, and says when the sign-in has ended", async ({ team, org, laptop, visit }) => {
  await org.cli("user", "add", "member@example.com");
  await org.cli("gateway", "grant", model, "--everyone", "--yes");
  await org.cli("gateway", "grant", "crm", "getAccount", "--user", "member@example.com", "--yes");
  const page = await visit(await org.cli("user", "link", "member@example.com"));
  // With no PATH it finds no browser to open.
  const signIn = spawn(bin("tidebreak"), ["gateway", "sign-in", team.url], { env: { ...laptop.env, PATH: "" } });
  const ended = once(signIn, "exit");
  await page.goto(await firstMatch(signIn.stderr, /http\S+authorize\S+/));
  signIn.stderr.resume();
  await button(page, "Allow").click();
  expect((await ended)[0]).toBe(0);
  expect(await laptop.cli("gateway", "catalogue")).toMatch(
    /gateway\/openai-compatible\/scripted\s+api\s+crm\s+getAccount/,
  );
  const chat = await laptop.cli("chat", "create");
  await laptop.cli("chat", "send", chat, '=> call read_gateway {"api":"crm"} => echo');
  expect(await laptop.cli("chat", "wait", chat)).toContain("Get an account");
  expect(await org.cli("gateway", "usage")).toContain("member@example.com");
  expect(await org.cli("gateway", "audit", "--action", "grant")).toContain("For everyone");

  await org.cli("user", "disable", "member@example.com", "--yes");
  await expect(laptop.cli("gateway", "status")).rejects.toThrow("has expired, or was revoked");
  const own = await visit(laptop.link);
  await own.goto(`${laptop.url}/settings/organisation`);
  await expect(own.getByLabel("Address")).toHaveValue(team.url);
  await look(own, "gateway-expired");
  await org.cli("gateway", "withdraw", JSON.parse(await org.cli("gateway", "grants", "--json"))[0].id, "--yes");
  expect(await org.cli("gateway", "grants")).not.toContain("crm");
});

test("a laptop trusts only a known certificate, and says when the server is away", async ({ team, laptop, visit }) => {
  const untrusting = { ...laptop.env, SSL_CERT_FILE: "", TIDEBREAK_DATA_DIR: `${laptop.home}/other`, PATH: "" };
  const said = (env: Record<string, string>, ...args: string[]) =>
    new Promise((resolve) => execFile(bin("tidebreak"), args, { env }, (_, out, errors) => resolve(out + errors)));
  expect(await said(untrusting, "gateway", "sign-in", team.url)).toContain("Have this computer trust");

  const page = await visit(laptop.link);
  await page.goto((await laptop.api("POST", "/gateway-link/sign-in", { url: team.url })).url);
  for (const choice of ["Sign in", "member", "Allow"]) await button(page, choice).click();
  await expect(page.getByText("You are signed in")).toBeVisible();
  expect(await laptop.cli("gateway", "status")).toContain("member@example.com");
  const check = () => said(laptop.env, "doctor");
  expect(await check()).toMatch(/ok +Your organisation's server: .* knows you as member@example.com/);

  await team.killNodes();
  await expect(laptop.cli("gateway", "status")).rejects.toThrow("did not answer");
  expect(await check()).toMatch(/failed +Your organisation's server: .* did not answer/);
  await page.goto(`${laptop.url}/settings/organisation`);
  await expect(page.getByText("did not answer")).toBeVisible();
  await look(page, "gateway-away");
});

test("members chat with no key, and share an app that each consents to", async ({ team, org, crm, visit }) => {
  for (const name of ["owner", "member"]) await org.cli("user", "add", `${name}@example.com`, "--group", "sales");
  await org.cli("gateway", "grant", model, "--everyone", "--yes");
  await org.cli("gateway", "grant", "crm", "getAccount", "closeAccount", "--group", "sales", "--yes");
  const owner = await visit(await org.cli("user", "link", "owner@example.com"));
  const member = await visit(await org.cli("user", "link", "member@example.com"));
  const publish = async (message: string, args: object) => {
    await send(owner, org.script(message, call("publish_app", args), `say Done: ${message}`));
    await button(owner, /^Approve once/).click();
    await expect(transcript(owner)).toContainText(`Done: ${message}`);
  };
  await publish("Build it", { manifest: manifest("getAccount"), files: [{ path: "index.html", content: viewer }] });
  org.env.TIDEBREAK_TOKEN = await org.cli("token", "create", "tests", "--user", "owner@example.com");
  const asOwner = (...args: string[]) => org.cli("--server", org.url, "app", ...args);
  const [{ id }] = JSON.parse(await asOwner("list", "--json"));
  await owner.goto(`${team.url}/apps/${id}`);
  await button(owner, "Grant and open").click();
  await frameOf(owner)
    .getByText("No note")
    .evaluate(() => localStorage.setItem("note", "The owner's note"));

  await sidebar(member).getByRole("link", { name: "Apps" }).click();
  await expect(member.getByText("No apps yet")).toBeVisible();
  await button(owner, "Share").click();
  await owner.getByLabel("Email address").fill("nobody@example.com");
  await button(owner, "Share it").click();
  await expect(owner.getByRole("alert")).toContainText("Nobody here has");
  await owner.getByLabel("Email address").fill("member@example.com");
  await button(owner, "Share it").click();
  await expect(owner.getByRole("list", { name: "Shared with" })).toContainText("member@example.com");
  await picture(owner, "share-panel");
  const tile = member.getByRole("main").getByRole("link", { name: /Accounts/ });
  await expect(tile).toContainText(/Shared by owner@example.com.*Not granted/);
  await look(member, "share-library");
  await tile.click();
  await expect(sheetOf(member)).toContainText("Shared by owner@example.com");
  await look(member, "share-consent");
  await button(member, "Grant and open").click();
  await expect(frameOf(member).getByRole("heading")).toHaveText("Account at /accounts/7");
  await expect(frameOf(member).getByText("No note")).toBeVisible();
  await expect(button(member, "Share")).toBeHidden();
  await owner.reload();
  await expect(frameOf(owner).getByText("The owner's note")).toBeVisible();

  await owner.goto(team.url);
  await publish("Let it close accounts", { app: id, manifest: manifest("getAccount", "closeAccount") });
  await expect(sheetOf(member)).toContainText("It asks for more");
  await button(member, "Grant and open").click();
  await expect(frameOf(member).getByRole("heading")).toHaveText("Account at /accounts/7");

  await org.api("PUT", "/apis/crm", settingsOf(`${crm}/v2`));
  await button(frameOf(member), "Again").click();
  await expect(sheetOf(member)).toContainText("credential of crm has changed");

  await owner.goto(`${team.url}/apps/${id}?share`);
  await expect(sheetOf(owner)).toBeVisible();
  await look(owner, "share-panel-consent");
  await button(owner, "Unshare: member@example.com").click();
  await expect(member.getByText("This app isn't here")).toBeVisible();

  await asOwner("share", id, "--group", "sales", "--yes");
  expect(await asOwner("shares", id)).toContain("the group sales");
  await button(member, "Grant and open").click();
  await expect(frameOf(member).getByRole("heading")).toHaveText("Account at /v2/accounts/7");
  await button(member, "Options for Accounts").click();
  await member.getByRole("menuitem", { name: "Remove" }).click();
  await button(member.getByRole("dialog"), "Remove").click();
  await expect(member.getByText("No apps yet")).toBeVisible();
  await member.goto(`${team.url}/apps/${id}`);
  await button(member, "Grant and open").click();
  await expect(frameOf(member).getByRole("heading")).toHaveText("Account at /v2/accounts/7");
  await org.cli("user", "edit", "member@example.com", "--group", "", "--yes");
  await expect(member.getByText("This app isn't here")).toBeVisible();
  await asOwner("unshare", id, "--group", "sales");
  expect(JSON.parse(await org.cli("gateway", "audit", "--action", "unshare", "--json"))).toHaveLength(2);
});
