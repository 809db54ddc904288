import { CircleAlert, CircleCheck, CircleStop, Hand, LoaderCircle, SkipForward } from "lucide-react";
import type { Wire } from "../api/types";
import { outcomeOf } from "../inbox/runs";
import { Sentence } from "../ui/Notice";
import { when } from "../ui/text";

const icons = {
  running: <LoaderCircle className="animate-spin text-muted" />,
  waiting: <Hand className="text-accent" />,
  finished: <CircleCheck className="text-added" />,
  failed: <CircleAlert className="text-danger" />,
  stopped: <CircleStop className="text-muted" />,
  skipped: <SkipForward className="text-warn" />,
};

/** How a run stands, and why. */
export const Outcome = ({ run }: { run: Wire["Run"] }) => (
  <div className="min-w-0 flex-1 wrap-anywhere">
    <p className="flex flex-wrap items-center gap-x-2">
      {icons[run.outcome]}
      {outcomeOf(run)}
      <span className="text-xs text-muted">
        {when(run.at)}
        {run.due ? run.late && ` · was due ${when(run.due)}` : " · by hand"}
      </span>
    </p>
    {run.detail && (
      <p className="mt-1 text-muted">
        <Sentence text={run.detail} />
      </p>
    )}
  </div>
);
