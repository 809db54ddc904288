import type { LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../api/client";
import { useAction } from "../api/queries";
import type { Decision } from "../api/types";
import { Button } from "../ui/Button";
import { Actions } from "../ui/Dialog";
import { Form, isEnter } from "../ui/Form";
import { forget, useStored } from "../ui/stored";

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
  /** Ctrl or ⌘ with Enter, anywhere in the card. */
  onConfirm?(): void;
  children: ReactNode;
}

export function Frame({ icon: Icon, label, onConfirm, children }: Props) {
  return (
    <section
      aria-label={label}
      data-card
      tabIndex={-1}
      onKeyDown={(event) => isEnter(event) && (event.ctrlKey || event.metaKey) && onConfirm?.()}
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

/** A card's buttons. The first gives way to a field for the reason. */
export function Choices({ cards, deny, children }: { cards: string[]; deny: string; children: ReactNode }) {
  const [reason, setReason] = useStored(`${cards[0]}/reason`, "");
  const [denying, setDenying] = useState(reason !== "");
  const { decide, busyWith } = useDecide();
  if (!denying) {
    return (
      <Actions>
        <Button
          look="quiet"
          className="mr-auto -ml-1.5 px-1.5"
          disabled={cards.length === 0}
          onClick={() => setDenying(true)}
        >
          {deny}…
        </Button>
        {children}
      </Actions>
    );
  }
  return (
    <Form
      className="flex flex-wrap items-center justify-end gap-2"
      onSubmit={() => {
        decide(...cards.map((card) => ({ card, verdict: "deny" as const, reason })));
        setDenying(false);
      }}
      // No shortcut may approve from here.
      onKeyDown={(event) => {
        event.stopPropagation();
        if (event.key === "Escape") setDenying(false);
      }}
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
      <Button type="submit" look="primary" disabled={cards.length === 0} busy={busyWith("deny")}>
        {deny}
      </Button>
    </Form>
  );
}
