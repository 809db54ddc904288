import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, body } from "../api/client";
import type { Wire } from "../api/types";
import { Chip } from "../apps/marks";
import { Visible } from "../cards/Visible";
import { Entry, None, Section } from "../settings/Section";
import { Button } from "../ui/Button";
import { Field, Select } from "../ui/Form";
import { Failure } from "../ui/Notice";
import { when } from "../ui/text";

type Action = Wire["AuditEntry"]["action"];
type Outcome = Wire["AuditEntry"]["outcome"];

const actions: Record<Action, string> = {
  model: "Model",
  call: "Call",
  grant: "Grant",
  withdraw: "Withdrawal",
  share: "Share",
  unshare: "Unshare",
  "sign-in": "Sign-in",
  user: "User",
  token: "Token",
};
const outcomes: Record<Outcome, string> = {
  done: "Done",
  failed: "Failed",
  refused: "Refused",
  stopped: "Stopped",
  unknown: "No result",
};
const tones = { done: "good", failed: "bad", refused: "bad", stopped: "quiet", unknown: "warn" } as const;

const orAny = <T extends string>(names: Record<T, string>) =>
  [["", "Any"], ...Object.entries(names)] as [T | "", string][];

const limit = 50;

export default function AuditPage() {
  const [user, setUser] = useState("");
  const [action, setAction] = useState<Action | "">("");
  const [outcome, setOutcome] = useState<Outcome | "">("");
  const filter = { user, ...(action && { action }), ...(outcome && { outcome }) };
  const log = useInfiniteQuery({
    queryKey: ["list", "audit", filter],
    placeholderData: keepPreviousData,
    queryFn: ({ pageParam }) =>
      body(api.GET("/api/v1/audit", { params: { query: { ...filter, limit, before: pageParam } } })),
    initialPageParam: "",
    getNextPageParam: (page) => page[limit - 1]?.id,
    select: (data) => data.pages.flat(),
  });
  return (
    <Section title="Audit log" about="Who did what, for the last 400 days. It never holds what was said or sent.">
      <div className="grid grid-cols-2 gap-3 sm:grid-cols-[2fr_1fr_1fr] max-sm:*:first:col-span-2">
        <Field label="Email address" type="search" placeholder="Anyone" value={user} onChange={setUser} />
        <Select<typeof action> label="Action" choices={orAny(actions)} value={action} onChange={setAction} />
        <Select<typeof outcome> label="Outcome" choices={orAny(outcomes)} value={outcome} onChange={setOutcome} />
      </div>
      <Failure error={log.error} />
      {log.data?.length === 0 && <None>No entry matches.</None>}
      <ol aria-label="Audit log" className="listing empty:hidden">
        {log.data?.map((entry) => (
          <li key={entry.id}>
            <Entry
              title={<Visible text={`${actions[entry.action]}: ${entry.target}`} />}
              detail={<Visible text={[entry.user, when(entry.at), entry.detail].filter(Boolean).join(" · ")} />}
            >
              <Chip tone={tones[entry.outcome]}>{outcomes[entry.outcome]}</Chip>
            </Entry>
          </li>
        ))}
      </ol>
      {log.hasNextPage && (
        <Button className="self-center" busy={log.isFetchingNextPage} onClick={() => log.fetchNextPage()}>
          Show older
        </Button>
      )}
    </Section>
  );
}
