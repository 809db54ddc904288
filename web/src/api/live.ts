import { observable } from "../ui/stored";
import { api, outage, token } from "./client";
import { queries, refresh } from "./queries";
import type { Update, Wire } from "./types";

/** Whoever shows a chat. */
export interface Follower {
  /** Called on each connection, to follow on from what it has. */
  resume(): void;
  update(update: Update): void;
}

const retryDelay = 500;
const pingInterval = 10_000;
const pongTimeout = 4_000;

export const connectionLost = observable(false);

const followers = new Map<string, Follower>();
let socket: WebSocket | undefined;
let unanswered: number | undefined;

export function tell(subscription: Wire["Subscription"]) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(subscription));
}

export function follow(chat: string, follower: Follower) {
  followers.set(chat, follower);
  return () => {
    followers.delete(chat);
    tell({ unfollow: chat });
  };
}

/** Keeps this tab's one WebSocket open until the returned function is called. */
export function stayConnected() {
  let retry: number | undefined;
  const drop = () => {
    clearTimeout(unanswered);
    unanswered = undefined;
    if (!socket) return;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    socket = undefined;
  };
  const reconnect = () => {
    drop();
    connectionLost.set(true);
    // Browsers slow down WebSockets that keep failing, and hide why. A request is quick, and notices a wrong token.
    const probe = () => {
      api.GET("/api/v1/settings").then(
        () => retry !== undefined && connect(),
        () => {
          if (retry !== undefined) retry = window.setTimeout(probe, retryDelay);
        },
      );
    };
    retry = window.setTimeout(probe, retryDelay);
  };
  const connect = () => {
    socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/v1/live`, [
      "tidebreak",
      `bearer.${token.get()}`,
    ]);
    socket.onclose = reconnect;
    socket.onmessage = (event: MessageEvent<string>) => receive(JSON.parse(event.data));
    socket.onopen = () => {
      if (connectionLost.get()) queries.invalidateQueries();
      connectionLost.set(false);
      outage.set("");
      tell({ lists: true });
      for (const follower of followers.values()) follower.resume();
    };
  };
  // After a sleep, a socket can look open and be dead.
  const ping = () => {
    if (socket?.readyState !== WebSocket.OPEN) return;
    tell({ ping: true });
    unanswered ??= window.setTimeout(reconnect, pongTimeout);
  };
  connect();
  // The socket outlives the database, but whatever failed meanwhile is taken up again only by a new one.
  const unsubscribe = outage.subscribe(() => outage.get() && socket?.readyState === WebSocket.OPEN && reconnect());
  const pinging = setInterval(ping, pingInterval);
  addEventListener("focus", ping);
  return () => {
    unsubscribe();
    clearInterval(pinging);
    clearTimeout(retry);
    retry = undefined;
    removeEventListener("focus", ping);
    drop();
  };
}

function receive(update: Update) {
  clearTimeout(unanswered);
  unanswered = undefined;
  if (update.code === 503) return outage.set(update.error ?? "");
  if (update.type === "lists_changed") refresh("list");
  if (update.chat) {
    followers.get(update.chat)?.update(update);
    if (!update.delta && !update.progress) refresh("chat", update.chat);
  }
}
