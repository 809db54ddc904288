import { useQuery } from "@tanstack/react-query";
import { Download, File } from "lucide-react";
import { Suspense, useCallback } from "react";
import { api, body } from "../api/client";
import { useAction } from "../api/queries";
import { useHighlighted } from "../markdown/Code";
import { Button } from "../ui/Button";
import { Copy } from "../ui/Copy";
import { lazy } from "../ui/lazy";
import { Empty } from "../ui/Notice";
import { Scroller } from "../ui/Scroller";
import { maxShown } from "../ui/text";
import { Document } from "./Document";
import { at, contentOf, download, type OutputFile, type Version } from "./file";
import { Picture } from "./Picture";
import { Notes, Pending, unchanging } from "./parts";
import { Sheets } from "./Sheets";

const Pdf = lazy(() => import("./Pdf"));
const WebPage = lazy(() => import("./WebPage"));

export function Viewer({ file, of }: { file: OutputFile; of: Version }) {
  switch (file.kind) {
    case "image":
      return (
        <Scroller label="Image" className="flex flex-1 bg-sunken p-5">
          <Picture file={file} of={of} alt={file.path} className="m-auto" />
        </Scroller>
      );
    case "pdf":
    case "page":
      return (
        <Suspense fallback={<Pending />}>{file.kind === "pdf" ? <Paged {...of} /> : <WebPage of={of} />}</Suspense>
      );
    case "other":
      return <Unseen of={of} />;
    default:
      return <Readable file={file} of={of} />;
  }
}

function Paged({ chat, path, version }: Version) {
  return <Pdf content={useCallback(() => contentOf({ chat, path, version }), [chat, path, version])} />;
}

function Unseen({ of }: { of: Version }) {
  const downloading = useAction(download);
  return (
    <Empty icon={File} title="This kind of file has no preview">
      <Button icon={Download} className="mt-2" busy={downloading.isPending} onClick={() => downloading.mutate(of)}>
        Download it
      </Button>
    </Empty>
  );
}

function Readable({ file, of }: { file: OutputFile; of: Version }) {
  const { data, error } = useQuery({
    ...unchanging,
    // What goes with a version is settled only once another has replaced it.
    queryKey: ["output preview", of, file.version],
    queryFn: () => body(api.GET("/api/v1/chats/{chat}/outputs/preview", at(of))),
  });
  if (!data) return <Pending error={error} />;
  if (data.sheets) return <Sheets sheets={data.sheets} />;
  const { text = "" } = data;
  const shown = text.slice(0, maxShown);
  return (
    <>
      <div className="relative flex min-h-0 flex-1 flex-col">
        <Scroller label="Content" className="flex-1">
          {!text ? (
            <p className="p-5 text-muted">The file is empty.</p>
          ) : file.kind === "markdown" ? (
            <Document text={shown} of={of} beside={of.version < file.version ? data.beside : undefined} />
          ) : (
            <Source text={shown} language={file.path.split(".").at(-1)} />
          )}
        </Scroller>
        {text && !data.cut && (
          <div className="absolute top-2 right-3 flex rounded-lg bg-raised">
            <Copy text={text} what="all" />
          </div>
        )}
      </div>
      <Notes notes={shown === text && !data.cut ? [] : ["Only the start is shown. A download has all of it."]} />
    </>
  );
}

function Source({ text, language }: { text: string; language?: string }) {
  const lines = text.replace(/\n$/, "").split("\n");
  return (
    <div className="flex w-fit py-4 text-[0.8125rem] leading-relaxed">
      <pre aria-hidden className="sticky left-0 bg-raised pr-4 pl-5 text-right text-muted select-none">
        {lines.map((_, i) => i + 1).join("\n")}
      </pre>
      <pre className="pr-12">{useHighlighted(text, language)}</pre>
    </div>
  );
}
