import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Download, ExternalLink } from "lucide-react";
import { Suspense, useCallback, useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { api, body } from "../api/client";
import { useAction } from "../api/queries";
import type { Wire } from "../api/types";
import { Aside } from "../frame/Aside";
import { Notes, Pending, unchanging } from "../outputs/parts";
import { Button } from "../ui/Button";
import { save } from "../ui/download";
import { lazy } from "../ui/lazy";
import { Notice } from "../ui/Notice";
import { Scroller } from "../ui/Scroller";
import { Cells, Lines } from "./Passage";

const Pdf = lazy(() => import("../outputs/Pdf"));

/** A source as it was when it was read, at a place, with the passage marked. */
export default function Panel({ chat, id }: { chat: string; id: string }) {
  const [path, navigate] = useLocation();
  const [query] = useSearchParams();
  const [cited, quote, problem] = ["at", "quote", "problem"].map((name) => query.get(name) ?? "");
  // Where the user has gone from the cited place, for as long as that is the one.
  const [moved, setMoved] = useState({ from: "", to: "" });
  const at = (moved.from === `${query}` && moved.to) || cited;
  const params = { path: { chat, source: id } };
  const { data, error } = useQuery({
    ...unchanging,
    queryKey: ["passage", chat, id, at],
    placeholderData: keepPreviousData,
    queryFn: () => body(api.GET("/api/v1/chats/{chat}/sources/{source}", { params: { ...params, query: { at } } })),
  });
  const content = useCallback(
    () =>
      body(
        api.GET("/api/v1/chats/{chat}/sources/{source}/content", {
          params: { path: { chat, source: id } },
          parseAs: "blob",
        }),
      ),
    [chat, id],
  );
  const source = data?.source;
  const download = useAction(async () => save(await content(), source?.name ?? ""));
  const shown = data && {
    passage: data,
    marked: data.exists && at === cited,
    quote: problem ? "" : quote, // Or a near miss would be marked as if it were the passage.
    goTo: (to: string) => setMoved({ from: `${query}`, to }),
  };
  return (
    <Aside
      title={source?.name ?? "Source"}
      hint={source?.url ?? source?.path}
      width="lg:max-w-[50%]"
      onClose={() => navigate(path)}
      actions={
        <>
          {source?.url && (
            <Button
              look="quiet"
              icon={ExternalLink}
              label={`Open ${source.url}`}
              onClick={() => open(source.url, "_blank", "noreferrer")}
            />
          )}
          <Button look="quiet" icon={Download} label="Download" onClick={() => download.mutate()} />
        </>
      }
    >
      {problem && (
        <div className="border-b p-3">
          <Notice tone="warn" title={quote ? `Unverified: “${quote}”` : "Unverified"}>
            {problem}
          </Notice>
        </div>
      )}
      {!shown || error ? (
        <Pending error={error} />
      ) : source?.kind === "pdf" ? (
        <Suspense fallback={<Pending />}>
          <Pdf content={content} cited={shown.marked ? { ...data.spot, quote: shown.quote } : undefined} />
        </Suspense>
      ) : source?.kind === "image" ? (
        <Picture chat={chat} source={source} />
      ) : source?.sheets ? (
        <Cells {...shown} />
      ) : (
        <Lines {...shown} />
      )}
      <Notes notes={source?.notes} />
    </Aside>
  );
}

function Picture({ chat, source }: { chat: string; source: Wire["Source"] }) {
  const { data, error } = useQuery({
    ...unchanging,
    queryKey: ["source picture", chat, source.id],
    queryFn: () =>
      body(api.GET("/api/v1/chats/{chat}/sources/{source}/picture", { params: { path: { chat, source: source.id } } })),
  });
  if (!data) return <Pending error={error} />;
  return (
    <Scroller label="Image" className="flex flex-1 bg-sunken p-5">
      {/* A browser goes by an image's bytes, whichever type of image is named. */}
      <img src={`data:image/png;base64,${data.data}`} alt={source.name} className="m-auto rounded-lg border" />
    </Scroller>
  );
}
