import { useQuery } from "@tanstack/react-query";
import { FileText } from "lucide-react";
import { Suspense, use } from "react";
import { Link, useLocation, useSearchParams } from "wouter";
import { api, body } from "../api/client";
import type { Wire } from "../api/types";
import { Aside } from "../frame/Aside";
import { useHighlighted } from "../markdown/Code";
import { footnoteMark, Markdown, Marks } from "../markdown/Markdown";
import { Copy } from "../ui/Copy";
import { lazy } from "../ui/lazy";
import { Failure } from "../ui/Notice";
import { Scroller } from "../ui/Scroller";
import { baseName, maxShown } from "../ui/text";
import { ChatScope } from "./Undo";

const Sheets = lazy(async () => ({ default: (await import("../outputs/Sheets")).Sheets }));

type Opened = { file: string; result?: undefined } | { result: string; file?: undefined };

/** A link that opens something in the side panel. */
export function Opener({ file, result }: Opened) {
  const query = new URLSearchParams(file === undefined ? { result } : { file });
  return (
    <Link
      href={`/chats/${use(ChatScope).id}?${query}`}
      title={file}
      className="inline-flex h-7 max-w-60 items-center gap-1.5 rounded-lg border bg-raised px-2 text-[0.8125rem] font-medium text-ink hover:bg-hover"
    >
      <FileText className="size-3.5 text-muted" />
      <span className="truncate">{file === undefined ? "Whole result" : baseName(file)}</span>
    </Link>
  );
}

export function useOpened(): Opened | undefined {
  const [query] = useSearchParams();
  const [file, result] = [query.get("file"), query.get("result")];
  return file ? { file } : result ? { result } : undefined;
}

/** `version` changes whenever a file might have. */
export function Panel({ chat, opened: { file, result }, version }: { chat: string; opened: Opened; version: string }) {
  const [path, navigate] = useLocation();
  const close = () => navigate(path);
  const { data, error } = useQuery({
    queryKey: ["panel", chat, file, result, file && version],
    gcTime: 0,
    placeholderData: (previous) => previous,
    queryFn: (): Promise<Wire["OutputPreview"]> =>
      file === undefined
        ? body(api.GET("/api/v1/chats/{chat}/results/{blob}", { params: { path: { chat, blob: result } } }))
        : body(api.GET("/api/v1/chats/{chat}/file", { params: { path: { chat }, query: { path: file } } })),
  });
  const text = data?.text?.slice(0, maxShown) ?? "";
  const extension = file?.split(".").at(-1)?.toLowerCase();
  const isMarkdown = ["md", "markdown", "docx"].includes(extension ?? "");
  const highlighted = useHighlighted(text, isMarkdown ? undefined : extension);
  const title = file === undefined ? "Whole result" : baseName(file);

  return (
    <Aside
      title={title}
      hint={file}
      width="lg:max-w-[42%]"
      onClose={close}
      actions={!!data?.text && !data.cut && !error && <Copy text={data.text} what="all" />}
    >
      {data?.sheets && !error ? (
        <Suspense>
          <Sheets sheets={data.sheets} />
        </Suspense>
      ) : (
        <Scroller label="Content" className="flex-1 p-5">
          {error ? (
            <Failure error={error} />
          ) : isMarkdown ? (
            <Marks value={footnoteMark}>
              <Markdown text={text} />
            </Marks>
          ) : (
            <pre className="text-[0.8125rem] leading-relaxed wrap-anywhere whitespace-pre-wrap">{highlighted}</pre>
          )}
          {(data?.cut || (data?.text?.length ?? 0) > maxShown) && (
            <p className="mt-4 text-muted">Only the start is shown.{!data?.cut && " Copy takes all of it."}</p>
          )}
        </Scroller>
      )}
    </Aside>
  );
}
