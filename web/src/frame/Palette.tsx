import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import {
  Archive,
  CalendarClock,
  ChartColumn,
  Compass,
  Cpu,
  FolderPlus,
  History,
  Inbox,
  LayoutGrid,
  Library,
  type LucideIcon,
  MessageSquare,
  Moon,
  Settings,
  ShieldCheck,
  Shrink,
  Square,
  SquarePen,
  Sun,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation, useRoute } from "wouter";
import { api, body } from "../api/client";
import { useChangeChat, useChat, useProjects } from "../api/queries";
import type { Chat } from "../api/types";
import { useApps } from "../apps/queries";
import { focusCard } from "../cards/Cards";
import { useChatActions } from "../chat/ChatMenu";
import { modes } from "../composer/modes";
import { theme } from "../settings/Appearance";
import { useSettingsPages } from "../settings/Settings";
import { useIsMember } from "../team/account";
import { Dialog } from "../ui/Dialog";
import { observable } from "../ui/stored";
import { chatTitle, modifier } from "../ui/text";
import { useTour } from "../welcome/tour";
import { firstFound, hasWords, useChatsTitled, useSettled } from "./finding";

export const paletteOpen = observable(false);

const press = (id: string) => () => document.getElementById(id)?.click();

/** The shortcuts that work everywhere, each with Ctrl or ⌘. */
export function onShortcut(event: KeyboardEvent, navigate: (path: string) => void) {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  const action = {
    k: () => paletteOpen.set(!paletteOpen.get()),
    O: () => navigate("/"),
    j: focusCard,
    ".": press("stop"),
  }[event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}

/** The server has matched the messages. */
const matches = (value: string, search: string, [name = ""]: string[] = []) =>
  Number(value.startsWith("message ") || hasWords(name, search));

export function Palette() {
  const settingsPages = useSettingsPages();
  const [, navigate] = useLocation();
  const [, route] = useRoute("/chats/:id");
  const tour = useTour();
  const [search, setSearch] = useState("");
  const asked = useSettled(search.trim());
  const chats = firstFound(useChatsTitled(asked), ({ title }) => chatTitle(title), search);
  const projects = firstFound(useProjects().data, ({ name }) => name, search);
  const apps = firstFound(useApps().data, ({ name }) => name, search);
  const go = (path: string) => () => navigate(path);
  return (
    <Dialog
      title="Command palette"
      onClose={() => paletteOpen.set(false)}
      place="floating inset-x-3 top-[12dvh] mx-auto max-w-xl"
    >
      <Command label="Find a chat or a command" filter={matches} vimBindings={false} loop>
        <Command.Input
          value={search}
          onValueChange={setSearch}
          maxLength={200}
          placeholder="Find a chat, a message or a command"
          className="w-full border-b px-4 py-3.5 text-base outline-none"
        />
        <Command.List className="max-h-[55dvh] scroll-py-2 overflow-y-auto p-1.5">
          <Command.Empty className="p-4 text-muted">Nothing has those words.</Command.Empty>
          {route && <Current id={route.id} />}
          <Group name="Go to">
            <Entry icon={SquarePen} name="New chat" keys="Shift O" run={go("/")} />
            <Entry icon={Inbox} name="Inbox" run={go("/inbox")} />
            <Entry icon={CalendarClock} name="Schedules" run={go("/schedules")} />
            <Entry icon={Library} name="Projects" run={go("/projects")} />
            <Entry icon={LayoutGrid} name="Apps" run={go("/apps")} />
            <Entry icon={History} name="Activity" run={go("/activity")} />
            <Entry icon={ChartColumn} name="Usage" run={go("/usage")} />
            <Entry icon={Archive} name="Archived chats" run={go("/archived")} />
          </Group>
          <Group name="Chats">
            {chats?.map((chat) => (
              <Entry
                key={chat.id}
                id={chat.id}
                icon={MessageSquare}
                name={chatTitle(chat.title)}
                run={go(`/chats/${chat.id}`)}
              />
            ))}
          </Group>
          <Group name="Projects">
            {projects?.map(({ id, name }) => (
              <Entry key={id} id={id} icon={Library} name={name} run={go(`/projects/${id}`)} />
            ))}
          </Group>
          <Group name="Apps">
            {apps?.map((app) => (
              <Entry key={app.id} id={app.id} icon={LayoutGrid} name={app.name} run={go(`/apps/${app.id}`)} />
            ))}
          </Group>
          <Group name="Settings">
            {settingsPages.map((page) => (
              <Entry
                key={page.path}
                icon={Settings}
                name={`Settings: ${page.name}`}
                run={go(`/settings/${page.path}`)}
              />
            ))}
            <Entry icon={Sun} name="Light theme" run={() => theme.set("light")} />
            <Entry icon={Moon} name="Dark theme" run={() => theme.set("dark")} />
            <Entry icon={Compass} name="Take the tour" run={() => tour.mutate()} />
          </Group>
          <Messages q={asked} />
        </Command.List>
      </Command>
    </Dialog>
  );
}

function Messages({ q }: { q: string }) {
  const [, navigate] = useLocation();
  const { data: hits } = useQuery({
    queryKey: ["messages", q],
    queryFn: ({ signal }) => body(api.GET("/api/v1/messages", { params: { query: { q } }, signal })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (
    <Group name="Messages">
      {(q ? hits : [])?.map(({ chat, item, title, kind, at, parts }) => (
        <Command.Item
          key={`${chat} ${item}`}
          value={`message ${chat} ${item}`}
          onSelect={closing(() => navigate(`/chats/${chat}?at=${item}`))}
          className="option h-auto flex-col items-stretch gap-0.5"
        >
          <span className="flex gap-2 text-xs text-muted">
            <span className="flex-1 truncate">{chatTitle(title)}</span>
            {kind === "user" ? "You" : "Tidebreak"} · {new Date(at).toLocaleDateString([], { dateStyle: "medium" })}
          </span>
          <span dir="auto" className="line-clamp-2 wrap-anywhere">
            {parts.map((part, i) => (i % 2 ? <strong key={i}>{part}</strong> : part))}
          </span>
        </Command.Item>
      ))}
    </Group>
  );
}

const closing = (run: () => void) => () => {
  paletteOpen.set(false);
  setTimeout(run, 20); // Once the palette has handed the focus back.
};

function Current({ id }: { id: string }) {
  const chat = useChat(id).data;
  return chat && !chat.parent && <ChatEntries chat={chat} />;
}

function ChatEntries({ chat }: { chat: Chat }) {
  const isMember = useIsMember();
  const change = useChangeChat(chat.id);
  return (
    <Group name="This chat">
      {chat.cards.length > 0 && <Entry icon={ShieldCheck} name="Go to the waiting card" keys="J" run={focusCard} />}
      {!isMember && <Entry icon={FolderPlus} name="Connect a folder" run={press("connect-folder")} />}
      <Entry icon={Cpu} name="Change the model" run={press("model-picker")} />
      {chat.context.tokens > 0 && <Entry icon={Shrink} name="Compact, or see context and cost" run={press("gauge")} />}
      {modes.map(
        (mode) =>
          mode.value !== chat.mode && (
            <Entry
              key={mode.value}
              icon={mode.icon}
              name={`Switch to ${mode.name} mode`}
              run={() => change.mutate({ mode: mode.value })}
            />
          ),
      )}
      {chat.status !== "idle" && <Entry icon={Square} name="Stop the turn" keys="." run={press("stop")} />}
      {useChatActions(chat).map(({ name, about, ...action }) => (
        <Entry key={name} name={[name, about, "this chat"].filter(Boolean).join(" ")} {...action} />
      ))}
    </Group>
  );
}

const Group = ({ name, children }: { name: string; children: ReactNode }) => (
  <Command.Group value={name} heading={<span className="block px-2.5 pt-2 pb-1 text-xs text-muted">{name}</span>}>
    {children}
  </Command.Group>
);

function Entry({
  id,
  icon: Icon,
  name,
  keys,
  run,
}: {
  id?: string;
  icon?: LucideIcon;
  name: string;
  keys?: string;
  run(): void;
}) {
  return (
    <Command.Item value={id ?? name} keywords={[name]} onSelect={closing(run)} className="option">
      {Icon && <Icon className="text-muted" />}
      <span className="flex-1 truncate">{name}</span>
      {keys && <kbd className="font-sans text-xs text-muted">{modifier + keys}</kbd>}
    </Command.Item>
  );
}
