import { ArrowDown, MessageSquareOff, RotateCcw } from "lucide-react";
import { Suspense, useMemo } from "react";
import { useSearchParams } from "wouter";
import { api, inChat, Problem } from "../api/client";
import { useAction, useChangeChat, useChat, useDefaultModel, useProjects } from "../api/queries";
import type { Chat } from "../api/types";
import { useFreshPreview } from "../apps/Published";
import { Cards } from "../cards/Cards";
import { Composer } from "../composer/Composer";
import { Queue } from "../composer/Queue";
import { Header, Page } from "../frame/Page";
import { OutputPanel, OutputsButton } from "../outputs/Outputs";
import { InstructionsButton, ProjectChip } from "../projects/Projects";
import { SourcePanel } from "../sources/Sources";
import { Button } from "../ui/Button";
import { lazy } from "../ui/lazy";
import { Empty, Failure } from "../ui/Notice";
import { chatTitle } from "../ui/text";
import { Gauge } from "../usage/Gauge";
import { tourModel } from "../welcome/tour";
import { ChatMenu } from "./ChatMenu";
import { useFeed } from "./feed";
import { JobBar } from "./Jobs";
import { Panel, useOpened } from "./Panel";
import { Progress } from "./Progress";
import { useScrolling } from "./scrolling";
import { Tasks } from "./Tasks";
import { Transcript, UserMessage } from "./Transcript";
import { ChatScope } from "./Undo";

const Preview = lazy(() => import("../apps/Preview"));

export function ChatPage({ id }: { id: string }) {
  const { data: chat, error } = useChat(id);
  const [query] = useSearchParams();
  const wanted = query.get("at") ?? undefined;
  const feed = useFeed(id, wanted);
  const opened = useOpened();
  const found = chat && wanted && feed.rows.some((row) => row.id === wanted) ? wanted : undefined;
  const [previewed, output] = [query.get("app"), query.get("output")];
  useFreshPreview(feed.rows, feed.loaded);
  const scrolling = useScrolling(
    feed.rows[0]?.key,
    feed.loadEarlier,
    feed.loaded ? chat?.cards[0]?.id : undefined,
    found,
  );
  const [undone, inherited, isJob] = [chat?.undone, chat?.last_inherited ?? "", !!chat?.parent];
  const scope = useMemo(() => ({ id, undone: undone ?? [], inherited, isJob }), [id, undone, inherited, isJob]);
  const retry = useAction(() => api.POST("/api/v1/chats/{chat}/retry", inChat(id)));

  if ([error, feed.error].some((each) => each instanceof Problem && each.status === 404)) {
    return (
      <Page title="No such chat">
        <Empty icon={MessageSquareOff} title="This chat isn't here">
          It may have been deleted. Your other chats are in the sidebar.
        </Empty>
      </Page>
    );
  }
  const last = feed.rows.at(-1);
  const working =
    chat?.status === "running" &&
    !chat.cards.length &&
    !last?.streaming &&
    (last?.kind !== "end" || chat.compacting) &&
    (!!feed.progress || last?.call?.status !== "running");
  const retryButton = (
    <Button small icon={RotateCcw} busy={retry.isPending} onClick={() => retry.mutate()}>
      {chat?.last_turn?.outcome === "stopped" ? "Go on" : "Retry"}
    </Button>
  );
  return (
    <ChatScope value={scope}>
      <div
        className={`flex min-w-0 flex-1 flex-col ${opened || previewed || output || query.has("source") ? "max-lg:hidden" : ""}`}
      >
        <Header title={chat ? chatTitle(chat.title) : ""}>
          {chat?.model === tourModel && (
            <span className="rounded-full bg-warn-soft px-2.5 py-1 text-xs font-medium whitespace-nowrap text-warn">
              Scripted, not an AI
            </span>
          )}
          {chat?.archived && <span className="rounded-full bg-hover px-2.5 py-1 text-xs text-muted">Archived</span>}
          <ProjectChip id={chat?.project} className="max-sm:hidden" />
          {chat && <InstructionsButton chat={chat} />}
          {chat && <OutputsButton chat={id} rows={feed.rows} />}
          {chat && <Gauge chat={chat} />}
          {chat && !chat.parent && <ChatMenu chat={chat} />}
        </Header>
        <div
          ref={scrolling.view}
          onScroll={scrolling.onScroll}
          className="relative flex-1 overflow-y-auto [overflow-anchor:none] [scrollbar-gutter:stable_both-edges]"
        >
          <div className="column flex flex-col gap-3.5 pt-5 pb-6">
            {!!feed.earlier && (
              <Button small look="quiet" className="self-center" onClick={feed.loadEarlier}>
                Show earlier
              </Button>
            )}
            <div
              role="log"
              aria-label="Transcript"
              aria-busy={chat?.status === "running"}
              className="flex flex-col gap-3.5"
            >
              <Transcript
                rows={feed.rows}
                found={found}
                gapAt={feed.gap?.from}
                onLoadLater={feed.loadLater}
                next={chat?.status === "idle" && !chat.parent && retryButton}
              />
            </div>
            <Failure error={feed.error ?? (error instanceof Problem && error.status ? error : null)} />
            {working && <Progress text={feed.progress ?? (chat.compacting ? "Compacting…" : undefined)} />}
            {chat?.steering.map((message) => (
              <UserMessage key={message.id} text={message.text} caption="Will steer the turn at its next step" />
            ))}
            {chat && feed.loaded && <Cards cards={chat.cards} />}
          </div>
        </div>
        <div className="column relative flex flex-col gap-1.5 pb-3 sm:pb-5">
          {!scrolling.atEnd && !chat?.cards.length && (
            <Button
              icon={ArrowDown}
              label="Jump to the latest"
              className="absolute -top-11 left-1/2 -translate-x-1/2 rounded-full! shadow-card hover:bg-raised!"
              onClick={scrolling.toEnd}
            />
          )}
          {chat && <Controls chat={chat} onSent={scrolling.toEnd} />}
        </div>
      </div>
      {opened && (
        <Panel
          key={opened.file ?? opened.result}
          chat={id}
          opened={opened}
          version={`${chat?.status} ${undone?.length}`}
        />
      )}
      <SourcePanel chat={id} />
      {output && <OutputPanel chat={id} path={output} />}
      <Suspense>{previewed && <Preview key={previewed} chat={id} id={previewed} />}</Suspense>
    </ChatScope>
  );
}

function Controls({ chat, onSent }: { chat: Chat; onSent(): void }) {
  const change = useChangeChat(chat.id);
  const defaultModel = useDefaultModel().data;
  const shared = useProjects().data?.find(({ id }) => id === chat.project)?.folders;
  const own = chat.folders.filter(
    ({ path, writable }) => !shared?.some((each) => each.path === path && each.writable === writable),
  );
  const stop = useAction(() => api.POST("/api/v1/chats/{chat}/stop", inChat(chat.id)));
  const disconnect = useAction((path: string) =>
    api.DELETE("/api/v1/chats/{chat}/folders", { params: { path: { chat: chat.id }, query: { path } } }),
  );
  if (chat.parent) {
    return (
      <>
        <Tasks tasks={chat.tasks} />
        <JobBar id={chat.id} parent={chat.parent} />
      </>
    );
  }
  return (
    <>
      <Tasks tasks={chat.tasks} />
      <Queue chat={chat} />
      <Composer
        name={chat.id}
        setup={{ ...chat, folders: own, model: chat.model || defaultModel }}
        shared={shared}
        onChange={change.mutate}
        onDisconnect={disconnect.mutate}
        onStop={chat.status === "idle" ? undefined : () => stop.mutate()}
        onSent={onSent}
        onSend={(message, key) =>
          api
            .POST("/api/v1/chats/{chat}/messages", {
              params: { path: { chat: chat.id }, header: { "Idempotency-Key": key } },
              body: message,
            })
            .then(() => chat.id)
        }
      />
    </>
  );
}
