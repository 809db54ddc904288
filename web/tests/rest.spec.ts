import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { test as base, button, expect, expectAccessible, transcript } from "./fixtures";
import { call } from "./tidebreak";

const settings = "/settings/connected-apps";
const token = "planted-tracker-token";

const document = `openapi: 3.0.3
info: {title: Tracker API, version: "1"}
servers: [{url: /v1}]
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
    account: {type: oauth2, flows: {authorizationCode: {authorizationUrl: /authorize, tokenUrl: /token, scopes: {issues: ""}}}}
  schemas:
    Issue:
      required: [title]
      properties:
        id: {type: integer, readOnly: true}
        title: {type: string}
        parent: {$ref: "#/components/schemas/Issue"}
paths:
  /repos/{repo}/issues:
    parameters: [{name: repo, in: path, required: true, description: The repository's name, schema: {type: string}}]
    get:
      operationId: listIssues
      summary: List a repository's issues
      parameters:
        - {name: state, in: query, schema: {enum: [open, closed]}}
        - {name: page, in: query, description: Counted from 1, schema: {type: integer, default: 1}}
      responses:
        200: {content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Issue"}}}}}
    post:
      operationId: createIssue
      summary: Open an issue
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Issue"}}}}
  /repos/{repo}/issues/{id}:
    delete: {operationId: deleteIssue, summary: Delete an issue}
  /user:
    get: {operationId: getUser, summary: Get the signed-in user}
`;

/** A service that repeats each request, its credential included. */
const test = base.extend<{ service: { url: string; seen: string[] } }>({
  service: async ({ app }, use) => {
    const seen = [];
    const server = createServer(async (request, response) => {
      const { pathname, searchParams } = new URL(request.url, "http://service");
      if (pathname === "/openapi.yaml") return response.end(document);
      if (pathname === "/authorize") {
        const location = `${searchParams.get("redirect_uri")}?code=c&state=${searchParams.get("state")}`;
        return response.writeHead(302, { location }).end();
      }
      response.setHeader("Content-Type", "application/json");
      if (pathname === "/token") return response.end(JSON.stringify({ access_token: token, token_type: "Bearer" }));
      const { method, url, headers } = request;
      seen.push(`${method} ${url} ${headers.authorization} ${await text(request)}`.trim());
      response.end(`{"id":9007199254740993,"title":"The tide table is late","caller":"${headers.authorization}"}`);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    app.alsoReaches = /\/(authorize|callback|favicon)/;
    await use({ url: `http://127.0.0.1:${server.address().port}`, seen });
    server.close().closeAllConnections();
  },
});

const row = (page, name) => page.getByRole("listitem", { name, exact: true });
const field = (within, name) => within.getByLabel(name, { exact: true });
const choose = async (page, name, action) => {
  await button(page, `Options for ${name}`).click();
  await page.getByRole("menuitem", { name: action }).click();
};
const connect = (app, service) =>
  app.api("POST", "/apis", {
    name: "tracker",
    source: { url: `${service.url}/openapi.yaml` },
    config: { auth: "bearer" },
    secrets: { secret: token },
  });

for (const [colorScheme, viewport] of [
  ["light", { width: 1280, height: 860 }],
  ["dark", { width: 390, height: 800 }],
] as const) {
  test.describe(colorScheme, () => {
    test.use({ colorScheme, viewport });
    async function look(page, name) {
      await expectAccessible(page);
      if (process.env.SCREENSHOTS)
        await page.screenshot({ path: `${process.env.SCREENSHOTS}/rest-${colorScheme}-${name}.png` });
    }

    test("an API is added, searched, tried, moved and removed", async ({ page, app, open, service }) => {
      await open(settings);
      await button(page, "Add API").click();
      await page.getByRole("radio", { name: "File" }).check();
      const broken = {
        name: "a.yaml",
        mimeType: "text/yaml",
        buffer: Buffer.from("openapi: 3.0.3\npaths:\n  /a: b: c\n"),
      };
      await page.getByLabel("Choose a document").setInputFiles(broken);
      await expect(page.getByRole("alert")).toContainText("line 3");
      await look(page, "broken");
      await page.getByLabel("Choose a document").setInputFiles({ ...broken, buffer: Buffer.from(document) });
      await expect(field(page, "Base URL")).toHaveAttribute("placeholder", "https://example.com/v1");

      await button(page, "Replace").click();
      await page.getByRole("radio", { name: "URL" }).check();
      await field(page, "Document URL").fill(`${service.url}/openapi.yaml`);
      await button(page, "Read document").click();
      await expect(field(page, "Base URL")).toHaveValue(`${service.url}/v1`);
      await field(page, "Token").fill(token);
      await look(page, "editor");
      await button(page, "Save").click();

      await button(row(page, "tracker"), "4 operations").click();
      const operations = page.getByRole("list", { name: "Operations" }).getByRole("button");
      await expect(operations).toHaveCount(4);
      await look(page, "operations");
      await page.getByRole("searchbox").fill("open an issue");
      await expect(operations.first()).toContainText("Open an issue");
      await operations.first().click();
      await field(page, "repo").fill("..");
      await button(page, "Send").click();
      await expect(page.getByRole("alert")).toContainText("another operation");
      await field(page, "repo").fill("tides");
      await field(page, "body").fill('{"title": "Late", "id": 9007199254740993}');
      await button(page, "Send").click();
      await expect(page.getByRole("region", { name: "Reply" })).toContainText(/9007199254740993.*Bearer \[hidden\]/s);
      expect(service.seen).toEqual([
        `POST /v1/repos/tides/issues Bearer ${token} {"title":"Late","id":9007199254740993}`,
      ]);
      await look(page, "trial");
      await button(page, "Close").click();

      await choose(page, "tracker", "Edit");
      await expect(field(page, "Token")).toHaveAttribute("placeholder", "Set");
      await field(page, "Base URL").fill(`${service.url}/v2`);
      await expect(page.getByText("Saving drops the stored credentials")).toBeVisible();
      await field(page, "Authentication").selectOption("oauth");
      await field(page, "Client id").fill("tidebreak");
      await expect(field(page, "Token URL")).toHaveValue(`${service.url}/token`);
      await button(page, "Headers, proxy and other options").click();
      await field(page, "Timeout (ms)").fill("5000");
      await page.getByRole("switch", { name: "Path values may hold slashes" }).click();
      await look(page, "network");
      await button(page, "Save").click();
      await expect(row(page, "tracker").getByRole("status")).toHaveText("Needs attention");
      expect((await app.api("GET", "/apis/tracker")).config.slashes).toBe(true);
      await look(page, "list");
      await button(page, "Sign in").click();
      await expect(row(page, "tracker")).toContainText("Signed in");

      await choose(page, "tracker", "Remove");
      await button(page, "Remove").click();
      await expect(page.getByText("No API is connected.")).toBeVisible();
    });

    test("a grant covers an API's GETs, until the API changes", async ({ page, app, open, service }) => {
      await connect(app, service);
      const calling = (operation, args = {}) => call("call_api", { api: "tracker", operation, arguments: args });
      const path = { repo: "tides" };
      const script = [
        calling("listIssues", { path, query: { state: "open" } }),
        calling("getUser"),
        calling("createIssue", { path, body: { title: "Late" } }),
      ];
      await open(await app.chat(app.script("Look at the tracker", ...script, "say Done.")));
      await expect(page.getByLabel("What it will do")).toContainText(`${service.url}/v1/repos/tides/issues?state=open`);
      await look(page, "card");
      await button(page, "Always allow GETs on tracker").click();
      await expect(page.getByText("This may change something in tracker")).toBeVisible();
      await expect(button(page, /^Always/)).toHaveText(["Always allow createIssue"]);
      expect(service.seen).toHaveLength(2);
      await button(page, "Approve once").click();
      await expect(transcript(page)).toContainText("Done.");

      await open("/settings/permissions");
      const grant = page.getByRole("listitem").filter({ hasText: "Calls of every GET operation on tracker" });
      await expect(grant).not.toContainText("Covers nothing");
      await app.cli("api", "edit", "tracker", "--no-auth");
      await expect(grant).toContainText("Covers nothing");
      await button(grant, "Revoke").click();
      await expect(page.getByText("There are no standing grants.")).toBeVisible();
    });

    test("the agent's draft is reviewed and completed", async ({ page, app, open, service }) => {
      const operations = [{ id: "getTides", method: "GET", path: "/ports/{port}/tides", query: ["day"] }];
      const draft = call("draft_api", { name: "tides", base_url: service.url, auth: "bearer", operations });
      await open(await app.chat(app.script("Connect this", draft, "say Drafted.")));
      await button(page, "Approve once").click();
      await expect(transcript(page)).toContainText("Drafted.");
      await expect(app.cli("api", "call", "tides", "getTides")).rejects.toThrow("only a draft");

      await open(settings);
      await expect(row(page, "tides").getByRole("status")).toHaveText("Draft");
      await button(page, "Review").click();
      await expect(field(page, "Query parameters")).toHaveValue("day");
      await field(page, "Token").fill(token);
      await look(page, "review");
      await button(page, "Add operation").click();
      const added = page.getByRole("group", { name: "Operation 2" });
      await field(added, "Method").selectOption("POST");
      await field(added, "Path").fill("/alerts");
      await field(added, "Body").selectOption("Form");
      await button(page, "Accept and save").click();
      await expect(button(row(page, "tides"), "2 operations")).toBeVisible();
      await app.cli("api", "call", "tides", "post_alerts", "--args", '{"body":{"port":"St Ives"}}');
      expect(service.seen).toEqual([`POST /alerts Bearer ${token} port=St%20Ives`]);
    });
  });
}
