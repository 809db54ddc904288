import {
  Download,
  Ellipsis,
  HistoryIcon,
  LayoutGrid,
  ListOrdered,
  Pencil,
  ShieldCheck,
  Trash2,
  Users,
} from "lucide-react";
import { useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { api, Problem } from "../api/client";
import { useAction } from "../api/queries";
import type { Wire } from "../api/types";
import { addToDraft } from "../composer/draft";
import { Aside } from "../frame/Aside";
import { Header, Page } from "../frame/Page";
import { useAccount } from "../team/account";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { Menu, MenuItem } from "../ui/Menu";
import { Empty, Failure } from "../ui/Notice";
import { Scroller } from "../ui/Scroller";
import { plural } from "../ui/text";
import { Access } from "./Access";
import { exportFolder } from "./folder";
import { History } from "./History";
import { Log } from "./Log";
import { inApp, useApp } from "./queries";
import { Share } from "./Share";
import { Stage } from "./Stage";

const allSides = [
  { key: "share", name: "Share", icon: Users, View: Share },
  { key: "access", name: "Access", icon: ShieldCheck, View: Access },
  { key: "history", name: "History", icon: HistoryIcon, View: History },
  { key: "calls", name: "Calls", icon: ListOrdered, View: Log },
];

export default function AppPage({ id }: { id: string }) {
  const [path, navigate] = useLocation();
  const [query] = useSearchParams();
  const team = useAccount()?.team;
  const { data: app, error } = useApp(id);
  if (error instanceof Problem && error.status === 404) {
    return (
      <Page title="No such app">
        <Empty icon={LayoutGrid} title="This app isn't here">
          It may have been deleted{team && ", or is no longer shared with you"}. Your others are under Apps.
        </Empty>
      </Page>
    );
  }
  if (!app) {
    return (
      <Page title="">
        <Failure error={error} />
      </Page>
    );
  }
  const hidden: Record<string, boolean> = { share: !!app.shared_by, history: !!app.shared_by };
  const sides = allSides.filter(({ key }) => !hidden[key]);
  const side = sides.find(({ key }) => query.has(key));
  return (
    <>
      <div className={`flex min-w-0 flex-1 flex-col ${side ? "max-lg:hidden" : ""}`}>
        <Header title={app.name}>
          {sides.map((each) => (
            <Button
              key={each.key}
              look="quiet"
              icon={each.icon}
              aria-pressed={each === side}
              className="-mr-1 px-2! aria-pressed:bg-hover aria-pressed:text-ink"
              onClick={() => navigate(each === side ? path : `${path}?${each.key}`, { replace: true })}
            >
              <span className="max-sm:sr-only">{each.name}</span>
            </Button>
          ))}
          <Options app={app} />
        </Header>
        <Stage app={app} onDecline={() => navigate("/apps")} />
      </div>
      {side && (
        <Aside key={side.key} title={side.name} width="lg:max-w-md" onClose={() => navigate(path, { replace: true })}>
          <Scroller label={side.name} className="flex-1 p-4">
            <side.View app={app} />
          </Scroller>
        </Aside>
      )}
    </>
  );
}

function Options({ app }: { app: Wire["AppDetail"] }) {
  const [, navigate] = useLocation();
  const team = useAccount()?.team;
  const [deleting, setDeleting] = useState(false);
  const save = useAction(() => exportFolder(app.id, app.revisions));
  const remove = useAction(async () => {
    await api.DELETE("/api/v1/apps/{app}", inApp(app.id));
    navigate("/apps");
  });
  const verb = app.shared_by ? "Remove" : "Delete";
  const revise = () => {
    addToDraft("new", `Change the app ${app.name} (${app.id}):`);
    navigate("/");
  };
  return (
    <>
      <Menu align="end" trigger={<Button look="quiet" icon={Ellipsis} label={`Options for ${app.name}`} />}>
        {!app.shared_by && (
          <MenuItem icon={Pencil} onSelect={revise}>
            Ask for a change
          </MenuItem>
        )}
        <MenuItem icon={Download} onSelect={() => save.mutate()}>
          Export
        </MenuItem>
        <MenuItem icon={Trash2} onSelect={() => setDeleting(true)}>
          {verb}
        </MenuItem>
      </Menu>
      {deleting && (
        <Confirm
          title={`${verb} ${app.name}?`}
          action={verb}
          busy={remove.isPending}
          onConfirm={() => remove.mutate()}
          onClose={() => setDeleting(false)}
        >
          {app.shared_by ? (
            "It leaves your library, and your consent, your log and all that it has stored for you are deleted. To have it back, open its link and grant it again."
          ) : (
            <>
              Its {plural(app.revisions, "revision")}, its log and all that it has stored are deleted for good
              {team && ", also for anyone it is shared with"}. Your folders and connected apps stay as they are.
            </>
          )}
        </Confirm>
      )}
    </>
  );
}
