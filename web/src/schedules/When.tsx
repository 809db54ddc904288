import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import { Field, Select } from "../ui/Form";
import { Sentence } from "../ui/Notice";
import { dayNames, type Pattern, phrase, type Timing } from "./timing";
import { wallClock } from "./words";

const patterns: [Pattern, string][] = [
  ["daily", "Every day"],
  ["weekdays", "On weekdays"],
  ["weekly", "On chosen days"],
  ["monthly", "Every month"],
  ["interval", "At an interval"],
  ["once", "Once"],
];

interface Props {
  timing: Timing;
  zone: string;
  onChange(timing: Timing): void;
  onZone(zone: string): void;
}

/** Chooses the times, and has the server say them back. */
export function When({ timing, zone, onChange, onZone }: Props) {
  const { pattern, days } = timing;
  const set = (change: Partial<Timing>) => onChange({ ...timing, ...change });
  const query = { when: phrase(timing), zone };
  const { data: forecast, error } = useQuery({
    queryKey: ["forecast", query],
    queryFn: () => body(api.GET("/api/v1/schedule-forecast", { params: { query } })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const zones = [...new Set([zone, "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();
  return (
    <>
      <div className="grid grid-cols-2 gap-3">
        <Select label="Repeat" choices={patterns} value={pattern} onChange={(pattern) => set({ pattern })} />
        <Select
          label="Time zone"
          choices={zones.map((name) => [name, name.replaceAll("_", " ")])}
          value={zone}
          onChange={onZone}
        />
        {pattern === "once" && (
          <Field label="Date" type="date" required value={timing.date} onChange={(date) => set({ date })} />
        )}
        {pattern === "monthly" && (
          <Field
            label="Day"
            hint="A shorter month uses its last day."
            type="number"
            required
            min={1}
            max={31}
            value={timing.day}
            onChange={(day) => set({ day })}
          />
        )}
        {pattern === "weekly" && (
          <fieldset aria-label="Days" className="col-span-2 flex flex-wrap gap-x-3 gap-y-1">
            {[1, 2, 3, 4, 5, 6, 0].map((day) => (
              <label key={day} className="flex cursor-pointer items-center gap-1.5 py-1">
                <input
                  type="checkbox"
                  className="size-4"
                  aria-label={dayNames[day]}
                  checked={days.includes(day)}
                  onChange={(event) =>
                    set({ days: event.target.checked ? [...days, day] : days.filter((each) => each !== day) })
                  }
                />
                {dayNames[day]?.slice(0, 3)}
              </label>
            ))}
          </fieldset>
        )}
        {pattern === "interval" ? (
          <>
            <Field
              label="Every"
              type="number"
              required
              min={1}
              value={timing.count}
              onChange={(count) => set({ count })}
            />
            <Select
              label="Unit"
              choices={[
                ["minutes", "minutes"],
                ["hours", "hours"],
              ]}
              value={timing.unit}
              onChange={(unit) => set({ unit })}
            />
          </>
        ) : (
          <Field label="At" type="time" required value={timing.time} onChange={(time) => set({ time })} />
        )}
      </div>
      <div role="status" className="rounded-lg border bg-sunken px-3 py-2 wrap-anywhere">
        {error ? (
          // The forms that can be typed are no help beside these controls.
          <Sentence text={error.message.replace(/ Write it like .*/, "")} />
        ) : (
          <>
            <p className="font-medium">{forecast?.when}</p>
            <ul aria-label="Next runs" className="text-[0.8125rem] text-muted">
              {forecast?.next.map((time) => (
                <li key={time}>{wallClock(time)}</li>
              ))}
            </ul>
          </>
        )}
      </div>
    </>
  );
}
