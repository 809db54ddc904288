import { ArrowUpRight, X } from "lucide-react";
import { Link } from "wouter";
import { api } from "../api/client";
import { useAction } from "../api/queries";
import type { Wire } from "../api/types";
import { hasEnded } from "../inbox/runs";
import { Section } from "../settings/Section";
import { Button } from "../ui/Button";
import { Left } from "./Left";
import { Outcome } from "./Outcome";

export default function Notices({ notices }: { notices: Wire["Notice"][] }) {
  const dismiss = useAction((runs: string[]) => api.POST("/api/v1/inbox/dismissals", { body: { runs } }));
  const ended = notices.filter(hasEnded).map((notice) => notice.id);
  return (
    <Section
      title="Scheduled runs"
      action={
        ended.length > 1 && (
          <Button small look="quiet" busy={dismiss.isPending} onClick={() => dismiss.mutate(ended)}>
            Dismiss all
          </Button>
        )
      }
    >
      <ul aria-label="Scheduled runs" className="listing">
        {notices.map((notice) => (
          <li key={notice.id} className="flex flex-col gap-1.5">
            <div className="flex h-7 items-center justify-between gap-3">
              <Link
                href={notice.chat ? `/chats/${notice.chat}` : `/schedules/${notice.schedule}`}
                className="flex min-w-0 items-center gap-1 font-medium hover:underline"
              >
                <span className="truncate">{notice.name}</span>
                <ArrowUpRight className="text-muted" />
              </Link>
              {hasEnded(notice) && (
                <Button small look="quiet" icon={X} label="Dismiss" onClick={() => dismiss.mutate([notice.id])} />
              )}
            </div>
            <Outcome run={notice} />
            <Left run={notice} />
          </li>
        ))}
      </ul>
    </Section>
  );
}
