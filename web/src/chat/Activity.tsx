import { Ban, Check, CircleAlert, Clock, Layers, type LucideIcon, TriangleAlert } from "lucide-react";
import { memo, type ReactNode, Suspense } from "react";
import type { Call, Item } from "../api/types";
import { Published } from "../apps/Published";
import { Fields } from "../cards/Effect";
import { Visible } from "../cards/Visible";
import { Spinner } from "../ui/Button";
import { Fold } from "../ui/Fold";
import { lazy } from "../ui/lazy";
import { Notice } from "../ui/Notice";
import { Scroller } from "../ui/Scroller";
import { plural } from "../ui/text";
import { Jobs } from "./Jobs";
import { Opener } from "./Panel";
import { Picture } from "./Picture";
import { Undo } from "./Undo";

const Scheduled = lazy(() => import("../schedules/Scheduled"));
const View = lazy(() => import("../mcp/View"));

export type CallItem = Item & { call: Call };

const statuses: Record<Call["status"], { icon?: LucideIcon; word?: string; colour?: string }> = {
  pending: { icon: Clock, word: "not run yet" },
  waiting: { icon: Clock, word: "waiting for you" },
  running: {},
  ok: { icon: Check },
  error: { icon: CircleAlert, word: "failed", colour: "text-danger" },
  unknown: { icon: TriangleAlert, word: "outcome unknown", colour: "text-warn" },
  denied: { icon: Ban, word: "denied" },
  refused: { icon: Ban, word: "refused in Plan mode" },
  cancelled: { icon: Ban, word: "not run" },
};

export const authorities = {
  mode: "Allowed by the mode",
  grant: "Allowed by a standing grant",
  user: "Approved by you",
};

/** A run of tool calls, as one line that opens. */
export const Activity = memo(
  function Activity({ items }: { items: CallItem[] }) {
    const calls = items.map((item) => item.call);
    const latest = calls.find((call) => call.status === "running") ?? calls.at(-1);
    const tally = (["pending", "error", "denied", "refused"] as const).flatMap((status) => {
      const count = calls.filter((call) => call.status === status).length;
      return count ? [`${count} ${statuses[status].word}`] : [];
    });
    const lines = items.map((item) => <CallLine key={item.id} item={item} />);
    return (
      <div className="flex flex-col gap-2">
        {items.length === 1 ? (
          lines
        ) : (
          <Fold
            line={
              <>
                {latest?.status === "running" ? <Spinner /> : <Layers />}
                <span className="truncate">
                  {[plural(items.length, "tool call"), ...tally, latest?.summary].join(" · ")}
                </span>
              </>
            }
          >
            {lines}
          </Fold>
        )}
        <div className="flex flex-wrap gap-2 empty:hidden">
          {calls.flatMap(
            (call) =>
              call.images?.map((image, i) => <Picture key={`${call.id} ${i}`} image={image} source={call.summary} />) ??
              [],
          )}
        </div>
        <Jobs ids={calls.flatMap((call) => call.view?.job ?? [])} />
        <Suspense>
          {calls.map((call) => call.view?.page && <View key={call.id} call={call} view={call.view} />)}
          {calls.map((call) => call.view?.schedule && <Scheduled key={call.id} id={call.view.schedule} />)}
        </Suspense>
        {[...new Set(calls.flatMap((call) => call.view?.app ?? []))].map((app) => (
          <Published key={app} id={app} />
        ))}
        {calls.map(
          (call) =>
            call.status === "unknown" && (
              <Notice key={call.id} tone="warn" title={`Outcome unknown: ${call.summary}`}>
                It was cut off, so it may or may not have taken effect. It was not repeated, and the agent has been told
                to check first.
              </Notice>
            ),
        )}
      </div>
    );
  },
  (before, after) =>
    before.items.length === after.items.length && before.items.every((item, i) => item === after.items[i]),
);

const CallLine = memo(function CallLine({ item: { call, decision } }: { item: CallItem }) {
  const { icon: Icon, word, colour } = statuses[call.status];
  return (
    <Fold
      line={
        <>
          {Icon ? <Icon className={colour} /> : <Spinner />}
          <span className="truncate">
            <Visible text={call.summary} />
          </span>
          {call.tool.startsWith("mcp__") && <Gist call={call} />}
          {word && <span className={`whitespace-nowrap ${colour ?? ""}`}>· {word}</span>}
        </>
      }
      beside={call.undoable && <Undo calls={[call.id]} label={() => "Undo"} />}
    >
      <div className="flex flex-col gap-2">
        <Box label={`Arguments of ${call.tool}`}>
          <Fields fields={fieldsOf(call)} />
        </Box>
        {call.result && (
          <Box label="Result">
            <pre className="px-3 py-2 wrap-anywhere whitespace-pre-wrap">{call.result}</pre>
          </Box>
        )}
        <div className="flex flex-wrap items-center gap-2 text-xs text-muted empty:hidden">
          {call.file && call.status === "ok" && <Opener file={call.file} />}
          {call.blob && <Opener result={call.blob} />}
          {call.changes && call.by && <span>{authorities[call.by]}</span>}
          {decision?.reason && <span>Your reason: {decision.reason}</span>}
        </div>
      </div>
    </Fold>
  );
});

/** All calls of an MCP tool have one summary, so the start of their arguments tells them apart. */
const Gist = ({ call }: { call: Call }) => (
  <span className="min-w-0 flex-1 truncate font-mono text-xs">
    <Visible
      text={fieldsOf(call)
        .map(({ value }) => value.slice(0, 60))
        .join(" · ")
        .slice(0, 120)}
    />
  </span>
);

const fieldsOf = (call: Call) =>
  call.fields ??
  Object.entries(call.arguments ?? {}).map(([name, value]: [string, unknown]) =>
    typeof value === "string" ? { name, value } : { name, value: JSON.stringify(value, null, 2), json: true },
  );

function Box({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div>
      <p className="mb-1 text-xs text-muted">{label}</p>
      <Scroller label={label} className="max-h-60 rounded-lg border bg-sunken text-xs leading-relaxed">
        {children}
      </Scroller>
    </div>
  );
}
