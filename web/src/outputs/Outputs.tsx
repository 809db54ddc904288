// All of this folder that the first load carries. The rest comes once a chat has an output.
import { useQuery } from "@tanstack/react-query";
import { Suspense, useEffect } from "react";
import { api, body, inChat } from "../api/client";
import { refresh } from "../api/queries";
import type { Wire } from "../api/types";
import type { Row } from "../chat/feed";
import { lazy } from "../ui/lazy";

const Chips = lazy(() => import("./Chips"));
const List = lazy(() => import("./List"));
const Panel = lazy(() => import("./Panel"));

export const useOutputs = (chat: string) =>
  useQuery({
    queryKey: ["outputs", chat],
    queryFn: () => body(api.GET("/api/v1/chats/{chat}/outputs", inChat(chat))),
  });

/** For the chat's header. It also keeps the list fresh, for the chips and the panel. */
export function OutputsButton({ chat, rows }: { chat: string; rows: Row[] }) {
  const files = useOutputs(chat).data;
  const last = rows.findLast((row) => row.outputs)?.id;
  useEffect(() => void (last && refresh("outputs", chat)), [chat, last]);
  return <Suspense>{!!files?.length && <List chat={chat} files={files} />}</Suspense>;
}

export const OutputChips = ({ outputs }: { outputs: Wire["Output"][] }) => (
  <Suspense>
    <Chips outputs={outputs} />
  </Suspense>
);

export const OutputPanel = ({ chat, path }: { chat: string; path: string }) => (
  <Suspense>
    <Panel key={path} chat={chat} path={path} />
  </Suspense>
);
