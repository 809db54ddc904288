import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, body } from "../api/client";
import { useForm } from "../api/queries";
import type { Wire } from "../api/types";
import { Visible } from "../cards/Visible";
import { None } from "../settings/Section";
import { Button } from "../ui/Button";
import { Failure, Sentence } from "../ui/Notice";
import { Chip } from "./marks";

const limit = 100;

const outcomes = {
  done: ["Done", "quiet"],
  failed: ["Failed", "bad"],
  refused: ["Refused", "bad"],
  unknown: ["No result", "warn"],
} as const;

export function Log({ app: { id: app } }: { app: Wire["AppDetail"] }) {
  const [pages, setPages] = useState<number[]>([]);
  const before = pages.at(-1);
  const { data, error, refetch } = useQuery({
    queryKey: ["calls", app, before],
    placeholderData: keepPreviousData,
    // Calls are too many to announce to every window.
    refetchInterval: 1000,
    queryFn: () => body(api.GET("/api/v1/apps/{app}/calls", { params: { path: { app }, query: { before, limit } } })),
  });
  const undo = useForm(async (number: number) => {
    await body(api.POST("/api/v1/apps/{app}/calls/{number}/undo", { params: { path: { app, number } } }));
    await refetch();
  });
  const last = data?.[limit - 1];
  return (
    <div className="flex flex-col gap-3">
      <Failure error={error ?? undo.error} />
      {data?.length === 0 && <None>{before ? "There are no earlier calls." : "It has made no call yet."}</None>}
      <ol className="listing text-[0.8125rem] empty:hidden">
        {data?.map((call) => (
          <li key={call.number} className="flex flex-col gap-0.5 wrap-anywhere">
            <div className="flex items-start gap-1.5">
              <span className="flex-1 font-medium">
                <Visible text={`${call.connection} · ${call.operation}`} />
              </span>
              {call.writes && <Chip tone="warn">Writes</Chip>}
              <Chip tone={outcomes[call.outcome][1]}>
                {outcomes[call.outcome][0]} {call.status}
              </Chip>
            </div>
            <p className="font-mono text-xs text-muted">
              <Visible text={call.target ?? ""} />
            </p>
            <p>
              <Sentence text={call.detail ?? ""} />
              {call.outcome === "unknown" &&
                !call.detail &&
                "It is still running or was cut off, and is never repeated."}
            </p>
            <p className="text-xs text-muted">
              {new Date(call.at).toLocaleString()} · revision {call.revision}
            </p>
            {call.undoable && (
              <div>
                <Button disabled={undo.isPending} onClick={() => undo.mutate(call.number)}>
                  Put the earlier file back
                </Button>
              </div>
            )}
          </li>
        ))}
      </ol>
      <div className="flex justify-center gap-2">
        {before && <Button onClick={() => setPages(pages.slice(0, -1))}>Later</Button>}
        {last && <Button onClick={() => setPages([...pages, last.number])}>Earlier</Button>}
      </div>
    </div>
  );
}
