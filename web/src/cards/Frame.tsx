import type { LucideIcon } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { api } from "../api/client";
import { useAction } from "../api/queries";
import type { Decision } from "../api/types";
import { Button } from "../ui/Button";
import { Actions } from "../ui/Dialog";
import { Form, isEnter } from "../ui/Form";
import { forget, useStored } from "../ui/stored";

/** How long a card is on screen before it can be approved: a click already on its way was for something else. */
const armingDelay = 400;

export function useArmed() {
  const [armed, setArmed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setArmed, armingDelay, true);
    return () => clearTimeout(timer);
  }, []);
  return armed;
}

export function useDecide() {
  const action = useAction(async (decisions: Decision[]) => {
    await api.POST("/api/v1/inbox/decisions", { body: { decisions } });
    for (const { card } of decisions) forget(`${card}/`);
  });
  const { isPending, variables, mutate } = action;
  return {
    decide: (...decisions: Decision[]) => void (isPending || mutate(decisions)),
    busyWith: (verdict: Decision["verdict"]) => isPending && variables[0]?.verdict === verdict,
  };
}

interface Props {
  icon: LucideIcon;
  /** What kind of card it is. */
  label: string;
  /** Ctrl or ⌘ with Enter, anywhere in the card, unless it is asking for a reason. */
  onConfirm?(): void;
  children: ReactNode;
}

export function Frame({ icon: Icon, label, onConfirm, children }: Props) {
  return (
    <section
      aria-label={label}
      data-card
      data-one-click
      tabIndex={-1}
      onKeyDown={(event) =>
        isEnter(event) &&
        (event.ctrlKey || event.metaKey) &&
        !event.currentTarget.querySelector("[data-denying]") &&
        onConfirm?.()
      }
      className="flex min-w-0 flex-col gap-3 rounded-2xl border border-edge bg-raised p-4 shadow-card"
    >
      <p className="flex items-center gap-2 text-[0.8125rem] font-medium text-accent">
        <Icon />
        {label}
      </p>
      {children}
    </section>
  );
}

interface ChoicesProps {
  /** Those that a denial would answer. */
  cards: string[];
  /** The card under which the reason is kept, if not the first of those. */
  owner?: string;
  deny: string;
  children: ReactNode;
}

const footer = "sticky bottom-0 -mx-4 -mt-2 -mb-4 rounded-b-2xl bg-raised px-4 pt-2 pb-4";

/** A card's buttons. The first gives way to a field for the reason. */
export function Choices({ cards, owner = cards[0], deny, children }: ChoicesProps) {
  const [reason, setReason] = useStored(`${owner}/reason`, "");
  const [denying, setDenying] = useState(reason !== "");
  const { decide, busyWith } = useDecide();
  if (!denying) {
    return (
      <div className={footer}>
        <Actions>
          <Button look="quiet" className="mr-auto -ml-1.5 px-1.5" onClick={() => setDenying(true)}>
            {deny}…
          </Button>
          {children}
        </Actions>
      </div>
    );
  }
  return (
    <Form
      data-denying
      className={`flex flex-wrap items-center justify-end gap-2 ${footer}`}
      onSubmit={() => {
        decide(...cards.map((card) => ({ card, verdict: "deny" as const, reason })));
        setDenying(false);
        if (!cards.includes(owner ?? "")) setReason(""); // Or the cards that are left would open ready to be denied.
      }}
      onKeyDown={(event) => event.key === "Escape" && setDenying(false)}
    >
      <input
        // biome-ignore lint/a11y/noAutofocus: The user has just asked for this field.
        autoFocus
        aria-label="Reason"
        placeholder="Why, or what to do instead (optional)"
        className="field flex-1 basis-60 py-[5px]"
        value={reason}
        onChange={(event) => setReason(event.target.value)}
      />
      <Button onClick={() => setDenying(false)}>Back</Button>
      <Button type="submit" look="primary" busy={busyWith("deny")}>
        {deny}
      </Button>
    </Form>
  );
}
