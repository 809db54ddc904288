import { ShieldCheck } from "lucide-react";
import { type KeyboardEvent, useMemo, useState } from "react";
import type { Card, Wire } from "../api/types";
import { Button } from "../ui/Button";
import { useStored } from "../ui/stored";
import { baseName, modifier } from "../ui/text";
import { Alike, gather } from "./Alike";
import { describeReach } from "./Command";
import { Effect, extent } from "./Effect";
import { Choices, Frame, useArmed, useDecide } from "./Frame";
import { Quote } from "./Quote";
import { Visible } from "./Visible";

type Grant = Wire["Grant"];

export const describeGrant = (grant: Grant) =>
  ({
    workspace: "writes in the workspace",
    folder: `writes in ${grant.path}`,
    site: `reading of ${grant.site}`,
    web: "web searches, and reading of any site",
    operation: `calls of ${grant.operation} on ${grant.api}`,
    api_reads: `calls of every GET operation on ${grant.api}`,
    command: `runs of “${grant.command?.text}”${describeReach(grant.command)}`,
    prefix: `commands that start with “${grant.command?.text}”${describeReach(grant.command)}`,
  })[grant.kind];

/** Reads on from "Always allow". */
const briefly = (grant: Grant) =>
  ({
    workspace: "in the workspace",
    folder: `in ${baseName(grant.path ?? "")}`,
    site: grant.site ?? "",
    web: "the whole web",
    operation: grant.operation ?? "",
    api_reads: `GETs on ${grant.api}`,
    command: "this command",
    prefix: `${grant.command?.text} …`,
  })[grant.kind];

/** The approvals of one step: a card, or a checklist. */
export function Approvals({ cards }: { cards: Card[] }) {
  const owner = cards.at(-1)?.id;
  const [left, setLeft] = useStored<string[]>(`${owner?.split("-")[0]}/unticked`, []);
  const unticked = new Set(left);
  const armed = useArmed();
  const { decide, busyWith } = useDecide();
  const several = cards.length > 1;
  const chosen = cards.filter((card) => !several || !unticked.has(card.id));
  const shareable = chosen.every((card) => card.shareable);
  const [lasts, setLasts] = useState(cards[0]?.scheduled ? "project" : "chat");
  const scope = shareable ? lasts : "chat";
  const approve = (offer?: "offer" | "wider") =>
    armed &&
    chosen.length &&
    decide(
      ...chosen.map((card) => ({
        card: card.id,
        verdict: "approve" as const,
        grant: !!offer,
        wider: offer === "wider",
        project: !!offer && scope === "project",
      })),
    );
  const describe = (offer: "offer" | "wider", words: (grant: Grant) => string) =>
    [...new Set(chosen.flatMap((card) => card[offer]?.map(words) ?? []))].join(" and ");
  const effects = [...new Set(cards.map((card) => card.effect))];
  const offers = (["wider", "offer"] as const).filter(
    (offer) => chosen.length > 0 && chosen.every((card) => card[offer]),
  );
  // Another list of the same chat may have unticked some too.
  const untick = (ids: string[]) => setLeft([...left.filter((id) => !cards.some((card) => card.id === id)), ...ids]);
  const tick = (id: string) =>
    untick(cards.flatMap((card) => (unticked.has(card.id) !== (card.id === id) ? [card.id] : [])));
  const box = (card: Card, label?: string) => (
    <input
      type="checkbox"
      aria-label={label}
      className="mt-0.5 block size-4 shrink-0 scroll-mb-16"
      checked={!unticked.has(card.id)}
      onChange={() => tick(card.id)}
      onKeyDown={stepThroughBoxes}
    />
  );
  const runs = useMemo(() => gather(cards), [cards]);
  // What is left once the ticked ones are approved has no ticks, and is most likely to be denied.
  const denied = chosen.length > 0 ? chosen : cards;

  return (
    <Frame
      icon={ShieldCheck}
      label={several ? `${cards.length} calls need your approval` : "Needs your approval"}
      onConfirm={() => approve()}
    >
      {several && (
        <label className="flex items-center gap-3 border-b pb-3 text-muted">
          <input
            type="checkbox"
            className="size-4"
            checked={chosen.length === cards.length}
            onChange={(event) => untick(event.target.checked ? [] : cards.map((card) => card.id))}
            onKeyDown={stepThroughBoxes}
          />
          Select all
          <span className="ml-auto text-xs max-sm:hidden">↑↓ move · Space ticks · {modifier}Enter approves</span>
        </label>
      )}
      <ul className="flex flex-col gap-3">
        {runs.map((run) => {
          const [card] = run;
          if (run.length > 1) {
            return (
              <li key={card.id} className="flex flex-col gap-2">
                <Alike cards={run} box={box} />
                {effects.length > 1 && <p className="text-xs text-muted">{card.effect}</p>}
              </li>
            );
          }
          const title = (
            <>
              <span className="min-w-0 flex-1 font-medium wrap-anywhere">
                <Visible text={card.command ? "Run a command" : card.summary} />
                {card.file && !card.summary.includes(card.file) && (
                  <span className="block text-xs font-normal text-muted">
                    <Visible text={card.file} />
                  </span>
                )}
              </span>
              <span className="mt-0.5 text-xs whitespace-nowrap text-muted tabular-nums">{extent(card)}</span>
            </>
          );
          return (
            <li key={card.id} className="flex flex-col gap-2">
              {several ? (
                // biome-ignore lint/a11y/noLabelWithoutControl: The box is one.
                <label className="flex cursor-pointer items-start gap-3">
                  {box(card)}
                  {title}
                </label>
              ) : (
                <h2 className="flex gap-3 text-[0.9375rem]">{title}</h2>
              )}
              <div className={several ? "sm:pl-7" : undefined}>
                <Effect card={card} />
                {card.quote && cards.find((other) => other.summary === card.summary) === card && (
                  <Quote quote={card.quote} />
                )}
                {effects.length > 1 && <p className="mt-1.5 text-xs text-muted">{card.effect}</p>}
              </div>
            </li>
          );
        })}
      </ul>
      <p className="text-[0.8125rem] text-muted">
        {effects.length === 1 && effects[0]}{" "}
        {offers.length > 0 &&
          (shareable ? (
            <label className="whitespace-nowrap">
              “Always” lasts for{" "}
              <select
                className="cursor-pointer rounded-md border border-edge bg-raised px-1 py-0.5 font-medium text-ink"
                value={lasts}
                onChange={(event) => setLasts(event.target.value)}
              >
                <option value="chat">this chat</option>
                <option value="project">the whole project</option>
              </select>
            </label>
          ) : (
            "“Always” lasts for this chat."
          ))}
      </p>
      <Choices
        owner={owner}
        cards={denied.map((card) => card.id)}
        deny={!several ? "Deny" : denied === chosen ? "Deny selected" : "Deny all"}
      >
        {offers.map((offer) => (
          <Button
            key={offer}
            className="h-auto min-h-8 max-w-full py-1"
            title={`Approve, and allow later ${describe(offer, describeGrant)} for this ${scope}`}
            aria-disabled={!armed}
            onClick={() => approve(offer)}
          >
            <span className="text-left wrap-anywhere whitespace-normal">
              Always allow <Visible text={describe(offer, briefly)} />
            </span>
          </Button>
        ))}
        <Button
          look="primary"
          disabled={chosen.length === 0}
          busy={busyWith("approve")}
          aria-disabled={!armed}
          onClick={() => approve()}
        >
          {several ? `Approve selected (${chosen.length})` : "Approve once"}
        </Button>
      </Choices>
    </Frame>
  );
}

function stepThroughBoxes(event: KeyboardEvent<HTMLInputElement>) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const boxes = [
    ...(event.currentTarget.closest("section")?.querySelectorAll<HTMLInputElement>("[type=checkbox]") ?? []),
  ];
  boxes[boxes.indexOf(event.currentTarget) + step]?.focus();
}
