import { api } from "../api/client";
import { useStandingList, useWaiting } from "../api/queries";
import type { Wire } from "../api/types";

export const useNotices = () => useStandingList("notices", () => api.GET("/api/v1/inbox/notices"));

export const hasEnded = (run: Wire["Run"]) => run.outcome !== "waiting" && run.outcome !== "running";

/** How much the Inbox holds. A run that waits is counted by its cards. */
export const useInboxCount = () =>
  (useWaiting().data?.reduce((sum, { cards }) => sum + cards, 0) ?? 0) +
  (useNotices().data?.filter(hasEnded).length ?? 0);

export const outcomeOf = ({ outcome, times }: Wire["Run"]) =>
  ({
    running: "Running",
    waiting: "Waiting for you",
    finished: "Finished",
    failed: "Failed",
    stopped: "Stopped",
    skipped: times > 1 ? `Skipped ${times} times` : "Skipped",
  })[outcome];
