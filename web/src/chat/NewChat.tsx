import { Suspense } from "react";
import { useLocation, useSearchParams } from "wouter";
import { api, body, Problem } from "../api/client";
import {
  chatQuery,
  queries,
  useChangeSettings,
  useChats,
  useDefaultModel,
  useProjects,
  useProviders,
} from "../api/queries";
import type { Wire } from "../api/types";
import { Composer, type Setup } from "../composer/Composer";
import { draftOf, focusComposer } from "../composer/draft";
import { Page } from "../frame/Page";
import { ProjectChip } from "../projects/Projects";
import { useIsMember } from "../team/account";
import { Button } from "../ui/Button";
import { lazy } from "../ui/lazy";
import { useStored } from "../ui/stored";
import { TourButton } from "../welcome/TourButton";

const Welcome = lazy(() => import("../welcome/Welcome"));

/** `chat` is set once it has been made, so that sending again after a failure makes no second one. */
const fresh: Setup & { chat?: string } = { model: undefined, mode: "ask", folders: [], off: [] };

const ideasForFolders = [
  ["Summarise notes", "Summarise the notes in this folder into summary.md."],
  ["Sort files", "Rename the files in this folder by date and subject, and sort them into folders."],
  ["Explain a project", "Explain how the project in this folder is laid out, and where to start reading."],
] as const;

/** A member of a team has no folders, and attaches files instead. */
const ideasForMembers = [
  ["Summarise files", "Summarise the attached files into summary.md."],
  ["Analyse a spreadsheet", "Analyse the attached spreadsheet, and chart what stands out."],
  ["Research a question", "Research this on the web, and cite your sources: "],
] as const;

export function NewChat() {
  const isMember = useIsMember();
  const ideas = isMember ? ideasForMembers : ideasForFolders;
  const [, navigate] = useLocation();
  const project = useSearchParams()[0].get("project") ?? "";
  const [setup, setSetup] = useStored("new/setup", fresh);
  const shared = useProjects().data?.find((each) => each.id === project)?.folders;
  const providers = useProviders().data;
  const defaultModel = useDefaultModel();
  const changeSettings = useChangeSettings();
  const isFirst = useChats().data?.length === 0;
  if (!providers) return <Page title="New chat" quiet />;
  if (!providers.some((provider) => provider.ready))
    return (
      <Suspense fallback={<Page title="Welcome" quiet />}>
        <Welcome />
      </Suspense>
    );

  const model = setup.model ?? defaultModel.data;
  const without = (path: string | undefined) => setup.folders.filter((folder) => folder.path !== path);
  const change = ({ folders = [], tools = {}, ...rest }: Wire["ChatSettings"]) => {
    const off = [...new Set([...setup.off, ...Object.keys(tools)])].filter((name) => !tools[name]);
    setSetup({ ...setup, ...rest, off, folders: [...without(folders[0]?.path), ...folders] });
    if (rest.model && defaultModel.isError) changeSettings.mutate({ model: rest.model });
  };
  const send = async (message: Wire["NewMessage"], key: string) => {
    const settings = {
      model,
      effort: setup.effort,
      project,
      mode: setup.mode,
      folders: setup.folders,
      network: setup.network,
      tools: Object.fromEntries(setup.off.map((name) => [name, false])),
    };
    const chat = setup.chat ?? (await body(api.POST("/api/v1/chats", { body: settings }))).id;
    setSetup({ ...setup, chat });
    try {
      await api.POST("/api/v1/chats/{chat}/messages", {
        params: { path: { chat }, header: { "Idempotency-Key": key } },
        body: { ...message, settings },
      });
    } catch (error) {
      if (error instanceof Problem && error.status) {
        setSetup({ ...setup, chat: undefined });
        // One from an earlier try may have its message after all.
        if (!setup.chat) await api.DELETE("/api/v1/chats/{chat}", { params: { path: { chat } } }).catch(() => {});
      }
      throw error;
    }
    await queries.prefetchQuery(chatQuery(chat)); // So that its composer is there for the very next key.
    return chat;
  };
  const found = providers.find((provider) => provider.key === "environment" && model?.startsWith(`${provider.name}/`));
  return (
    <Page title="New chat" quiet>
      <div className="flex flex-col gap-5 pt-[16dvh]">
        <h2 className="text-center text-[1.75rem] font-semibold tracking-tight">What shall we work on?</h2>
        <ProjectChip id={project} className="-mt-2 self-center" />
        <Composer
          name="new"
          setup={{ ...setup, model }}
          shared={shared}
          awaitsModel={defaultModel.isPending}
          onChange={change}
          onDisconnect={(path) => setSetup({ ...setup, folders: without(path) })}
          onSend={send}
          onSent={(chat) => {
            navigate(`/chats/${chat}`);
            setSetup(fresh);
          }}
        />
        <div className="flex flex-wrap justify-center gap-1">
          {ideas.map(([name, text]) => (
            <Button
              key={name}
              look="quiet"
              onClick={() => {
                const draft = draftOf("new");
                const typed = draft.get().text;
                draft.set({
                  text: typed && !ideas.some(([, idea]) => idea === typed) ? `${typed}\n\n${text}` : text,
                  key: crypto.randomUUID(),
                });
                if (isMember || setup.folders.length || shared?.length) focusComposer();
                else document.getElementById("connect-folder")?.click();
              }}
            >
              {name}
            </Button>
          ))}
          {isFirst && <TourButton look="quiet" />}
        </div>
        {isFirst && found && (
          <p className="text-center text-[0.8125rem] text-muted">
            Using the key found in <code>{found.key_variable}</code>.
          </p>
        )}
      </div>
    </Page>
  );
}
