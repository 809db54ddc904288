import { useState } from "react";
import { api } from "../api/client";
import { useList } from "../api/queries";
import type { Wire } from "../api/types";
import { None, Section } from "../settings/Section";
import { Select } from "../ui/Form";
import { Failure } from "../ui/Notice";
import { dayName } from "../usage/Chart";
import { Period, usualPeriod } from "../usage/Period";
import { Line, Table } from "../usage/Table";
import { Totals } from "../usage/Totals";
import { sum, tokensOf } from "../usage/words";

type Use = Wire["GatewayUse"];

const groupings = {
  User: (use: Use) => use.user,
  Model: (use: Use) => use.model,
  Day: (use: Use) => use.day,
};

const shown = 400;

export function Usage() {
  const [days, setDays] = useState(usualPeriod);
  const [by, setBy] = useState<keyof typeof groupings>("User");
  const { data, error } = useList(`gateway usage of ${days}`, () =>
    api.GET("/api/v1/gateway-usage", { params: { query: { days } } }),
  );
  const rows = [...Map.groupBy(data ?? [], groupings[by])].map(([name, uses]) => ({
    name,
    usage: sum(uses.map(({ usage }) => usage)),
  }));
  if (by !== "Day")
    rows.sort((a, b) => (b.usage.cost ?? 0) - (a.usage.cost ?? 0) || tokensOf(b.usage) - tokensOf(a.usage));
  return (
    <Section title="Usage" about="Of granted models, as this server counted it. Days are in UTC.">
      <div className="flex gap-3">
        <Period days={days} onChange={setDays} />
        <Select<typeof by>
          label="By"
          choices={(["User", "Model", "Day"] as const).map((name) => [name, name])}
          value={by}
          onChange={setBy}
        />
      </div>
      <Failure error={error} />
      {data?.length === 0 && <None>No granted model was used in these days.</None>}
      {rows.length > 0 && (
        <>
          <Totals usage={sum(rows.map(({ usage }) => usage))} />
          <Table heading={by}>
            {rows.slice(0, shown).map(({ name, usage }) => (
              <Line key={name} usage={usage}>
                {by === "Day" ? dayName(name) : name}
              </Line>
            ))}
          </Table>
        </>
      )}
      {rows.length > shown && (
        <p className="text-muted">
          These are the first {shown}. <code>tidebreak gateway usage</code> lists all.
        </p>
      )}
    </Section>
  );
}
