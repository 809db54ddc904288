import type { Wire } from "../api/types";
import type { Row } from "../mcp/Rows";
import type { Connected } from "./queries";

export type Auth = NonNullable<Wire["RESTConfig"]["auth"]>;

export const auths: Record<Auth, string> = {
  none: "None",
  bearer: "Bearer token",
  header: "Key in a header",
  query: "Key in the query",
  basic: "User name and password",
  oauth: "OAuth: sign in with your browser",
  client_credentials: "OAuth: client credentials",
};

export const blankOutline = { id: "", method: "GET", path: "", summary: "", query: "", headers: "", body: "" };
export type OutlineForm = typeof blankOutline;

export function formOf(connected: Connected | undefined) {
  const { config, about } = connected ?? {};
  return {
    name: connected?.name ?? "",
    from: (about?.outlines ? "outlines" : !about || about.url ? "url" : "file") as "url" | "file" | "outlines",
    url: about?.url ?? "",
    /** What the document says, once it has been read. */
    about: about?.outlines ? undefined : about,
    /** A document that has been read here, to replace the stored one. */
    source: undefined as Wire["RESTSource"] | undefined,
    outlines: about?.outlines?.map(
      (outline): OutlineForm => ({
        ...blankOutline,
        ...outline,
        query: outline.query?.join(", ") ?? "",
        headers: outline.headers?.join(", ") ?? "",
      }),
    ) ?? [blankOutline],
    baseURL: config?.base_url ?? "",
    auth: config?.auth ?? "none",
    keyName: config?.key_name ?? "",
    user: "",
    secret: "",
    clientID: config?.client_id ?? "",
    authorizationURL: config?.authorization_url ?? "",
    tokenURL: config?.token_url ?? "",
    scopes: config?.scopes?.join(" ") ?? "",
    headers: config?.headers?.map((name): Row => ({ name, value: "" })) ?? [],
    proxy: config?.proxy ?? "",
    proxyLogin: "",
    certificates: config?.certificates ?? "",
    slashes: config?.slashes ?? false,
    timeout: String(config?.timeout_ms ?? ""),
  };
}

export type ApiForm = ReturnType<typeof formOf>;

export interface Fields {
  form: ApiForm;
  change(change: Partial<ApiForm>): void;
}

/** The props that tie a field to one of the form's texts. */
export const bound = (
  { form, change }: Fields,
  key: { [K in keyof ApiForm]: string extends ApiForm[K] ? K : never }[keyof ApiForm],
) => ({ value: form[key], onChange: (value: string) => change({ [key]: value }) });

/** Choosing a way to authenticate fills in what the document says about it, and forgets what was typed for another. */
export function choosing(auth: Auth, about: Wire["RESTAbout"] | undefined): Partial<ApiForm> {
  const scheme = about?.schemes?.find(({ kind }) => kind === auth);
  const absolute = (url = "") => (url && URL.canParse(url, about?.server) ? new URL(url, about?.server).href : url);
  return {
    auth,
    user: "",
    secret: "",
    keyName: scheme?.name ?? "",
    authorizationURL: absolute(scheme?.authorization_url),
    tokenURL: absolute(scheme?.token_url),
    scopes: scheme?.scopes?.join(" ") ?? "",
  };
}

const words = (text: string) => text.split(/[\s,]+/).filter(Boolean);

export function settingsOf(form: ApiForm): Wire["RESTSettings"] {
  const headers = form.headers.filter((row) => row.name.trim());
  const outlines = form.outlines.map((each) => ({ ...each, query: words(each.query), headers: words(each.headers) }));
  return {
    source: form.from === "outlines" ? { outlines } : form.source,
    config: {
      base_url: form.baseURL,
      auth: form.auth,
      key_name: form.keyName,
      client_id: form.clientID,
      authorization_url: form.authorizationURL,
      token_url: form.tokenURL,
      scopes: [form.scopes],
      headers: headers.map((row) => row.name.trim()),
      proxy: form.proxy,
      certificates: form.certificates,
      slashes: form.slashes,
      timeout_ms: Number(form.timeout),
    },
    secrets: {
      secret: form.auth === "basic" && form.user + form.secret ? `${form.user}:${form.secret}` : form.secret,
      headers: Object.fromEntries(headers.map((row) => [row.name.trim(), row.value])),
      proxy_login: form.proxyLogin,
    },
  };
}
