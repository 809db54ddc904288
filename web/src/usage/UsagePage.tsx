import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import { useState } from "react";
import { api, body } from "../api/client";
import type { Wire } from "../api/types";
import { Page } from "../frame/Page";
import { browserZone } from "../schedules/zone";
import { Fold } from "../ui/Fold";
import { Select } from "../ui/Form";
import { Empty, Failure } from "../ui/Notice";
import { Chart, colourOf, dayName } from "./Chart";
import { Period, usualPeriod } from "./Period";
import { Line, Table } from "./Table";
import { Totals } from "./Totals";
import { count, dollars, sum, tokensOf, type Usage } from "./words";

const measures = {
  cost: { measure: (usage: Usage) => usage.cost ?? 0, show: dollars },
  tokens: { measure: tokensOf, show: (amount: number) => `${count(amount)} tokens` },
};

export default function UsagePage() {
  const [days, setDays] = useState(usualPeriod);
  const [chosen, setChosen] = useState<keyof typeof measures>();
  const query = { days, zone: browserZone() };
  const { data: report, error } = useQuery({
    queryKey: ["list", "usage", query],
    queryFn: () => body(api.GET("/api/v1/usage", { params: { query } })),
    placeholderData: keepPreviousData,
  });
  const by = chosen ?? (report?.total.cost ? "cost" : "tokens");
  return (
    <Page title="Usage">
      <div className="flex flex-col gap-6">
        <div className="flex gap-3">
          <Period days={days} onChange={setDays} />
          <Select<typeof by>
            label="Chart"
            choices={[
              ["cost", "Cost"],
              ["tokens", "Tokens"],
            ]}
            value={by}
            onChange={setChosen}
          />
        </div>
        <Failure error={error} />
        {report?.days.length === 0 && (
          <Empty icon={ChartColumn} title="No model was used in these days">
            Tokens and cost appear here by day and model, and stay when a chat is deleted.
          </Empty>
        )}
        {!!report?.days.length && <Report report={report} {...measures[by]} />}
      </div>
    </Page>
  );
}

function Report({ report, measure, show }: { report: Wire["UsageReport"] } & typeof measures.cost) {
  const models = [...Map.groupBy(report.days, (row) => row.model)]
    .map(([model, rows]) => ({ model, usage: sum(rows.map((row) => row.usage)) }))
    .sort((a, b) => measure(b.usage) - measure(a.usage));
  return (
    <>
      <Totals usage={report.total} />
      <Chart report={report} models={models.map((each) => each.model)} measure={measure} show={show} />
      <Table heading="Model">
        {models.map(({ model, usage }, rank) => (
          <Line key={model} usage={usage}>
            <span className="float-left mt-[5px] mr-2 size-2.5 rounded-sm" style={{ background: colourOf(rank) }} />
            {model}
          </Line>
        ))}
      </Table>
      <Fold line="Day by day">
        <Table heading="Day and model">
          {report.days.map(({ day, model, usage }) => (
            <Line key={day + model} usage={usage}>
              {dayName(day)} · {model}
            </Line>
          ))}
        </Table>
      </Fold>
    </>
  );
}
