import { useQuery } from "@tanstack/react-query";
import { Equal } from "lucide-react";
import { api, body } from "../api/client";
import { Diff } from "../cards/Effect";
import { Empty } from "../ui/Notice";
import { Scroller } from "../ui/Scroller";
import { maxShown } from "../ui/text";
import type { OutputFile, Version } from "./file";
import { Grid } from "./Grid";
import { Notes, Pending, unchanging } from "./parts";
import { SheetTabs, Tally } from "./Sheets";
import { Viewer } from "./Viewer";

interface Props {
  file: OutputFile;
  of: Version;
  against: number;
}

export const Compare = (props: Props) =>
  props.file.kind === "image" || props.file.kind === "pdf" ? <SideBySide {...props} /> : <Changes {...props} />;

function SideBySide({ file, of, against }: Props) {
  return (
    <div className="grid min-h-0 flex-1 auto-rows-fr gap-px bg-line sm:grid-cols-2">
      {[against, of.version].map((version, i) => (
        <figure key={i} className="flex min-h-0 min-w-0 flex-col bg-sunken">
          <figcaption className="px-5 pt-3 text-xs font-medium text-muted">Version {version}</figcaption>
          <Viewer file={file} of={{ ...of, version }} />
        </figure>
      ))}
    </div>
  );
}

function Changes({ of: { chat, path, version }, against }: Props) {
  const params = { path: { chat }, query: { path, from: against, to: version } };
  const { data, error } = useQuery({
    ...unchanging,
    queryKey: ["output changes", params],
    queryFn: () => body(api.GET("/api/v1/chats/{chat}/outputs/changes", { params })),
  });
  if (!data) return <Pending error={error} />;
  const { diff = "", sheets, notes = [] } = data;
  if (!diff && !sheets) {
    return (
      <Empty icon={Equal} title="No changes to show">
        {notes.join(" ")}
      </Empty>
    );
  }
  return (
    <>
      {sheets ? (
        <SheetTabs sheets={sheets}>
          {({ header, rows, added, removed }) => (
            <>
              <Grid header={header} rows={rows} />
              <Tally>
                Rows: +{added} −{removed}
              </Tally>
            </>
          )}
        </SheetTabs>
      ) : (
        <Scroller label="Changes" className="flex-1 py-2 text-[0.8125rem]">
          <Diff text={diff.slice(0, maxShown)} />
        </Scroller>
      )}
      <Notes notes={diff.length > maxShown ? [...notes, "Only the first changes are shown."] : notes} />
    </>
  );
}
