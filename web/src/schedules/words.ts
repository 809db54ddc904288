import type { Wire } from "../api/types";

export const mustBeRunning =
  "Schedules run only while Tidebreak is running. If it was closed or asleep, a missed schedule runs once when it is back.";

/** A time on the clocks of the offset that it came in, which is the schedule's and may not be the browser's. */
export const wallClock = (time: string) =>
  new Date(`${time.slice(0, 19)}Z`).toLocaleString(undefined, {
    timeZone: "UTC",
    weekday: "short",
    day: "numeric",
    month: "short",
    year: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });

export function standing({ paused, next: [next] }: Wire["Schedule"]) {
  if (paused) return "Paused";
  return next ? `Next: ${wallClock(next)}` : "No more runs";
}
