import { Suspense, useState } from "react";
import type { Chat } from "../api/types";
import { Button } from "../ui/Button";
import { lazy } from "../ui/lazy";
import { count, dollars } from "./words";

const Context = lazy(() => import("./Context"));

/** How full the model's context is, and what the chat has cost. */
export function Gauge({ chat }: { chat: Chat }) {
  const [open, setOpen] = useState(false);
  const { tokens, limit } = chat.context;
  if (!tokens) return null;
  const percent = limit && Math.min(100, Math.ceil((100 * tokens) / limit));
  const fullness = percent ? `${percent}%` : tokens.toLocaleString("en", { notation: "compact" });
  const { cost, unpriced } = chat.usage;
  return (
    <>
      <Button
        id="gauge"
        small
        look="quiet"
        aria-label={`Context and cost: ${percent ? `${percent}% full` : `${count(tokens)} tokens`}`}
        onClick={() => setOpen(true)}
      >
        <svg viewBox="0 0 16 16" aria-hidden className="size-4 -rotate-90 fill-none stroke-[2.5]">
          <circle cx="8" cy="8" r="6" className="stroke-edge" />
          <circle
            cx="8"
            cy="8"
            r="6"
            pathLength="100"
            strokeDasharray={`${percent ?? 0} 100`}
            className="stroke-accent"
          />
        </svg>
        <span className="tabular-nums max-sm:hidden">
          {fullness}
          {!!cost && ` · ${dollars(cost)}${unpriced ? "+" : ""}`}
        </span>
      </Button>
      <Suspense>{open && <Context chat={chat} onClose={() => setOpen(false)} />}</Suspense>
    </>
  );
}
