import { Archive, ArchiveRestore, Download, Ellipsis, History, Library, Pencil, Trash2 } from "lucide-react";
import { Suspense, useState } from "react";
import { useLocation } from "wouter";
import { api, inChat } from "../api/client";
import { useAction, useChangeChat } from "../api/queries";
import type { Wire } from "../api/types";
import { Button } from "../ui/Button";
import { Actions, Confirm, Dialog } from "../ui/Dialog";
import { Field, Form } from "../ui/Form";
import { lazy } from "../ui/lazy";
import { Menu, MenuItem } from "../ui/Menu";
import { forget, observable, useValue } from "../ui/stored";
import { chatTitle } from "../ui/text";

type Listed = Pick<Wire["Summary"], "id" | "title" | "archived" | "project">;

const Export = lazy(() => import("./Export"));
const Move = lazy(() => import("../projects/Move"));

const asked = observable<{ chat: Listed; about: "rename" | "move" | "export" | "delete" } | undefined>(undefined);
const close = () => asked.set(undefined);

/** What can be done to a chat, for its menu and for the palette. */
export function useChatActions(chat: Listed) {
  const change = useChangeChat(chat.id);
  const [, navigate] = useLocation();
  return [
    { name: "Rename", icon: Pencil, run: () => asked.set({ chat, about: "rename" }) },
    { name: "Move to a project", icon: Library, run: () => asked.set({ chat, about: "move" }) },
    { name: "See the activity", about: "of", icon: History, run: () => navigate(`/activity?chat=${chat.id}`) },
    { name: "Export", icon: Download, run: () => asked.set({ chat, about: "export" }) },
    {
      name: chat.archived ? "Unarchive" : "Archive",
      icon: chat.archived ? ArchiveRestore : Archive,
      run: () => change.mutate({ archived: !chat.archived }),
    },
    { name: "Delete", icon: Trash2, run: () => asked.set({ chat, about: "delete" }) },
  ];
}

export function ChatMenu({ chat, className }: { chat: Listed; className?: string }) {
  return (
    <Menu
      align="end"
      trigger={
        <Button
          small
          look="quiet"
          icon={Ellipsis}
          label={`Options for ${chatTitle(chat.title)}`}
          className={className}
        />
      }
    >
      <Items chat={chat} />
    </Menu>
  );
}

function Items({ chat }: { chat: Listed }) {
  return useChatActions(chat).map(({ name, icon, run }) => (
    <MenuItem key={name} icon={icon} onSelect={run}>
      {name}
    </MenuItem>
  ));
}

export function ChatDialogs() {
  const { chat, about } = useValue(asked) ?? {};
  if (chat && (about === "move" || about === "export")) {
    const Asked = about === "move" ? Move : Export;
    return (
      <Suspense>
        <Asked chat={chat} onClose={close} />
      </Suspense>
    );
  }
  return chat && (about === "rename" ? <Rename chat={chat} /> : <Delete chat={chat} />);
}

function Rename({ chat }: { chat: Listed }) {
  const [title, setTitle] = useState(chat.title);
  const change = useChangeChat(chat.id);
  return (
    <Dialog title="Rename chat" onClose={close}>
      <Form onSubmit={() => change.mutate({ title }, { onSuccess: close })}>
        <Field label="Title" required maxLength={200} value={title} onChange={setTitle} />
        <Actions>
          <Button type="submit" look="primary" busy={change.isPending}>
            Rename
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}

function Delete({ chat }: { chat: Listed }) {
  const [path, navigate] = useLocation();
  const remove = useAction(async () => {
    await api.DELETE("/api/v1/chats/{chat}", inChat(chat.id));
    if (path === `/chats/${chat.id}`) navigate("/", { replace: true });
    forget(chat.id);
    close();
  });
  return (
    <Confirm
      title="Delete this chat?"
      action="Delete"
      busy={remove.isPending}
      onConfirm={() => remove.mutate()}
      onClose={close}
    >
      “{chatTitle(chat.title)}” and the files in its workspace go for good, and its changes can no longer be undone.
      Your connected folders are not touched.
    </Confirm>
  );
}
