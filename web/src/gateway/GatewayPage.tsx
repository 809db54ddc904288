import { Plus } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { useAction, useList } from "../api/queries";
import type { Wire } from "../api/types";
import { Entry, None, Section } from "../settings/Section";
import { audienceName } from "../team/AudienceFields";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { Failure, Notice, Sentence } from "../ui/Notice";
import { GrantForm } from "./GrantForm";
import { Usage } from "./Usage";

export default function GatewayPage() {
  const { data: grants, error } = useList("gateway grants", () => api.GET("/api/v1/gateway-grants"));
  const [adding, setAdding] = useState(false);
  return (
    <>
      <Section
        title="Grants"
        about="People use these here, or from their own Tidebreak. The keys never leave this server. The first model granted to someone is their default."
        action={
          <Button icon={Plus} onClick={() => setAdding(true)}>
            Add a grant
          </Button>
        }
      >
        <Failure error={error} />
        {grants?.length === 0 && <None>Nothing is granted yet.</None>}
        <ul aria-label="Grants" className="listing empty:hidden">
          {grants?.map((grant) => (
            <Line key={grant.id} grant={grant} />
          ))}
        </ul>
        {adding && <GrantForm onClose={() => setAdding(false)} />}
      </Section>
      <Usage />
    </>
  );
}

function Line({ grant }: { grant: Wire["GatewayGrant"] }) {
  const [asking, setAsking] = useState(false);
  const name = grant.model ?? grant.api;
  const withdraw = useAction(() =>
    api.DELETE("/api/v1/gateway-grants/{grant}", { params: { path: { grant: grant.id } } }),
  );
  return (
    <li aria-label={name} className="flex flex-col gap-2">
      <Entry
        title={name}
        detail={[audienceName(grant.to), grant.operations?.join(", "), `by ${grant.by}`].filter(Boolean).join(" · ")}
      >
        <Button small onClick={() => setAsking(true)}>
          Withdraw
        </Button>
      </Entry>
      {grant.problem && (
        <Notice tone="warn">
          <Sentence text={grant.problem} />
        </Notice>
      )}
      {asking && (
        <Confirm
          title={`Withdraw ${name}?`}
          action="Withdraw"
          busy={withdraw.isPending}
          onConfirm={() => withdraw.mutate()}
          onClose={() => setAsking(false)}
        >
          {audienceName(grant.to)} loses it at once, unless another grant gives it too.{" "}
          {grant.model ? "Replies under way are cut off." : "Apps that use it stop."}
        </Confirm>
      )}
    </li>
  );
}
