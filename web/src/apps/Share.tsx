import { Download } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { useAction, useForm, useList } from "../api/queries";
import type { Wire } from "../api/types";
import { Entry, None } from "../settings/Section";
import { type Audience, AudienceFields, audienceName } from "../team/AudienceFields";
import { useAccount } from "../team/account";
import { Button } from "../ui/Button";
import { Form } from "../ui/Form";
import { Failure } from "../ui/Notice";
import { exportFolder } from "./folder";
import { inApp } from "./queries";

type Props = { app: Wire["AppDetail"] };

export const Share = ({ app }: Props) => (useAccount()?.team ? <WithTeam app={app} /> : <AsFile app={app} />);

function AsFile({ app }: Props) {
  const save = useAction(() => exportFolder(app.id, app.revisions));
  return (
    <div className="flex flex-col gap-4">
      <p className="text-muted">
        Send it as a zip file, which they import under Apps in their own Tidebreak. They get its code, and consent for
        themselves. None of your credentials, folders or storage goes with it.
      </p>
      <Button look="primary" icon={Download} className="self-end" busy={save.isPending} onClick={() => save.mutate()}>
        Save the zip file
      </Button>
    </div>
  );
}

function WithTeam({ app }: Props) {
  const [audience, setAudience] = useState<Audience>({ user: "" });
  const { data, error } = useList(`shares of ${app.id}`, () => api.GET("/api/v1/apps/{app}/shares", inApp(app.id)));
  const share = useForm(() => api.POST("/api/v1/apps/{app}/shares", { ...inApp(app.id), body: audience }));
  const unshare = useAction((query: Audience) =>
    api.DELETE("/api/v1/apps/{app}/shares", { params: { path: { app: app.id }, query } }),
  );
  return (
    <div className="flex flex-col gap-4">
      <p className="text-muted">
        They get its code, now and as you revise it. Each consents for themselves, and uses their own connected apps,
        grants and storage. None of yours goes with it.
      </p>
      <Form onSubmit={() => share.mutate(undefined, { onSuccess: () => setAudience({ user: "" }) })}>
        <AudienceFields value={audience} onChange={setAudience} />
        <Failure error={share.error ?? error} />
        <Button type="submit" look="primary" className="self-end" busy={share.isPending}>
          Share it
        </Button>
      </Form>
      {data?.length === 0 && <None>Only you have it.</None>}
      <ul aria-label="Shared with" className="listing empty:hidden">
        {data?.map((each) => (
          <li key={audienceName(each)}>
            <Entry title={audienceName(each)} detail="Can read and run it">
              <Button small aria-label={`Unshare: ${audienceName(each)}`} onClick={() => unshare.mutate(each)}>
                Unshare
              </Button>
            </Entry>
          </li>
        ))}
      </ul>
    </div>
  );
}
