import type { ReactNode } from "react";
import { Scroller } from "../ui/Scroller";
import { cachedShare, count, spent, type Usage } from "./words";

export const Table = ({ heading, children }: { heading: string; children: ReactNode }) => (
  <Scroller label={`Usage by ${heading.toLowerCase()}`}>
    <table className="w-full text-right whitespace-nowrap tabular-nums">
      <thead className="text-[0.8125rem] text-muted">
        <tr className="*:pb-1.5 *:pl-4 *:font-normal *:first:pl-0 *:first:text-left">
          {[heading, "Cost", "In", "Cached", "Out"].map((name) => (
            <th key={name}>{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  </Scroller>
);

export const Line = ({ usage, children }: { usage: Usage; children: ReactNode }) => (
  <tr className="border-t *:py-2 *:not-first:pl-4">
    <th scope="row" className="min-w-40 text-left font-normal wrap-anywhere whitespace-normal">
      {children}
    </th>
    <td>{spent(usage)}</td>
    <td>{count(usage.input)}</td>
    <td>{cachedShare(usage)}</td>
    <td>{count(usage.output)}</td>
  </tr>
);
