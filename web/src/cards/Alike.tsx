import type { ReactNode } from "react";
import type { Card, Wire } from "../api/types";
import { plural } from "../ui/text";
import { Fields } from "./Effect";
import { Quote } from "./Quote";
import { Visible } from "./Visible";

const fewestRows = 3;
const mostColumns = 4;
const longestCell = 400;

const fieldOf = (card: Card, name: string) => card.fields?.find((field) => field.name === name);

/** Parts the arguments that all the calls share from the names of those that differ. */
function compare(cards: Card[]) {
  const all = new Map(cards.flatMap((card) => card.fields ?? []).map((field) => [field.name, field]));
  const isShared = ({ name, value, json }: Wire["Field"]) =>
    cards.every((card) => fieldOf(card, name)?.value === value && fieldOf(card, name)?.json === json);
  const { shared = [], own = [] } = Object.groupBy(all.values(), (field) => (isShared(field) ? "shared" : "own"));
  return { shared, columns: own.map(({ name }) => name) };
}

function fitsTable(cards: Card[]) {
  if (cards.length < fewestRows) return false;
  const { columns } = compare(cards);
  const isShort = (card: Card) => columns.every((name) => (fieldOf(card, name)?.value.length ?? 0) <= longestCell);
  return columns.length > 0 && columns.length <= mostColumns && cards.every(isShort);
}

/** A card whose arguments are all that it shows, each under a name of its own. */
const isPlain = ({ fields, file, command, moves, preview }: Card) =>
  !!fields && !file && !command && !moves && !preview && new Set(fields.map(({ name }) => name)).size === fields.length;

const areAlike = (a: Card, b: Card) =>
  isPlain(a) && isPlain(b) && a.summary === b.summary && a.effect === b.effect && a.quote?.text === b.quote?.text;

/** The cards in their order, with those of one tool that follow each other together, if a table can show them. */
export function gather(cards: Card[]) {
  const runs: [Card, ...Card[]][] = [];
  for (const card of cards) {
    const run = runs.at(-1);
    if (run && areAlike(run[0], card)) run.push(card);
    else runs.push([card]);
  }
  return runs.flatMap((run) => (fitsTable(run) ? [run] : run.map((card): typeof run => [card])));
}

/** Calls of one tool, a row each. Every argument of each is shown whole. */
export function Alike({ cards, box }: { cards: [Card, ...Card[]]; box(card: Card, label: string): ReactNode }) {
  const [{ summary, quote }] = cards;
  const { shared, columns } = compare(cards);
  return (
    <>
      <div className="flex gap-3">
        <span className="min-w-0 flex-1 font-medium wrap-anywhere">
          <Visible text={summary} />
        </span>
        <span className="mt-0.5 text-xs whitespace-nowrap text-muted">{plural(cards.length, "call")}</span>
      </div>
      {quote && <Quote quote={quote} />}
      <div className="overflow-x-auto rounded-lg border bg-sunken text-[0.8125rem]">
        {shared.length > 0 && (
          <div className="border-b">
            <p className="px-3 pt-2 text-muted">In every call</p>
            <Fields fields={shared} />
          </div>
        )}
        <table className="w-full text-left font-mono whitespace-pre-wrap [&_:is(th,td)]:py-1 [&_:is(th,td)]:pl-3 [&_:is(th,td)]:align-top">
          <thead className="text-muted">
            <tr>
              <th className="w-7">
                <span className="sr-only">Selected</span>
              </th>
              {columns.map((name) => (
                <th key={name} className="font-normal">
                  <Visible text={name} />
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {cards.map((card) => {
              const fields = columns.map((name) => fieldOf(card, name));
              return (
                <tr key={card.id} className="border-t hover:bg-hover">
                  <td>
                    {box(card, fields.flatMap((field) => (field ? `${field.name} ${field.value}` : [])).join(", "))}
                  </td>
                  {fields.map((field, i) => (
                    <td key={i} className={`wrap-anywhere last:pr-3 ${field?.json ? "text-accent" : ""}`}>
                      {field ? (
                        <Visible text={field.value || '""'} />
                      ) : (
                        <i className="font-sans text-muted">not given</i>
                      )}
                    </td>
                  ))}
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
    </>
  );
}
