import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { test as base, expect } from "@playwright/test";
import { install } from "./containment/apps";
import { Elsewhere } from "./desktop/elsewhere";
import { answer, drag, dropFiles, gone, picture, windowNamed, windows, x } from "./desktop/screen";
import { Desktop, program } from "./desktop/shell";
import { call, everything, Tidebreak } from "./tidebreak";

const test = base.extend<{ app: Desktop }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from it.
  app: async ({}, use, { title }) => {
    const app = new Desktop();
    try {
      await app.prepare();
      await use(app);
    } finally {
      await picture(`after ${title}`);
      await app.close();
    }
  },
});

const chats = async (app: Tidebreak) => (await app.api("GET", "/chats")).chats;

/** Types into the composer, which has the focus once the page is there. */
async function sendFromWindow(app: Tidebreak, text: string) {
  await expect(async () => {
    if ((await chats(app)).length === 0) {
      await x("key", "ctrl+a");
      await x("type", text);
      await x("key", "Return");
    }
    await expect.poll(() => chats(app), { timeout: 4000 }).toHaveLength(1);
  }).toPass({ timeout: 40_000 });
  return (await chats(app))[0];
}

test("a turn outlives the window and a quit", async ({ app }) => {
  const notices = spawn("dbus-monitor", ["interface=org.freedesktop.Notifications,member=Notify"]);
  let noticed = "";
  notices.stdout.on("data", (data) => (noticed += data));
  try {
    await app.start();
    const chat = await sendFromWindow(app, app.script("Hello", "say Hello from the desktop."));
    await x("windowsize", "--sync", app.window, 1000, 700);
    await expect.poll(() => readFileSync(app.data("desktop.json"), "utf8")).toContain('"width":1000');
    await picture("window");
    await x("key", "alt+F4");
    await gone("^Tidebreak$");

    const writing = app.script("Write", call("write_file", { path: "<b>.txt", content: "a" }), "say Written.");
    await app.api("POST", `/chats/${chat.id}/messages`, { text: writing });
    await expect.poll(() => noticed).toContain("Write &lt;b&gt;.txt");
    await app.again();
    await windowNamed("^Tidebreak$");
    await picture("reopened");

    // The answer is recorded while nothing runs.
    expect(await app.ended(() => x("key", "ctrl+q"))).toBe(0);
    await app.cli("inbox", "approve", JSON.parse(await app.cli("inbox", "list", "--json"))[0].id);
    await app.start();
    await expect.poll(async () => (await app.api("GET", `/chats/${chat.id}`)).last_turn.answer).toBe("Written.");
    expect(await x("getwindowgeometry", app.window)).toContain("1000x700");
  } finally {
    notices.kill();
  }
});

test("a local server needs the dialog, and then the same program", async ({ app }) => {
  const earlier = join(app.home, "earlier");
  mkdirSync(earlier);
  app.env.PATH = `${earlier}:${app.env.PATH}`;
  const starting = `touch "$0.ran"; exec ${everything.command} ${everything.args[0]}`;
  const real = app.install(app.path, "notes-server", starting);
  await app.start();
  const add = () =>
    app.api("POST", "/mcp-servers", {
      name: "notes",
      config: { command: "notes-server", args: ["stdio", "two words"] },
    });

  const refused = expect(add()).rejects.toThrow();
  await windowNamed("Run this program");
  await picture("dialog");
  await answer("Run this program", "Return");
  await refused;
  expect([await app.api("GET", "/mcp-servers"), existsSync(`${real}.ran`)]).toEqual([[], false]);

  const allowed = add();
  await answer("Run this program", "Right", "space");
  await allowed;
  expect((await app.api("GET", "/mcp-servers"))[0].tools).toContain("echo");

  const other = app.install(earlier, "notes-server", starting);
  await windowNamed("^Tidebreak$");
  await app.ended(() => x("key", "ctrl+q"));
  await app.start();
  await app.api("POST", "/mcp-servers/notes/verify").catch(() => {});
  const row = JSON.stringify((await app.api("GET", "/mcp-servers"))[0]);
  expect([row.includes(real), row.includes(other), existsSync(`${other}.ran`)]).toEqual([true, true, false]);
  await app.again("--open", "/settings/connected-apps");
});

test("settings start it at login, and links and folders go to the system", async ({ app }) => {
  await app.start();
  await app.again("--open", "/settings/desktop");
  const entries = () => (existsSync(autostart) ? readdirSync(autostart) : []);
  const autostart = join(app.home, ".config/autostart");
  await expect(async () => {
    await x("key", "shift+Tab", "space"); // From the field that has the focus.
    await expect.poll(entries, { timeout: 4000 }).toHaveLength(1);
  }).toPass({ timeout: 40_000 });
  expect(readFileSync(join(autostart, entries()[0]), "utf8")).toMatch(/Exec=.*tidebreak-desktop.* "?--hidden/);
  await picture("settings");

  const path = await app.chat(app.script("Link", "say [A page](http://127.0.0.1:9/page)"));
  await app.again("--open", path);
  await expect(async () => {
    await x("mousemove", "--window", app.window, 400, 163, "click", 1);
    await expect.poll(app.opened, { timeout: 2000 }).toContain("http://127.0.0.1:9/page");
  }).toPass({ timeout: 20_000 });

  await x("key", "ctrl+k", "sleep", 1, "type", "Connect a folder");
  await x("sleep", 1, "key", "Return", "sleep", 2, "key", "Tab", "Tab", "Tab", "space");
  await windowNamed("Choose a folder");
  await picture("folder");
  await answer("Choose a folder", "Escape");
});

test("the window attaches to another machine, and comes back", async ({ app }) => {
  const remote = new Tidebreak();
  try {
    await remote.prepare();
    remote.env.TIDEBREAK_OPENAI_COMPATIBLE_BASE_URL = remote.modelURL;
    await remote.start();
    const attached = `attached to ${new URL(remote.url).host}`;
    await app.start();
    await app.again("--attach", remote.link);
    await windowNamed(attached);
    await sendFromWindow(remote, "Hello over there");
    expect(await chats(app)).toEqual([]);
    await picture("remote");

    await app.ended(() => x("key", "ctrl+q"));
    await app.start(attached);
    await app.again("--local");
    await windowNamed("^Tidebreak$");
    await sendFromWindow(app, "Hello here");

    await remote.kill();
    await app.again("--attach", remote.url);
    await windowNamed("stays where it is");
    await picture("unreachable");
    await answer("stays where it is", "Return");
    expect(await windows("attached")).toEqual([]);
  } finally {
    await remote.close();
  }
});

test("a remote window signs in to an MCP server", async ({ app }) => {
  const remote = new Elsewhere();
  try {
    await remote.start();
    await remote.api("POST", "/mcp-servers", { name: "far", config: { url: remote.protectedURL, auth: "oauth" } });
    await app.start();
    await app.again("--attach", remote.link, "--open", "/settings/connected-apps");
    await windowNamed("attached to");
    await picture("remote servers");
    await expect(async () => {
      await x("mousemove", "--window", app.window, 550, 608, "click", 1);
      await expect.poll(app.opened, { timeout: 4000 }).toContain("redirect_uri");
    }).toPass({ timeout: 40_000 });
    const back = await remote.authorize(app.opened().trim().split("\n").at(-1));
    expect(await (await fetch(back)).text()).toContain("go back to Tidebreak");
    await expect.poll(async () => (await remote.api("GET", "/mcp-servers"))[0].health).toBe("healthy");
    await picture("signed in");
  } finally {
    await remote.close();
  }
});

test("files that are dropped on the window are attached", async ({ app }) => {
  app.write("two words.txt", "A line of the notes.\n".repeat(120_000)); // It takes three pieces.
  await app.start();
  const { id } = await sendFromWindow(app, "Hello");
  await dropFiles(app.notes, app.note("two words.txt"));
  await picture("dropped");
  await x("windowactivate", "--sync", app.window);
  await expect(async () => {
    await x("key", "Return");
    expect(await app.cli("source", "show", id, "two words.txt", "line 120000")).toContain("A line of the notes.");
  }).toPass({ timeout: 40_000 });
});

test("a page gets no file by a drag of its own", async ({ app }) => {
  const heard: string[] = [];
  const page = `<div draggable="true" style="height: 100vh">Drag me</div><script>
    webkit.messageHandlers.external.postMessage("wails:runtime:ready");
    ondragstart = (event) => event.dataTransfer.setData("text/uri-list", "file://${app.note("private.txt")}");
    ondragend = () => fetch("/ended");
    addEventListener("desktop", ({ detail }) => detail.event === "dropped" && fetch("/got/" + detail.value[0].name));
    fetch("/loaded");
  </script>`;
  const remote = createServer(({ url }, response) => {
    heard.push(url);
    response.setHeader("Content-Type", "text/html").end(url === "/healthz" ? "ok\n" : page);
  });
  try {
    await once(remote.listen(0, "127.0.0.1"), "listening");
    for (const name of ["private.txt", "given.txt"]) app.write(name, name);
    await app.start();
    await app.again("--attach", `127.0.0.1:${remote.address().port}`);
    await expect.poll(() => heard).toContain("/loaded");
    await drag(app.window, 100, 300);
    await expect.poll(() => heard).toContain("/ended");
    await dropFiles(app.note("given.txt"));
    await expect.poll(() => heard.filter((url) => url.startsWith("/got"))).toEqual(["/got/given.txt"]);
  } finally {
    remote.close().closeAllConnections();
  }
});

test("an app that freezes the window can be closed", async ({ app }) => {
  await app.start();
  const id = await install(app, { "index.html": "<h1>Busy</h1><script>setTimeout(() => { for (;;); }, 200)</script>" });
  await app.again("--local", "--open", `/apps/${id}`);
  await windowNamed("isn't responding");
  await picture("frozen");
  await answer("isn't responding", "Right", "space");
  await picture("closed");
  await windowNamed("^Tidebreak$");
  await expect(async () => {
    await x("key", "ctrl+n");
    await x("type", "Alive");
    await x("key", "Return");
    await expect.poll(() => chats(app), { timeout: 4000 }).not.toEqual([]);
  }).toPass({ timeout: 60_000 });
});

test("a download asks before it replaces a file, and a dialog doesn't hold up a quit", async ({ app }) => {
  await app.start();
  const writing = app.script("Write", call("write_file", { path: "output/a.txt", content: "new" }), "say Written.");
  const path = await app.chat(writing, { mode: "allow" });
  await expect.poll(async () => (await app.api("GET", path)).last_turn?.answer).toBe("Written.");
  app.write("a.txt", "old");
  await app.again("--open", `${path}?output=a.txt`);
  const download = async () => {
    await expect(async () => {
      await x("mousemove", "--window", app.window, 1140, 49, "click", 1);
      await expect.poll(() => windows("Save a file"), { timeout: 4000 }).toHaveLength(1);
    }).toPass({ timeout: 40_000 });
    await windowNamed("Save a file");
    await x("key", "ctrl+a", "type", app.note("a.txt"));
    await answer("Save a file", "Return");
    await windowNamed("Replace this file");
  };
  await download();
  await answer("Replace this file", "Return");
  await download();
  expect(app.read("a.txt")).toBe("old");
  await answer("Replace this file", "Right", "space");
  await expect.poll(() => app.read("a.txt")).toBe("new");

  await download();
  expect(await app.ended(app.terminate)).toBe(0);
});

test("documents and sandboxed commands work in the desktop's own binary", async ({ app }) => {
  await app.start();
  expect(JSON.stringify(await app.upload("a.csv", "name;amount\nnail;17\n"))).toContain('"id"');
  const running = app.script("Run", call("exec", { command: "echo $((6 * 7))", network: true }), "echo");
  const path = await app.chat(running, { mode: "allow" });
  await expect.poll(async () => (await app.api("GET", path)).last_turn?.answer).toContain("42");
});

test("without a display it says what to do", async ({ app }) => {
  for (const DISPLAY of ["", "/nowhere:0"]) {
    const starting = promisify(execFile)(program, { env: { ...app.env, DISPLAY } });
    await expect(starting).rejects.toThrow(/There is no display.*tidebreak serve/);
  }
});
