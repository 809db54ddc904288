import { CalendarClock, Plus } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { Page } from "../frame/Page";
import { Button } from "../ui/Button";
import { Empty, Failure } from "../ui/Notice";
import { Editor } from "./Editor";
import { useSchedules } from "./queries";
import { mustBeRunning, standing } from "./words";

export default function List() {
  const [, navigate] = useLocation();
  const { data: schedules, error } = useSchedules();
  const [editing, setEditing] = useState(false);
  const button = (
    <Button look="primary" icon={Plus} onClick={() => setEditing(true)}>
      New schedule
    </Button>
  );
  return (
    <Page title="Schedules">
      <Failure error={error} />
      {schedules?.length === 0 && (
        <Empty icon={CalendarClock} title="No schedules yet">
          <p className="mb-2">Have a prompt run later, or again and again. Make one here, or ask in a chat.</p>
          <p className="mb-4">{mustBeRunning}</p>
          {button}
        </Empty>
      )}
      {!!schedules?.length && (
        <div className="mb-4 flex items-start justify-between gap-6">
          <p className="text-muted">{mustBeRunning}</p>
          {button}
        </div>
      )}
      <ul aria-label="Schedules" className="flex flex-col gap-3 empty:hidden">
        {schedules?.map((schedule) => (
          <li key={schedule.id}>
            <Link
              href={`/schedules/${schedule.id}`}
              className="flex flex-col gap-1 rounded-xl border bg-raised p-4 hover:bg-hover"
            >
              <span className="truncate font-medium">{schedule.name}</span>
              <span className="text-muted">
                {schedule.when} ({schedule.zone})
              </span>
              <span className={`text-xs ${schedule.problem ? "text-danger" : "text-muted"}`}>
                {schedule.problem ?? standing(schedule)}
              </span>
            </Link>
          </li>
        ))}
      </ul>
      {editing && <Editor onSaved={({ id }) => navigate(`/schedules/${id}`)} onClose={() => setEditing(false)} />}
    </Page>
  );
}
