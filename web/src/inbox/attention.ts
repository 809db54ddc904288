import { useEffect, useMemo, useRef } from "react";
import { useLocation } from "wouter";
import { useWaiting } from "../api/queries";
import { ask, desktop } from "../desktop/shell";
import { stored } from "../ui/stored";
import { chatTitle } from "../ui/text";
import { hasEnded, outcomeOf, useNotices } from "./runs";

/** A browser has to ask first, and the desktop app doesn't. */
export const notifying = () => stored("notify", !!desktop);

interface News {
  id: string;
  title: string;
  body: string;
  path: string;
}

/** Announces each card, and each scheduled run's end, that arrives while the user looks elsewhere, if they asked for that. */
export function useNotifications() {
  const chats = useWaiting().data;
  const notices = useNotices().data;
  useAnnouncing(
    useMemo(
      () =>
        chats?.map((waiting) => ({
          id: waiting.card,
          title: chatTitle(waiting.chat_title),
          body: waiting.summary,
          path: `/chats/${waiting.chat}`,
        })),
      [chats],
    ),
  );
  useAnnouncing(
    useMemo(
      () =>
        notices?.filter(hasEnded).map((run) => ({
          id: run.id,
          title: run.name,
          body: `${outcomeOf(run)}. ${run.detail ?? run.answer ?? ""}`.trim(),
          path: run.chat ? `/chats/${run.chat}` : "/inbox",
        })),
      [notices],
    ),
  );
}

function useAnnouncing(all: News[] | undefined) {
  const [, navigate] = useLocation();
  const seen = useRef<Set<string>>(undefined);
  useEffect(() => {
    if (!all) return;
    const before = seen.current;
    seen.current = new Set(all.map((news) => news.id));
    if (!before || !notifying().get() || document.hasFocus()) return;
    const arrived = all.filter((news) => !before.has(news.id));
    for (const [path, [first]] of Map.groupBy(arrived, (news) => news.path)) {
      if (!first) continue;
      const { id, title, body } = first;
      if (desktop) {
        ask("notify", { title, body, path }).catch(() => {}); // The system may have no notifications, and the Inbox still shows it.
        continue;
      }
      // Every tab gives it the same tag, so it shows once.
      const notification = new Notification(title, { body, tag: id, icon: "/icon.svg" });
      notification.onclick = () => {
        window.focus();
        navigate(path);
      };
    }
  }, [all, navigate]);
}
