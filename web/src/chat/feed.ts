import { useEffect, useState } from "react";
import { api, body, Problem } from "../api/client";
import { type Follower, follow, tell } from "../api/live";
import type { Item, Update } from "../api/types";
import { observable, useValue } from "../ui/stored";

/** An item, or the reply in progress. That hands its key on to the item that replaces it, so nothing is drawn twice. */
export interface Row extends Item {
  key: string;
  streaming?: boolean;
}

interface Snapshot {
  rows: Row[];
  loaded: boolean;
  /** Where the page before ends, if there is one. */
  earlier?: number;
  error?: Error;
  /** The latest line from the running call. */
  progress?: string;
}

const stepsInPage = 20;
const endsDraft = ["replied", "attempt_failed", "resumed", "turn_ended"];

/** One chat's transcript: its last page, the pages scrolled back to, and all that is recorded from then on. */
class Feed implements Follower {
  readonly snapshot = observable<Snapshot>({ rows: [], loaded: false });
  private cursor = 0;
  private loading = false;

  constructor(private readonly chat: string) {}

  async resume() {
    if (this.snapshot.get().error) this.snapshot.set({ ...this.snapshot.get(), error: undefined });
    if (!this.snapshot.get().loaded) await this.loadPage();
    if (this.snapshot.get().loaded) tell({ follow: this.chat, after: this.cursor });
  }

  loadEarlier = () => void (this.snapshot.get().earlier && this.loadPage());

  /** Loads back to an event, in few requests. A step has at least two events, and usually four. */
  loadBackTo(seq: number) {
    const { earlier = 0 } = this.snapshot.get();
    if (earlier >= seq) this.loadPage(Math.min(1000, Math.ceil((earlier - seq) / 4) + stepsInPage));
  }

  private async loadPage(steps = stepsInPage) {
    const { loaded, earlier: until } = this.snapshot.get();
    if (this.loading) return;
    this.loading = true;
    try {
      const params = { path: { chat: this.chat }, query: { until, steps } };
      const page = await body(api.GET("/api/v1/chats/{chat}/transcript", { params }));
      if (!loaded) this.cursor = page.seq;
      const rows = [...page.items.map((item) => ({ ...item, key: item.id })), ...this.snapshot.get().rows];
      this.snapshot.set({ rows, loaded: true, earlier: page.earlier });
    } catch (error) {
      if (error instanceof Problem && error.status) this.snapshot.set({ ...this.snapshot.get(), error });
    } finally {
      this.loading = false;
    }
  }

  update(update: Update) {
    const before = this.snapshot.get();
    if (update.error) return this.snapshot.set({ ...before, error: new Problem(update.error, update.code) });
    if (update.progress) return this.snapshot.set({ ...before, progress: update.progress });
    if (!before.loaded || (update.seq && update.seq <= this.cursor)) return;
    this.cursor = update.seq ?? this.cursor;
    const ended = endsDraft.includes(update.type);
    if (!update.delta && !update.items && !ended) return;

    const rows = [...before.rows];
    let draft = rows.at(-1)?.streaming ? rows.pop() : undefined;
    if (update.delta) {
      const { piece, text = "", reasoning = "" } = update.delta;
      const key = draft?.key ?? `draft ${this.cursor}`;
      const soFar = piece === 0 ? undefined : draft;
      draft = {
        id: key,
        key,
        kind: "assistant",
        at: "",
        streaming: true,
        text: (soFar?.text ?? "") + text,
        reasoning: (soFar?.reasoning ?? "") + reasoning,
      };
    }
    for (const item of update.items ?? []) {
      const isNew = item.id.startsWith(`${update.seq}.`);
      const index = isNew ? rows.length : rows.findLastIndex((row) => row.id === item.id);
      if (index >= 0) rows[index] = { ...item, key: (item.kind === "assistant" && draft?.key) || item.id };
    }
    if (draft && !ended) rows.push(draft);
    this.snapshot.set({ ...before, rows, progress: undefined });
  }
}

/** With the id of a wanted item, it loads as far back as that. */
export function useFeed(chat: string, wanted?: string) {
  const [feed] = useState(() => new Feed(chat));
  useEffect(() => {
    const unfollow = follow(chat, feed);
    feed.resume();
    return unfollow;
  }, [chat, feed]);
  const snapshot = useValue(feed.snapshot);
  useEffect(() => {
    if (wanted && snapshot.earlier) feed.loadBackTo(Number.parseInt(wanted, 10));
  }, [feed, wanted, snapshot.earlier]);
  return { ...snapshot, loadEarlier: feed.loadEarlier };
}
