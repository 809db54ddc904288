import { ShieldCheck } from "lucide-react";
import { use, useEffect, useRef, useState } from "react";
import { api, body, inChat } from "../api/client";
import type { Call, Card, Wire } from "../api/types";
import { Effect } from "../cards/Effect";
import { Frame, useArmed } from "../cards/Frame";
import { Quote } from "../cards/Quote";
import { plainly, Visible } from "../cards/Visible";
import { ChatScope } from "../chat/Undo";
import { addToDraft } from "../composer/draft";
import { Contained, followLook, type Post, useQuestions } from "../contained/Contained";
import { Button } from "../ui/Button";
import { Actions } from "../ui/Dialog";
import { fieldsOf, handshake, look, Refusal, respond, textsOf } from "./bridge";

const height = { least: 60, first: 240, most: 640 };
const maxWaiting = 20;
const maxMessage = 10_000;

/** An MCP server's own page for a call's result. */
export default function View({ call, view }: { call: Call; view: Wire["View"] }) {
  const { server = "", page = "", result = "" } = view;
  const chat = use(ChatScope).id;
  const title = `The page of the MCP server ${server}`;
  const [size, setSize] = useState(height.first);
  const questions = useQuestions(server);
  const { callTool, asking, blocked, unblock } = useGate(chat, server);
  const tell = useRef<Post>(undefined);
  const notify = (method: string, params: unknown) => tell.current?.({ jsonrpc: "2.0", method, params });
  useEffect(() => followLook(() => notify("ui/notifications/host-context-changed", look())));
  const drafted = useRef(0);

  async function answer(method: string, params: Record<string, unknown>): Promise<unknown> {
    switch (method) {
      case "ui/initialize":
        return handshake(height.most);
      case "ui/notifications/initialized": {
        notify("ui/notifications/tool-input", { arguments: call.arguments });
        const path = { chat, blob: result };
        const { text } = await body(api.GET("/api/v1/chats/{chat}/results/{blob}", { params: { path } }));
        return notify("ui/notifications/tool-result", JSON.parse(text));
      }
      case "ui/notifications/size-changed":
        return setSize((now) => Math.min(Math.max(Number(params.height) || now, height.least), height.most));
      case "tools/call":
        return callTool(String(params.name), params.arguments ?? {});
      case "ui/open-link":
        return { isError: !(await questions.openLink(String(params.url))) };
      case "ui/download-file":
        for (const item of Array.isArray(params.contents) ? params.contents : []) {
          const { uri, text, blob } = fieldsOf(fieldsOf(item).resource);
          if (typeof uri !== "string") throw new Error("Only an embedded resource can be saved.");
          const bytes = typeof text === "string" ? text : Uint8Array.from(atob(String(blob)), (c) => c.charCodeAt(0));
          if (!(await questions.download(uri.split("/").at(-1) ?? "", new Blob([bytes])))) return { isError: true };
        }
        return {};
      case "ui/message":
        // A page can't speak for the user, so its words wait in the composer.
        if (++drafted.current > maxWaiting) return { isError: true };
        addToDraft(chat, plainly(textsOf(params.content).slice(0, maxMessage)));
        return {};
      case "ui/request-display-mode":
        return { mode: "inline" };
      case "ping":
        return {};
    }
    throw new Refusal(-32601, "Tidebreak doesn't offer that method.");
  }

  return (
    <>
      <section aria-label={title} className="overflow-hidden rounded-xl border bg-raised">
        <p className="flex flex-wrap justify-between gap-x-3 border-b px-3 py-1.5 text-xs text-muted">
          {title}
          {blocked && (
            <button type="button" className="underline" onClick={unblock}>
              Let it ask again
            </button>
          )}
        </p>
        <Contained
          id={`${server} ${page}`}
          title={title}
          style={{ height: size }}
          open={async () =>
            (await body(api.POST("/api/v1/chats/{chat}/pages/{page}/frames", { params: { path: { chat, page } } }))).url
          }
          onMessage={(data, post) => {
            tell.current = post;
            respond(data, post, answer);
          }}
          onStop={questions.dismiss}
        />
      </section>
      {asking && <Approval key={asking.turn} {...asking} />}
      {questions.dialog}
    </>
  );
}

interface Asking {
  turn: number;
  card: Card;
  settle(approved: boolean): void;
  /** Denies all later calls too, since a page that polls would bring its card straight back. */
  block(): void;
}

/** Makes a page's calls one at a time, so that it has one card at most. */
function useGate(chat: string, server: string) {
  const [asking, setAsking] = useState<Asking>();
  const line = useRef({
    last: Promise.resolve() as Promise<unknown>,
    waiting: 0,
    turns: 0,
    closed: false,
    blocked: false,
  });
  const [blocked, showBlocked] = useState(false);
  function setBlocked(now: boolean) {
    line.current.blocked = now;
    showBlocked(now);
  }
  useEffect(() => () => void Object.assign(line.current, { closed: true }), []);

  async function make(tool: string, args: unknown) {
    const send = (approved?: string) =>
      body(
        api.POST("/api/v1/chats/{chat}/page-calls", {
          ...inChat(chat),
          body: { server, tool, arguments: args, approved },
        }),
      );
    if (line.current.closed) throw new Error("The page was closed.");
    if (line.current.blocked) throw new Error("The user denied all of this page's calls.");
    let { card, result } = await send();
    while (card) {
      const shown = card;
      const approved = await new Promise((settle) =>
        setAsking({
          turn: ++line.current.turns,
          card: shown,
          settle,
          block: () => {
            setBlocked(true);
            settle(false);
          },
        }),
      );
      setAsking(undefined);
      if (!approved) throw new Error("The user denied this call.");
      ({ card, result } = await send(shown.id));
    }
    return result;
  }

  function callTool(tool: string, args: unknown) {
    const { current } = line;
    if (current.waiting >= maxWaiting) throw new Error(`${maxWaiting} calls are waiting already.`);
    current.waiting++;
    const next = () => make(tool, args).finally(() => current.waiting--);
    current.last = current.last.then(next, next);
    return current.last;
  }
  return { callTool, asking, blocked, unblock: () => setBlocked(false) };
}

function Approval({ card, settle, block }: Asking) {
  const armed = useArmed();
  const title = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    // Only for someone who is using a page, or one that polls could keep pulling the transcript back.
    if (document.activeElement instanceof HTMLIFrameElement)
      title.current?.parentElement?.scrollIntoView({ block: "nearest" });
  }, []);
  return (
    <Frame icon={ShieldCheck} label="This page needs your approval">
      <h2 ref={title} className="text-[0.9375rem] font-medium wrap-anywhere">
        <Visible text={card.summary} />
      </h2>
      <div>
        <Effect card={card} />
        {card.quote && <Quote quote={card.quote} />}
      </div>
      <p className="text-[0.8125rem] text-muted">{card.effect}</p>
      <Actions>
        <Button look="quiet" onClick={block}>
          Deny all
        </Button>
        <Button onClick={() => settle(false)}>Deny</Button>
        <Button look="primary" aria-disabled={!armed} onClick={() => armed && settle(true)}>
          Approve once
        </Button>
      </Actions>
    </Frame>
  );
}
