// What a transcript shows of sources. The panel comes once one is opened.
import { FileText, Globe, TriangleAlert } from "lucide-react";
import { Suspense, use } from "react";
import { Link, useSearchParams } from "wouter";
import type { Wire } from "../api/types";
import { ChatScope } from "../chat/Undo";
import { lazy } from "../ui/lazy";
import { observable, useValue } from "../ui/stored";
import { extentOf } from "./Attachments";

const Panel = lazy(() => import("./Panel"));

export type Citation = Wire["Citation"];

export function addressOf(chat: string, place: { source?: string; at?: string; quote?: string; problem?: string }) {
  const given = Object.entries(place).filter((entry): entry is [string, string] => !!entry[1]);
  return `/chats/${chat}?${new URLSearchParams(given)}`;
}

/** Counts the clicks on the pill that is open already, each of which starts the panel again at its place. */
const returns = observable(0);

export function SourcePanel({ chat }: { chat: string }) {
  const source = useSearchParams()[0].get("source");
  const key = `${source} ${useValue(returns)}`;
  return <Suspense>{source && <Panel key={key} chat={chat} id={source} />}</Suspense>;
}

/** The files that came with a message. */
export function SourceChips({ sources }: { sources: Wire["Source"][] }) {
  const chat = use(ChatScope).id;
  return (
    <div className="flex max-w-[85%] flex-wrap justify-end gap-1.5">
      {sources.map((source) => (
        <Link
          key={source.id}
          href={addressOf(chat, { source: source.id })}
          className="flex h-8 max-w-full items-center gap-1.5 rounded-lg border bg-raised px-2.5 text-[0.8125rem] hover:bg-hover"
        >
          <FileText className="size-3.5 text-muted" />
          <span className="truncate font-medium">{source.name}</span>
          <span className="whitespace-nowrap text-muted">{extentOf(source)}</span>
        </Link>
      ))}
    </div>
  );
}

const pill =
  "mx-0.5 inline-flex max-w-64 items-center gap-1 rounded-full px-2 align-[0.05em] text-xs leading-5 font-medium no-underline!";

/** A citation in an answer. While the answer streams, it is only its number. */
export function Pill({ number, citation }: { number: number; citation?: Citation }) {
  const chat = use(ChatScope).id;
  if (!citation) return <span className={`${pill} bg-hover text-muted`}>{number}</span>;
  const { source, name, url, at, quote, verified, problem } = citation;
  const inside = (
    <>
      {!verified ? <TriangleAlert className="size-3!" /> : url && <Globe className="size-3!" />}
      {!verified && <span className="shrink-0">Unverified:</span>}
      <span className="truncate">{url ? URL.parse(url)?.host : name}</span>
      {at && !(url && at.startsWith("line")) && <span className="shrink-0 font-normal">{at}</span>}
    </>
  );
  const look = {
    title: [quote && `“${quote}”`, problem].filter(Boolean).join("\n"),
    className: `${pill} ${verified ? "bg-accent-soft text-accent!" : "bg-warn-soft text-warn!"}`,
  };
  if (!source) return <span {...look}>{inside}</span>;
  const href = addressOf(chat, { source, at, quote, problem });
  return (
    <Link
      href={href}
      onClick={() => href === location.pathname + location.search && returns.set(returns.get() + 1)}
      {...look}
    >
      {inside}
    </Link>
  );
}

/** An answer as it is copied. */
export const withFootnotes = (text: string, citations: Citation[] = []) =>
  [
    text,
    citations
      .map(({ name, at, quote, url, verified }, i) =>
        [`[^${i + 1}]:`, at ? `${name}, ${at}` : name, quote && `“${quote}”`, url, !verified && "(Unverified.)"]
          .filter(Boolean)
          .join(" "),
      )
      .join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
