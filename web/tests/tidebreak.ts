import { type ChildProcess, execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { DatabaseSync } from "node:sqlite";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";

export const bin = (name) => resolve(import.meta.dirname, "../../bin/test", name);

export async function firstMatch(stream, pattern) {
  const seen = [];
  for await (const line of createInterface(stream)) {
    if (pattern.test(line)) return line.match(pattern)[0];
    seen.push(line);
  }
  throw new Error(`It ended with: ${seen.join("\n")}`);
}

async function end(child: ChildProcess | undefined) {
  if (child?.kill("SIGKILL")) await once(child, "exit");
}

async function administer(statement: string, url = process.env.TIDEBREAK_TEST_POSTGRES) {
  if (!url) throw new Error("This test needs PostgreSQL: use scripts/with-postgres.");
  await promisify(execFile)("psql", ["-X", "-c", statement, url]);
}

export const goodKey = "sk-good-key-0123456789";

/** The real binary, with a home folder of its own and a scripted model. */
export class Tidebreak {
  home = realpathSync(mkdtempSync(join(tmpdir(), "tidebreak-")));
  notes = join(this.home, "notes");
  env: Record<string, string> = {
    HOME: this.home,
    PATH: process.env.PATH,
    TIDEBREAK_DATA_DIR: join(this.home, ".data"),
    TIDEBREAK_SECRET_KEY: `${"A".repeat(43)}=`,
  };
  url = "";
  link = "";
  modelURL = "";
  /** Where the browser may go besides the app. */
  alsoReaches?: RegExp;
  server?: ChildProcess;
  private model?: ChildProcess;
  private scripts = new Map<string, string>();
  private database?: string;

  /** With postgres, it has a database of its own on the server that scripts/with-postgres starts. */
  constructor({ postgres = false } = {}) {
    if (postgres) this.database = `test_${randomUUID().replaceAll("-", "")}`;
  }

  /** Stands before the scripted model, and slips each message's script to it, so that the page shows only the message. */
  private provider = createServer(async (incoming, response) => {
    const key = incoming.headers.authorization;
    if (key && key !== `Bearer ${goodKey}`)
      return response.writeHead(401).end('{"error":{"message":"Invalid API key"}}');
    let body = await text(incoming);
    if (body && this.scripts.size > 0) {
      const parsed = JSON.parse(body);
      for (const message of parsed.messages.filter((each) => each.role === "user" && each.content.split)) {
        message.content = message.content
          .split("\n\n")
          .map((part) => this.scripts.get(part) ?? part)
          .join("\n\n");
      }
      body = JSON.stringify(parsed);
    }
    const outgoing = request(new URL(incoming.url, this.upstream), { method: incoming.method }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    outgoing.on("error", () => response.destroy()).end(body);
    response.on("close", () => outgoing.destroy());
  });
  upstream = "";

  async prepare() {
    mkdirSync(this.notes);
    if (this.database) {
      await administer(`CREATE DATABASE ${this.database}`);
      this.env.TIDEBREAK_DATABASE_URL = process.env.TIDEBREAK_TEST_POSTGRES.replace(
        /\/\w*(\?|$)/,
        `/${this.database}$1`,
      );
    }
    this.model = spawn(bin("scriptedmodel"));
    this.upstream = await firstMatch(this.model.stdout, /http\S+/);
    await once(this.provider.listen(0, "127.0.0.1"), "listening");
    this.modelURL = `http://127.0.0.1:${this.provider.address().port}/v1`;
  }

  /** Starts the server, on the same port as before if it has run. */
  async start() {
    this.server = spawn(bin("tidebreak"), ["serve", "--listen", this.url ? new URL(this.url).host : "127.0.0.1:0"], {
      env: this.env,
    });
    this.link = await firstMatch(this.server.stderr, /http\S+#sign-in=\w+/);
    this.server.stderr.resume();
    this.url = new URL(this.link).origin;
  }

  kill = () => end(this.server);

  async close() {
    await Promise.all([end(this.server), end(this.model)]);
    this.provider.close().closeAllConnections();
    if (this.database) await administer(`DROP DATABASE IF EXISTS ${this.database} WITH (FORCE)`);
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Says how the model replies to a message, step by step, and returns the message. */
  script(message: string, ...replies: string[]) {
    this.scripts.set(message, replies.map((reply) => `=> ${reply.replaceAll("\n", "\\n")}`).join(" "));
    return message;
  }

  cli = async (...args: string[]) =>
    (await promisify(execFile)(bin("tidebreak"), args, { env: this.env, maxBuffer: 1e9 })).stdout.trim();

  async sql(statement: string) {
    if (this.database) return administer(statement, this.env.TIDEBREAK_DATABASE_URL);
    const database = new DatabaseSync(join(this.env.TIDEBREAK_DATA_DIR, "tidebreak.db"), { timeout: 10_000 });
    database.exec(statement);
    database.close();
  }

  /** Shuts every node out of its PostgreSQL database for a while. */
  async withoutDatabase(meanwhile: () => Promise<void>) {
    await administer(`ALTER DATABASE ${this.database} ALLOW_CONNECTIONS false`);
    await administer(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '${this.database}'`);
    await meanwhile();
    await administer(`ALTER DATABASE ${this.database} ALLOW_CONNECTIONS true`);
  }

  private authorization = () => `Bearer ${readFileSync(join(this.env.TIDEBREAK_DATA_DIR, "token"), "utf8")}`;

  /** Returns an upload's last update, or its refusal. */
  async upload(name: string, body: string | FormData) {
    const request = { method: "POST", headers: { Authorization: this.authorization() }, body };
    const response = await fetch(`${this.url}/api/v1/uploads?${new URLSearchParams({ name })}`, request);
    return JSON.parse((await response.text()).trim().split("\n").at(-1));
  }

  async api(method: string, path: string, body?: object) {
    const headers = { Authorization: this.authorization(), "Content-Type": "application/json" };
    const response = await fetch(`${this.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(await response.text());
    return response.status === 204 ? undefined : response.json();
  }

  /** Starts a chat that has the notes folder, and returns its path in the app. */
  async chat(message?: string, settings = {}) {
    const { id } = await this.api("POST", "/chats", { folders: [{ path: this.notes, writable: true }], ...settings });
    if (message) await this.api("POST", `/chats/${id}/messages`, { text: message });
    return `/chats/${id}`;
  }

  note = (name: string) => join(this.notes, name);
  read = (name: string) => (existsSync(this.note(name)) ? readFileSync(this.note(name), "utf8") : undefined);

  write(name: string, content: string) {
    mkdirSync(dirname(this.note(name)), { recursive: true });
    writeFileSync(this.note(name), content);
  }
}

/** The two marks that divide a script are escaped, since code is full of them. */
export const call = (tool: string, args: object = {}) =>
  `call ${tool} ${JSON.stringify(args).replaceAll("=> ", "=\\u003e ").replaceAll(" + ", " \\u002b ")}`;
export const together = (...parts: string[]) => parts.join(" + ");

/** The reference MCP server. */
export const everything = {
  command: process.execPath,
  args: [resolve(import.meta.dirname, "../node_modules/@modelcontextprotocol/server-everything/dist/index.js")],
};
