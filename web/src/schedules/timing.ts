import type { Wire } from "../api/types";

export type Pattern = "daily" | "weekdays" | "weekly" | "monthly" | "interval" | "once";

/** What the form holds, for every pattern at once, so that trying another loses nothing. */
export interface Timing {
  pattern: Pattern;
  time: string;
  days: number[];
  day: string;
  date: string;
  count: string;
  unit: "minutes" | "hours";
}

export const dayNames = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

function patternOf({ repeat, weekdays = [] }: Wire["Recurrence"]): Pattern {
  if (weekdays.length === 7) return "daily";
  return weekdays.join() === "1,2,3,4,5" ? "weekdays" : repeat;
}

export function timingOf(saved?: Wire["Recurrence"]): Timing {
  const minutes = saved?.minutes ?? 60;
  return {
    pattern: saved ? patternOf(saved) : "daily",
    time: saved?.time ?? "09:00",
    days: saved?.weekdays ?? [1],
    day: String(saved?.day ?? 1),
    date: saved?.date ?? new Date(Date.now() + 86_400_000).toLocaleDateString("sv"), // Swedish dates are ISO's.
    count: String(minutes % 60 ? minutes : minutes / 60),
    unit: minutes % 60 ? "minutes" : "hours",
  };
}

/** The words that the server reads. */
export const phrase = ({ pattern, time, days, day, date, count, unit }: Timing) =>
  ({
    daily: `daily ${time}`,
    weekdays: `weekdays ${time}`,
    weekly: `${days.map((each) => dayNames[each]).join(", ")} ${time}`,
    monthly: `monthly ${day} ${time}`,
    interval: `every ${count} ${unit}`,
    once: `${date} ${time}`,
  })[pattern];
