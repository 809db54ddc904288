import { observable } from "../ui/stored";

/** What the desktop app says of this window. internal/desktop/bridge.go is the other side. */
interface Greeting {
  remote: boolean;
  /** A command serves this data folder, and not the desktop app. */
  borrowed: boolean;
  /** The window can reach no other host. */
  confined: boolean;
  lastRemote?: string;
}

interface Requests {
  hello: [object, Greeting];
  open: [{ url: string }, undefined];
  notify: [{ title: string; body?: string; path: string }, undefined];
  save: [{ path: string; content: string }, undefined];
  read: [{ ticket: string; offset: number }, string | undefined];
  apps: [{ on: boolean; path: string }, undefined];
  beat: [object, undefined];
  local: [object, undefined];
  attach: [{ url: string }, undefined];
  folder: [object, string | undefined];
  login: [{ on?: boolean }, boolean];
}

interface Reply {
  id?: number;
  event?: "beat" | "dropped" | "go" | "signed-in";
  value?: unknown;
  error?: string;
}

interface Port {
  postMessage(message: string): void;
}

declare global {
  interface Window {
    webkit?: { messageHandlers?: { external?: Port } };
    chrome?: { webview?: Port };
  }
  interface WindowEventMap {
    desktop: CustomEvent<Reply>;
  }
}

const port = window.webkit?.messageHandlers?.external ?? window.chrome?.webview;
const fragment = new URLSearchParams(location.hash.slice(1));
const key = port && (fragment.get("desktop") ?? sessionStorage.getItem("desktop"));

/** Set before the first paint, in the desktop app alone. */
export let desktop: Greeting | undefined;

/** The page whose apps were closed for freezing it. They stay stopped there until one is started again. */
export const appsStoppedAt = observable(fragment.has("stopped") ? location.pathname : undefined);

const waiting = new Map<number, (reply: Reply) => void>();
let lastID = 0;

export function ask<T extends keyof Requests>(type: T, request: Requests[T][0]) {
  return new Promise<Requests[T][1]>((resolve, reject) => {
    waiting.set(++lastID, ({ value, error }) => (error ? reject(new Error(error)) : resolve(value as Requests[T][1])));
    port?.postMessage(JSON.stringify({ ...request, key, id: lastID, type }));
  });
}

export async function greetShell() {
  if (!key) return;
  sessionStorage.setItem("desktop", key);
  addEventListener("desktop", ({ detail }) => {
    waiting.get(detail.id ?? 0)?.(detail);
    waiting.delete(detail.id ?? 0);
  });
  port?.postMessage("wails:runtime:ready");
  const { adapt } = await import("./adapt");
  adapt();
  desktop = await ask("hello", {});
}

let running = 0;

/** Has the shell watch for a freeze, until the returned function is called. */
export function watchApp() {
  const tell = () => void (desktop && ask("apps", { on: running > 0, path: location.pathname + location.search }));
  running++;
  tell();
  return () => {
    running--;
    tell();
  };
}
