import { Folder, Globe } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { useAction, useForm } from "../api/queries";
import type { Wire } from "../api/types";
import { useArmed } from "../cards/Frame";
import { Visible } from "../cards/Visible";
import { FolderPicker } from "../composer/FolderPicker";
import { Editor } from "../rest/Editor";
import { useApis } from "../rest/queries";
import { None } from "../settings/Section";
import { useIsMember } from "../team/account";
import { Button } from "../ui/Button";
import { Actions } from "../ui/Dialog";
import { Failure, Notice, Sentence } from "../ui/Notice";
import { Badge, Chip } from "./marks";
import { inApp } from "./queries";

type App = Wire["AppDetail"];

/** Stands where the app would, so none of its code has loaded. Give it the app's terms as its key. */
export function Consent({ app, onDecline }: { app: App; onDecline(): void }) {
  const armed = useArmed();
  const grant = useForm(() => api.PUT("/api/v1/apps/{app}/grant", { ...inApp(app.id), body: { terms: app.terms } }));
  return (
    <div className="flex-1 overflow-y-auto p-4 sm:p-6">
      <section
        aria-label="Consent"
        data-one-click
        className="mx-auto flex max-w-xl flex-col gap-4 rounded-2xl border border-edge bg-raised p-5 shadow-card sm:mt-[4dvh]"
      >
        <div className="flex items-center gap-3">
          <Badge name={app.name} />
          <div className="min-w-0">
            <h2 className="text-base font-semibold wrap-anywhere">
              Let <Visible text={app.name} /> run?
            </h2>
            <p className="text-muted">
              {app.reason ?? "It doesn't run until you agree. This is all that it could reach."}
            </p>
          </div>
        </div>
        {app.shared_by && (
          <p className="wrap-anywhere">
            Shared by {app.shared_by}. It acts as you, and they can change its code without asking you again.
          </p>
        )}
        <Reach app={app} />
        <p className="text-[0.8125rem] text-muted">
          It can do these without asking again, until you revoke them. It has no network and never sees a credential.
          What it shows is its own word, not Tidebreak's.
        </p>
        <Failure error={grant.error} />
        <Actions>
          <Button onClick={onDecline}>Decline</Button>
          <Button
            look="primary"
            disabled={app.access.some((access) => access.problem)}
            aria-disabled={!armed}
            busy={grant.isPending}
            onClick={() => armed && grant.mutate()}
          >
            Grant and open
          </Button>
        </Actions>
      </section>
    </div>
  );
}

export function Access({ app }: { app: App }) {
  const revoke = useAction(() => api.DELETE("/api/v1/apps/{app}/grant", inApp(app.id)));
  return (
    <div className="flex flex-col gap-4">
      <div className="flex items-center justify-between gap-3">
        <p className="text-muted">{app.granted ? "You have granted this." : "None of this is granted."}</p>
        {app.granted && (
          <Button busy={revoke.isPending} onClick={() => revoke.mutate()}>
            Revoke access
          </Button>
        )}
      </div>
      <Reach app={app} />
    </div>
  );
}

function Reach({ app }: { app: App }) {
  return (
    <>
      {app.access.length === 0 && <None>No folder and no connected app: only its own storage.</None>}
      <ul className="listing empty:hidden">
        {app.access.map((access) => (
          <Connection key={access.name} app={app.id} access={access} />
        ))}
      </ul>
      {app.warning && (
        <Notice tone="warn" title="It can read a folder and send data out">
          <Visible text={app.warning} />
        </Notice>
      )}
    </>
  );
}

const kinds = { api: "connected app", folder: "folder", gateway: "through your organisation" };

function Connection({ app, access }: { app: string; access: Wire["AppAccess"] }) {
  const isMember = useIsMember();
  const [picking, setPicking] = useState(false);
  const choose = useAction((path: string) =>
    api.PUT("/api/v1/apps/{app}/folders", { ...inApp(app), body: { name: access.name, path } }),
  );
  const isFolder = access.kind === "folder";
  const isAbsent = access.kind === "api" && !access.where;
  const Icon = isFolder ? Folder : Globe;
  return (
    <li aria-label={access.name} className="flex flex-col gap-2.5">
      <div className="flex items-start gap-2.5">
        <Icon className="mt-0.5 text-muted" />
        <div className="min-w-0 flex-1 wrap-anywhere">
          <h3 className="font-medium">
            <Visible text={access.name} /> <span className="font-normal text-muted">{kinds[access.kind]}</span>
          </h3>
          <p className="font-mono text-xs text-muted">
            <Visible text={access.where ?? ""} />
          </p>
        </div>
        {access.changed && !(access.kind === "gateway" && access.problem) && <Chip tone="note">Reconfigured</Chip>}
        {isFolder && !isMember && (
          <Button small look={access.where ? "quiet" : "plain"} onClick={() => setPicking(true)}>
            {access.where ? "Change…" : "Choose…"}
          </Button>
        )}
        {isAbsent && <Adding name={access.name} />}
      </div>
      {access.problem && (
        <Notice tone={isFolder || isAbsent ? "warn" : "danger"}>
          <Sentence text={isAbsent ? "Connect it first, with your own credential." : access.problem} />
        </Notice>
      )}
      <ul className="flex flex-col gap-2 pl-6.5 text-[0.8125rem]">
        {access.operations.map((operation) => (
          <li key={operation.id} className="flex flex-wrap items-start gap-x-1.5 wrap-anywhere">
            <span className="min-w-0 flex-1">
              <Visible text={operation.summary || operation.id} />
            </span>
            {operation.new && <Chip tone="note">New</Chip>}
            {operation.writes && <Chip tone="warn">Writes</Chip>}
            {operation.route && (
              <span className="w-full font-mono text-xs text-muted">
                <Visible text={operation.summary ? `${operation.route} · ${operation.id}` : operation.route} />
              </span>
            )}
          </li>
        ))}
      </ul>
      {picking && (
        <FolderPicker
          title={`Choose the folder for ${access.name}`}
          onPick={({ path }) => choose.mutate(path)}
          onClose={() => setPicking(false)}
        />
      )}
    </li>
  );
}

/** Connects what an app names without leaving its sheet. The agent may have left a draft of that name. */
function Adding({ name }: { name: string }) {
  const [open, setOpen] = useState(false);
  const apis = useApis().data;
  return (
    <>
      <Button small onClick={() => setOpen(true)}>
        Connect…
      </Button>
      {open && apis && (
        <Editor connected={apis.find((each) => each.name === name)} name={name} onClose={() => setOpen(false)} />
      )}
    </>
  );
}
