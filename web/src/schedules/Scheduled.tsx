import { CalendarClock, Zap } from "lucide-react";
import { Link } from "wouter";
import { Button } from "../ui/Button";
import { useRunNow, useSchedules } from "./queries";
import { standing } from "./words";

/** In a transcript: the schedule that a call made. */
export default function Scheduled({ id }: { id: string }) {
  const { data: schedules, isFetching } = useSchedules();
  const run = useRunNow(id);
  const schedule = schedules?.find((each) => each.id === id);
  if (!schedule)
    return schedules && !isFetching && <p className="text-[0.8125rem] text-muted">This schedule has been deleted.</p>;
  return (
    <div className="flex max-w-md flex-col gap-2 rounded-xl border bg-raised p-3">
      <div className="flex items-center gap-3">
        <span className="rounded-lg bg-accent-soft p-2 text-accent">
          <CalendarClock />
        </span>
        <Link href={`/schedules/${id}`} className="group min-w-0 flex-1">
          <span className="block truncate font-medium group-hover:underline">{schedule.name}</span>
          <span className="text-xs text-muted">{standing(schedule)}</span>
        </Link>
        <Button small icon={Zap} busy={run.isPending} onClick={() => run.mutate()}>
          Run now
        </Button>
      </div>
      <p className="text-[0.8125rem] text-muted">Try it now: what you always allow, later runs won't ask.</p>
    </div>
  );
}
