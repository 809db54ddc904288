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
  /** The events that lie unloaded between a search's hit and the end: after `from`, and up to `to`. */
  gap?: { from: number; to: number };
  error?: Error;
  /** The latest line from the running call. */
  progress?: string;
}

const stepsInPage = 20;
/** How many events are loaded at a time on the way on from a search's hit. */
const stride = 200;
const endsDraft = ["replied", "attempt_failed", "resumed", "turn_ended"];

export const seqOf = (row: Row) => Number.parseInt(row.id, 10);

/** One chat's transcript: its last page, the pages scrolled back to, and all that is recorded from then on. */
class Feed implements Follower {
  readonly snapshot = observable<Snapshot>({ rows: [], loaded: false });
  private cursor = 0;
  private loading?: Promise<void>;

  constructor(private readonly chat: string) {}

  async resume() {
    if (this.snapshot.get().error) this.change({ error: undefined });
    if (!this.snapshot.get().loaded) await this.loadPage();
    if (this.snapshot.get().loaded) tell({ follow: this.chat, after: this.cursor });
  }

  loadEarlier = () => void (this.snapshot.get().earlier && this.loadPage());

  loadLater = async () => {
    while (this.loading) await this.loading;
    this.load(async () => {
      const { gap } = this.snapshot.get();
      if (!gap) return;
      const span = await this.span(gap.from, gap.to);
      const { rows } = this.snapshot.get();
      const at = rows.findLastIndex((row) => seqOf(row) <= gap.from) + 1;
      this.change({ rows: rows.toSpliced(at, 0, ...span.rows.filter((row) => seqOf(row) > gap.from)), gap: span.gap });
    });
  };

  /** Loads the steps around an event, in place of those around the last one that was sought. */
  async seek(seq: number) {
    while (this.loading) await this.loading;
    const { earlier = 0, gap } = this.snapshot.get();
    if (seq > earlier && !(gap && seq > gap.from && seq <= gap.to)) return;
    this.load(async () => {
      const end = gap?.to ?? earlier;
      const span = await this.span(seq - 1, end);
      const kept = this.snapshot.get().rows.filter((row) => row.streaming || seqOf(row) > end);
      this.change({ ...span, rows: [...span.rows, ...kept] });
    });
  }

  /** The whole steps that cover a stride of events after `from`, and none past `limit`. */
  private async span(from: number, limit: number) {
    let end = from;
    for (let reach = stride; end <= from; reach *= 2)
      end = from + reach >= limit ? limit : ((await this.page(from + reach, 1)).earlier ?? 0);
    let [rows, earlier]: [Row[], number | undefined] = [[], end];
    while (earlier && earlier > from) {
      const page = await this.page(earlier, stepsInPage);
      [rows, earlier] = [[...page.rows, ...rows], page.earlier];
    }
    return { rows, earlier, gap: end < limit ? { from: end, to: limit } : undefined };
  }

  private loadPage = () =>
    this.load(async () => {
      const { loaded, earlier } = this.snapshot.get();
      const page = await this.page(earlier, stepsInPage);
      if (!loaded) this.cursor = page.seq;
      this.change({ rows: [...page.rows, ...this.snapshot.get().rows], loaded: true, earlier: page.earlier });
    });

  private async page(until: number | undefined, steps: number) {
    const params = { path: { chat: this.chat }, query: { until, steps } };
    const { items, ...page } = await body(api.GET("/api/v1/chats/{chat}/transcript", { params }));
    return { ...page, rows: items.map((item): Row => ({ ...item, key: item.id })) };
  }

  /** One at a time, since each starts from where the last ended. */
  private load(fetching: () => Promise<void>) {
    this.loading ??= fetching()
      .catch((error) => void (error instanceof Problem && error.status && this.change({ error })))
      .finally(() => {
        this.loading = undefined;
      });
    return this.loading;
  }

  private change(change: Partial<Snapshot>) {
    this.snapshot.set({ ...this.snapshot.get(), ...change });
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

/** With the id of a wanted item, it loads the steps around that too. */
export function useFeed(chat: string, wanted?: string) {
  const [feed] = useState(() => new Feed(chat));
  useEffect(() => {
    const unfollow = follow(chat, feed);
    feed.resume();
    return unfollow;
  }, [chat, feed]);
  const snapshot = useValue(feed.snapshot);
  useEffect(() => {
    const seq = Number.parseInt(wanted ?? "", 10);
    if (seq > 0 && snapshot.loaded) feed.seek(seq);
  }, [feed, wanted, snapshot.loaded]);
  return { ...snapshot, loadEarlier: feed.loadEarlier, loadLater: feed.loadLater };
}
