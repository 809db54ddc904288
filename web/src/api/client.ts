import createClient from "openapi-fetch";
import { observable, stored } from "../ui/stored";
import type { paths } from "./schema";
import type { Wire } from "./types";

export const token = stored<string | null>("token", null);

/** A request that failed. Without a status, the server was not reached. */
export class Problem extends Error {
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

/** What a team's server said of its database, until that is back. */
export const outage = observable("");

export const api = createClient<paths>({
  async fetch(request) {
    const sent = token.get();
    request.headers.set("Authorization", `Bearer ${sent}`);
    const response = await fetch(request).catch(() => {
      throw new Problem("Tidebreak isn't answering. Nothing you typed is lost: try again once it is back.");
    });
    if (response.ok) return response;
    if (response.status === 401 && token.get() === sent) token.set(null);
    const body: Wire["ErrorModel"] = await response.json().catch(() => ({}));
    if (body.type === "urn:tidebreak:database-away") outage.set(body.detail ?? "");
    const details = body.errors?.map((error) => `${error.location}: ${error.message}`) ?? [];
    throw new Problem([body.detail ?? response.statusText, ...details].join("\n"), response.status);
  },
});

/** The body of a response. A failure has been thrown by now. */
export async function body<T>(response: Promise<{ data?: T }>): Promise<T> {
  return (await response).data as T;
}

export const inChat = (chat: string) => ({ params: { path: { chat } } });

/** A sign-in link that has not signed the browser in: it is used up, or waits for a yes or for the server. */
export interface Link {
  code: string;
  used?: boolean;
  account?: string;
  instead?: string;
  failure?: string;
}

/** Takes a one-time link's code out of the address bar, and follows it. */
export async function signIn() {
  const code = new URLSearchParams(location.hash.slice(1)).get("sign-in");
  if (code || location.hash.includes("desktop=")) history.replaceState(null, "", location.pathname + location.search);
  if (code) return followLink(code, true);
}

/** Trades a code for the token, unless the server may ask about it first and does. */
export async function followLink(code: string, ask: boolean): Promise<Link | undefined> {
  const headers = { Authorization: `Bearer ${token.get()}` };
  const response = await fetch("/sign-in", { method: "POST", headers, body: JSON.stringify({ code, ask }) }).catch(
    () => undefined,
  );
  const answer = await response?.json().catch(() => undefined);
  if (response?.status === 401) return { code, used: true };
  if (!response?.ok || !answer)
    return { code, failure: answer?.detail ?? "Tidebreak isn't answering. Try again shortly." };
  if (!answer.token) return { code, ...answer };
  token.set(answer.token);
}
