import {
  Archive,
  CalendarClock,
  ChartColumn,
  CircleUser,
  History,
  Inbox,
  LayoutGrid,
  Library,
  type LucideIcon,
  Search,
  Settings,
  SquarePen,
} from "lucide-react";
import { memo, type ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { useChats, useProjects, useWaiting } from "../api/queries";
import type { Wire } from "../api/types";
import { useApps } from "../apps/queries";
import { ChatMenu } from "../chat/ChatMenu";
import { useInboxCount } from "../inbox/runs";
import { nameOf, useAccount } from "../team/account";
import { Button, Spinner } from "../ui/Button";
import { chatTitle, modifier } from "../ui/text";
import { paletteOpen } from "./Palette";

const line =
  "flex h-8.5 items-center gap-2.5 rounded-lg px-2.5 -outline-offset-2 hover:bg-hover aria-[current]:bg-hover aria-[current]:font-medium";

const shownApps = 4;
const shownInProject = 5;

/** A background agent's id starts with that of the chat that it belongs to. */
const headOf = (id: string) => id.split("_")[0];

export function Sidebar() {
  const [path] = useLocation();
  const account = useAccount();
  const waiting = useInboxCount();
  const asking = new Set(useWaiting().data?.map(({ chat }) => headOf(chat)));
  const { data: chats, hasNextPage, fetchNextPage } = useChats();
  const apps = useApps().data?.slice(0, shownApps);
  const projects = useProjects().data;
  const grouped = Map.groupBy(chats ?? [], (chat) => projects?.find(({ id }) => id === chat.project));
  const lineOf = (chat: Wire["Summary"]) => (
    <ChatLine key={chat.id} chat={chat} waiting={asking.has(chat.id)} current={headOf(path) === `/chats/${chat.id}`} />
  );
  // A project shows its latest chats, and any other that is open or needs the user.
  const isShown = (chat: Wire["Summary"], i: number) =>
    i < shownInProject || chat.status !== "idle" || headOf(path) === `/chats/${chat.id}`;
  const here =
    path.startsWith("/projects/") || apps?.some((app) => path === `/apps/${app.id}`) ? undefined : path.split("/")[1];
  const place = (href: string, Icon: LucideIcon, name: string, beside?: ReactNode) => (
    <Link href={href} aria-current={here === href.split("/")[1] ? "page" : undefined} className={line}>
      <Icon className="text-muted" />
      <span className="flex-1">{name}</span>
      {beside}
    </Link>
  );
  return (
    <nav aria-label="Sidebar" className="flex min-h-0 flex-1 flex-col gap-0.5 bg-side p-2">
      <p className="mb-1.5 flex h-8 items-center gap-2 px-2 text-[0.9375rem] font-semibold tracking-tight">
        <img src="/icon.svg" alt="" className="size-5" />
        Tidebreak
      </p>
      {place("/", SquarePen, "New chat")}
      <button type="button" className={line} onClick={() => paletteOpen.set(true)}>
        <Search className="text-muted" />
        <span className="flex-1 text-left">Find</span>
        <kbd className="font-sans text-xs text-muted max-md:hidden">{modifier}K</kbd>
      </button>
      {place(
        "/inbox",
        Inbox,
        "Inbox",
        !!waiting && (
          <span className="min-w-5 rounded-full bg-accent px-1.5 text-center text-xs leading-5 font-semibold text-on-accent">
            {waiting}
          </span>
        ),
      )}
      {place("/projects", Library, "Projects")}
      {place("/schedules", CalendarClock, "Schedules")}
      {place("/apps", LayoutGrid, "Apps")}
      {apps?.map((app) => (
        <Link
          key={app.id}
          href={`/apps/${app.id}`}
          aria-current={path === `/apps/${app.id}` ? "page" : undefined}
          className={`${line} h-7.5! shrink-0 pl-9`}
        >
          <span className="truncate">{app.name}</span>
        </Link>
      ))}
      <div className="-mx-2 mt-4 flex-1 overflow-y-auto px-2">
        {projects?.map((project) => (
          <div key={project.id} className="mb-3">
            <Link
              href={`/projects/${project.id}`}
              aria-current={path === `/projects/${project.id}` ? "page" : undefined}
              className={`${line} h-7! gap-1.5! text-xs font-medium text-muted`}
            >
              <Library className="size-3.5" />
              <span className="truncate">{project.name}</span>
            </Link>
            <ul aria-label={project.name} className="mt-px flex flex-col gap-px empty:hidden">
              {grouped.get(project)?.filter(isShown).map(lineOf)}
            </ul>
          </div>
        ))}
        <h2 className="px-2.5 pb-1.5 text-xs font-medium text-muted">Chats</h2>
        {chats && !grouped.has(undefined) && (
          <p className="px-2.5 py-1 text-muted">{chats.length ? "None outside projects" : "None yet"}</p>
        )}
        <ul className="flex flex-col gap-px">{grouped.get(undefined)?.map(lineOf)}</ul>
        {hasNextPage && (
          <Button small look="quiet" className="m-0.5" onClick={() => fetchNextPage()}>
            Show more
          </Button>
        )}
      </div>
      <div className="flex flex-col gap-0.5 border-t pt-2">
        {place("/archived", Archive, "Archived")}
        {place("/activity", History, "Activity")}
        {place("/usage", ChartColumn, "Usage")}
        {place("/settings/models", Settings, "Settings")}
        {account?.team && (
          <Link href="/settings/account" title={account.user.email} className={line}>
            <CircleUser className="text-muted" />
            <span className="sr-only">Signed in as</span>
            <span className="flex-1 truncate">{nameOf(account.user)}</span>
          </Link>
        )}
      </div>
    </nav>
  );
}

const ChatLine = memo(function ChatLine({
  chat,
  waiting,
  current,
}: {
  chat: Wire["Summary"];
  waiting: boolean;
  current: boolean;
}) {
  return (
    <li className="group relative">
      <Link
        href={`/chats/${chat.id}`}
        aria-current={current ? "page" : undefined}
        className={`${line} group-focus-within:pr-9 group-hover:pr-9 group-has-data-[state=open]:pr-9`}
      >
        <span className="flex-1 truncate">{chatTitle(chat.title)}</span>
        {chat.status === "running" && !waiting && (
          <span role="img" aria-label="Running" title="Running" className="text-muted *:size-3.5">
            <Spinner />
          </span>
        )}
        {waiting && (
          <span
            role="img"
            aria-label="Waiting for you"
            title="Waiting for you"
            className="m-[3px] size-2 shrink-0 rounded-full bg-accent"
          />
        )}
      </Link>
      <ChatMenu
        chat={chat}
        className="absolute top-[3px] right-1 opacity-0 group-focus-within:opacity-100 group-hover:opacity-100 data-[state=open]:opacity-100 pointer-coarse:hidden"
      />
    </li>
  );
});
