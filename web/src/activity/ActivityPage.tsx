import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { Link, useSearchParams } from "wouter";
import { api, body } from "../api/client";
import { useChats } from "../api/queries";
import type { Wire } from "../api/types";
import { Visible } from "../cards/Visible";
import { authorities } from "../chat/Activity";
import { Page } from "../frame/Page";
import { Button } from "../ui/Button";
import { Field, Select } from "../ui/Form";
import { Empty, Failure } from "../ui/Notice";
import { chatTitle } from "../ui/text";

const outcomes: Record<Wire["IndexEffect"]["status"], { word?: string; colour?: string }> = {
  ok: {},
  running: { word: "Running" },
  undone: { word: "Undone" },
  error: { word: "Failed", colour: "text-danger" },
  unknown: { word: "Outcome unknown", colour: "text-warn" },
};

/** When a day begins here, some days after the one that is named. */
function startOf(day: string, later: number) {
  const at = new Date(`${day}T00:00`);
  at.setDate(at.getDate() + later);
  return at.getFullYear() < 9999 ? at.toISOString() : undefined;
}

export default function ActivityPage() {
  const [params, setParams] = useSearchParams();
  const bound = (name: string) => ({
    value: params.get(name) ?? "",
    onChange: (value: string) => setParams({ ...Object.fromEntries(params), [name]: value }, { replace: true }),
  });
  const [chat, tool, from, to] = [bound("chat"), bound("tool"), bound("from"), bound("to")];
  const query = { chat: chat.value, tool: tool.value, since: startOf(from.value, 0), until: startOf(to.value, 1) };
  const { data, error, hasNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey: ["list", "activity", query],
    queryFn: ({ pageParam: cursor }) => body(api.GET("/api/v1/activity", { params: { query: { ...query, cursor } } })),
    initialPageParam: "",
    getNextPageParam: (page) => page.next,
    placeholderData: keepPreviousData,
  });
  const effects = data?.pages.flatMap((page) => page.effects);
  const chats = new Map(useChats().data?.map(({ id, title }) => [id, chatTitle(title)]));
  if (chat.value && !chats.has(chat.value)) chats.set(chat.value, effects?.[0]?.title ?? "This chat");
  const tools = data?.pages[0]?.tools.map((name): [string, string] => [name, name]) ?? [];
  const days = Map.groupBy(effects ?? [], ({ at }) => new Date(at).toLocaleDateString([], { dateStyle: "full" }));
  return (
    <Page title="Activity">
      <div className="flex flex-col gap-6">
        <div className="grid grid-cols-2 gap-3 sm:grid-cols-4">
          <Select label="Chat" choices={[["", "All chats"], ...chats]} {...chat} />
          <Select label="Tool" choices={[["", "All tools"], ...tools]} {...tool} />
          <Field label="From" type="date" {...from} />
          <Field label="To" type="date" {...to} />
        </div>
        <Failure error={error} />
        {effects?.length === 0 && (
          <Empty icon={History} title={tools.length ? "Nothing matches" : "Nothing has been done yet"}>
            Each change, command and request appears here, with who or what allowed it. Reading your files doesn't.
          </Empty>
        )}
        {[...days].map(([day, ofDay]) => (
          <section key={day} className="flex flex-col gap-2">
            <h2 className="font-medium">{day}</h2>
            <ul className="listing">
              {ofDay.map((effect) => (
                <Line key={effect.chat + effect.item} effect={effect} />
              ))}
            </ul>
          </section>
        ))}
        {hasNextPage && (
          <Button className="self-center" onClick={() => fetchNextPage()}>
            Show more
          </Button>
        )}
      </div>
    </Page>
  );
}

function Line({ effect: { at, chat, item, title, tool, summary, by, status } }: { effect: Wire["IndexEffect"] }) {
  const { word, colour } = outcomes[status];
  return (
    <li className="flex gap-3">
      <time dateTime={at} className="whitespace-nowrap text-muted tabular-nums">
        {new Date(at).toLocaleTimeString([], { timeStyle: "short" })}
      </time>
      <div className="min-w-0 flex-1 wrap-anywhere">
        <Link href={`/chats/${chat}?at=${item}`} className="font-medium hover:underline">
          <Visible text={summary} />
        </Link>
        <p className="text-[0.8125rem] text-muted">{[authorities[by], tool, chatTitle(title)].join(" · ")}</p>
      </div>
      {word && <span className={`text-[0.8125rem] whitespace-nowrap ${colour ?? "text-muted"}`}>{word}</span>}
    </li>
  );
}
