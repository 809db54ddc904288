import type { Wire } from "../api/types";
import type { Row } from "./Rows";

export type Auth = NonNullable<Wire["MCPConfig"]["auth"]>;

const rowsOf = (names: string[] = []): Row[] => names.map((name) => ({ name, value: "" }));

/** What the editor starts from. It holds both transports, so that switching between them loses nothing. */
export function formOf(server?: Wire["MCPServer"]) {
  const config = server?.config ?? {};
  return {
    name: server?.name ?? "",
    enabled: server?.enabled ?? true,
    remote: !!config.url,
    command: config.command ?? "",
    args: rowsOf(config.args),
    dir: config.dir ?? "",
    env: rowsOf(config.env),
    envFrom: rowsOf(config.env_from),
    url: config.url ?? "",
    auth: config.auth ?? "none",
    bearer: "",
    bearerEnv: config.bearer_env ?? "",
    clientID: config.client_id ?? "",
    clientSecret: "",
    headers: rowsOf(config.headers),
    timeout: config.timeout_ms ? String(config.timeout_ms) : "",
  };
}

export type ServerForm = ReturnType<typeof formOf>;

const used = (rows: Row[]) => rows.filter((row) => row.name || row.value);
const names = (rows: Row[]) => used(rows).map((row) => row.name.trim());
const values = (rows: Row[]) =>
  Object.fromEntries(rows.flatMap((row) => (row.value ? [[row.name.trim(), row.value]] : [])));

/** READMEs give a whole command line. A path is left whole, since it may have spaces of its own. */
export function withCommandSplit(form: ServerForm): ServerForm {
  const [program = "", ...args] = form.command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  if (args.length === 0 || !/^[\w.-]+$/.test(program)) return form;
  const unquoted = args.map((arg) => arg.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  return { ...form, command: program, args: [...rowsOf(unquoted), ...form.args] };
}

export function draftOf(typed: ServerForm): Wire["MCPDraft"] {
  const form = withCommandSplit(typed);
  const { name, enabled, auth } = form;
  const timeout_ms = Number(form.timeout) || undefined;
  if (!form.remote) {
    const args = used(form.args).map((row) => row.name);
    return {
      name,
      enabled,
      config: {
        command: form.command.trim(),
        args,
        dir: form.dir.trim(),
        env: names(form.env),
        env_from: names(form.envFrom),
        timeout_ms,
      },
      secrets: { env: values(form.env) },
    };
  }
  const under = (wanted: Auth, value: string) => (auth === wanted ? value.trim() : "");
  return {
    name,
    enabled,
    config: {
      url: form.url.trim(),
      auth,
      bearer_env: under("bearer_env", form.bearerEnv),
      client_id: under("oauth", form.clientID),
      headers: names(form.headers),
      timeout_ms,
    },
    secrets: {
      headers: values(form.headers),
      bearer: under("bearer", form.bearer),
      client_secret: under("oauth", form.clientSecret),
    },
  };
}
