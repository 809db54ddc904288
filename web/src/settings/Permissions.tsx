import { Link } from "wouter";
import { api } from "../api/client";
import { useAction, useChangeSettings, useFolders, useGrants, useList, useSettings } from "../api/queries";
import type { Wire } from "../api/types";
import { describeGrant } from "../cards/Approvals";
import { Visible } from "../cards/Visible";
import { useAccount, useIsMember } from "../team/account";
import { Button } from "../ui/Button";
import { Switch } from "../ui/Form";
import { chatTitle, when } from "../ui/text";
import { Entry, None, Section } from "./Section";

export default function Permissions() {
  const grants = useGrants().data;
  const isMember = useIsMember();
  const folders = useFolders().data;
  const disconnect = useAction(
    ({ chat, project, path }: Wire["ConnectedFolder"]): Promise<unknown> =>
      project
        ? api.DELETE("/api/v1/projects/{project}/folders", { params: { path: { project }, query: { path } } })
        : api.DELETE("/api/v1/chats/{chat}/folders", { params: { path: { chat }, query: { path } } }),
  );
  return (
    <>
      <Section title="Standing grants" about="What a chat may do without asking, because you chose “Always allow”.">
        <GrantList grants={grants} />
      </Section>
      {!(isMember && !folders?.length) && (
        <Section title="Connected folders" about="What each chat can reach. Disconnecting a folder ends its grant too.">
          {folders?.length === 0 && <None>No folder is connected. Connect one from a chat's composer.</None>}
          <ul className="listing empty:hidden">
            {folders?.map((folder) => (
              <li key={(folder.project ?? folder.chat) + folder.path}>
                <Entry
                  title={folder.path}
                  detail={
                    <>
                      {folder.writable ? "Read and write" : "Read only"} · <Place {...folder} />
                    </>
                  }
                >
                  <Button small onClick={() => disconnect.mutate(folder)}>
                    Disconnect
                  </Button>
                </Entry>
              </li>
            ))}
          </ul>
        </Section>
      )}
      <Sandbox />
    </>
  );
}

export function GrantList({ grants }: { grants: Wire["StandingGrant"][] | undefined }) {
  const revoke = useAction((grant: string) => api.DELETE("/api/v1/grants/{grant}", { params: { path: { grant } } }));
  return (
    <>
      {grants?.length === 0 && <None>There are no standing grants.</None>}
      <ul className="listing empty:hidden">
        {grants?.map((grant) => (
          <li key={grant.id}>
            <Entry
              title={<Visible text={describeGrant(grant).replace(/^./, (first) => first.toUpperCase())} />}
              detail={
                <>
                  {grant.lapsed && <span className="text-warn">Covers nothing, since the API has changed · </span>}
                  <Place {...grant} />
                </>
              }
            >
              <Button small onClick={() => revoke.mutate(grant.id ?? "")}>
                Revoke
              </Button>
            </Entry>
          </li>
        ))}
      </ul>
    </>
  );
}

function Sandbox() {
  const sandbox = useList("sandbox", () => api.GET("/api/v1/sandbox")).data;
  const trusts = useSettings().data?.trusts_unconfined;
  const change = useChangeSettings();
  const team = useAccount()?.team;
  const asking = "Ask before every unconfined command";
  return (
    <Section title="Commands" about="A sandbox keeps a command to its workspace, and to what its card lists.">
      {sandbox && (
        <ul className="listing">
          <li>
            <Entry
              title={
                sandbox.problem ? (
                  <span className="text-warn">
                    No sandbox: {team ? "no command can run" : "commands run unconfined"}
                  </span>
                ) : (
                  `Sandbox: ${sandbox.name}`
                )
              }
              detail={sandbox.problem ?? "It works on this machine, and every command runs in it."}
            />
          </li>
          {!team && (
            <li>
              <Entry title={asking} detail="Where there is no sandbox, a command asks even in Allow all.">
                <Switch
                  label={asking}
                  checked={!trusts}
                  onChange={(asks) => change.mutate({ trusts_unconfined: !asks })}
                />
              </Entry>
            </li>
          )}
        </ul>
      )}
    </Section>
  );
}

const Place = (place: Pick<Wire["StandingGrant"], "chat" | "chat_title" | "project" | "project_name" | "since">) => (
  <>
    <Link
      href={place.project ? `/projects/${place.project}` : `/chats/${place.chat}`}
      className="underline underline-offset-2 hover:text-ink"
    >
      {place.project ? `Every chat in ${place.project_name}` : chatTitle(place.chat_title)}
    </Link>{" "}
    · {when(place.since)}
  </>
);
