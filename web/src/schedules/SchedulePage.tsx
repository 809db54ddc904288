import { CalendarClock, Pause, Pencil, Play, Trash2, Zap } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { api } from "../api/client";
import { useAction } from "../api/queries";
import type { Wire } from "../api/types";
import { modes } from "../composer/modes";
import { Page } from "../frame/Page";
import { None, Section } from "../settings/Section";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { Empty, Failure, Notice } from "../ui/Notice";
import { Editor } from "./Editor";
import { Left } from "./Left";
import { Outcome } from "./Outcome";
import { inSchedule, useRunNow, useRuns, useSchedules } from "./queries";
import { mustBeRunning, standing, wallClock } from "./words";

export default function SchedulePage({ id }: { id: string }) {
  const { data: schedules, error, isFetching } = useSchedules();
  const schedule = schedules?.find((each) => each.id === id);
  return (
    <Page title={schedule?.name ?? "Schedule"}>
      <Failure error={error} />
      {schedule ? (
        <div className="flex flex-col gap-6">
          <Controls schedule={schedule} />
          {schedule.problem && (
            <Notice tone="warn" title="Its runs are skipped">
              {schedule.problem}
            </Notice>
          )}
          <Facts schedule={schedule} />
          <p className="text-[0.8125rem] text-muted">{mustBeRunning}</p>
          <Runs id={id} />
        </div>
      ) : (
        schedules &&
        !isFetching && (
          <Empty icon={CalendarClock} title="This schedule isn't here">
            It may have been deleted. Its chats are still in the sidebar.
          </Empty>
        )
      )}
    </Page>
  );
}

function Controls({ schedule }: { schedule: Wire["Schedule"] }) {
  const [, navigate] = useLocation();
  const [dialog, setDialog] = useState<"edit" | "delete">();
  const close = () => setDialog(undefined);
  const { paused } = schedule;
  const path = inSchedule(schedule.id);
  const run = useRunNow(schedule.id);
  const toggle = useAction(() => api.PATCH("/api/v1/schedules/{schedule}", { ...path, body: { paused: !paused } }));
  const remove = useAction(async () => {
    await api.DELETE("/api/v1/schedules/{schedule}", path);
    navigate("/schedules", { replace: true });
  });
  return (
    <div className="flex flex-wrap gap-2">
      <Button look="primary" icon={Zap} busy={run.isPending} onClick={() => run.mutate()}>
        Run now
      </Button>
      {(paused || schedule.next.length > 0) && (
        <Button icon={paused ? Play : Pause} busy={toggle.isPending} onClick={() => toggle.mutate()}>
          {paused ? "Resume" : "Pause"}
        </Button>
      )}
      <Button icon={Pencil} onClick={() => setDialog("edit")}>
        Edit
      </Button>
      <Button
        look="quiet"
        icon={Trash2}
        label="Delete this schedule"
        className="ml-auto"
        onClick={() => setDialog("delete")}
      />
      {dialog === "edit" && <Editor saved={schedule} onSaved={close} onClose={close} />}
      {dialog === "delete" && (
        <Confirm
          title="Delete this schedule?"
          action="Delete"
          busy={remove.isPending}
          onConfirm={() => remove.mutate()}
          onClose={close}
        >
          “{schedule.name}” won't run again. Its chats and its project stay.
        </Confirm>
      )}
    </div>
  );
}

const Facts = ({ schedule }: { schedule: Wire["Schedule"] }) => (
  <dl className="grid grid-cols-[auto_1fr] gap-x-6 gap-y-2.5 rounded-xl border bg-raised p-4 wrap-anywhere [&>dt]:whitespace-nowrap [&>dt]:text-muted">
    <dt>When</dt>
    <dd>
      {schedule.when} ({schedule.zone})
    </dd>
    <dt>Next</dt>
    <dd className="whitespace-pre-line">{schedule.next.map(wallClock).join("\n") || standing(schedule)}</dd>
    <dt>Project</dt>
    <dd>
      {schedule.project_name ? (
        <Link href={`/projects/${schedule.project}`} className="underline">
          {schedule.project_name}
        </Link>
      ) : (
        "Deleted"
      )}
    </dd>
    <dt>Model</dt>
    <dd>{schedule.model}</dd>
    <dt>Mode</dt>
    <dd>{modes.find((mode) => mode.value === schedule.mode)?.name}</dd>
    <dt>Prompt</dt>
    <dd className="whitespace-pre-wrap">{schedule.prompt}</dd>
  </dl>
);

function Runs({ id }: { id: string }) {
  const { data: runs, error } = useRuns(id);
  return (
    <Section
      title="Runs"
      about="Approvals wait in the Inbox. To give them beforehand, use Run now, and let “Always” last for the whole project."
    >
      <Failure error={error} />
      {runs?.length === 0 && <None>It has not run yet.</None>}
      <ul aria-label="Runs" className="listing empty:hidden">
        {runs?.map((run) => (
          <li key={run.id} className="flex flex-col gap-1.5">
            <div className="flex items-start gap-3">
              <Outcome run={run} />
              {run.chat && (
                <Link href={`/chats/${run.chat}`} className="whitespace-nowrap underline">
                  Open chat
                </Link>
              )}
            </div>
            <Left run={run} />
          </li>
        ))}
      </ul>
    </Section>
  );
}
