import { memo, Suspense } from "react";
import type { Card } from "../api/types";
import { lazy } from "../ui/lazy";
import { Approvals } from "./Approvals";
import { Budget } from "./Budget";
import { Plan } from "./Plan";
import { Questions } from "./Questions";

const FirstSearch = lazy(() => import("./FirstSearch"));

/** One chat's waiting cards, the same in its transcript and in the Inbox. */
export const Cards = memo(function Cards({ cards }: { cards: Card[] }) {
  const approvals = cards.filter((card) => card.kind === "approval" && !card.needs_search);
  const searches = cards.filter((card) => card.needs_search);
  return (
    <>
      {cards.map((card) =>
        card.kind === "plan" ? (
          <Plan key={card.id} card={card} />
        ) : card.budget ? (
          <Budget key={card.id} card={card} />
        ) : (
          card.kind === "questions" && <Questions key={card.id} card={card} />
        ),
      )}
      <Suspense>
        {searches.length > 0 && <FirstSearch key={searches.map((card) => card.id).join()} cards={searches} />}
      </Suspense>
      {/* Keyed by its calls, so that no tick or keyboard focus carries over to calls that haven't been read. */}
      {approvals.length > 0 && <Approvals key={approvals.map((card) => card.id).join()} cards={approvals} />}
    </>
  );
});

export function focusCard() {
  const card = document.querySelector<HTMLElement>("[data-card]");
  (card?.querySelector<HTMLElement>("input:enabled") ?? card)?.focus();
}
