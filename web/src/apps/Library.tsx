import { FileArchive, FolderInput, LayoutGrid, Sparkles } from "lucide-react";
import { useRef, useState } from "react";
import { Link, useLocation } from "wouter";
import { useForm } from "../api/queries";
import { addToDraft } from "../composer/draft";
import { hasWords } from "../frame/finding";
import { Page } from "../frame/Page";
import { Button } from "../ui/Button";
import { FileInput } from "../ui/FileInput";
import { Empty, Failure } from "../ui/Notice";
import { plural, when } from "../ui/text";
import { importFolder, importZip } from "./folder";
import { Badge, Granted } from "./marks";
import { useApps } from "./queries";

/** As many as can be taken in at a glance. */
const fewApps = 8;

export default function Library() {
  const [, navigate] = useLocation();
  const { data: apps, error } = useApps();
  const picker = useRef<HTMLInputElement>(null);
  const zipPicker = useRef<HTMLInputElement>(null);
  const [search, setSearch] = useState("");
  const found = apps?.filter(({ name, description }) => hasWords(`${name} ${description ?? ""}`, search));
  const importing = useForm(async (chosen: File | File[]) =>
    navigate(`/apps/${await (chosen instanceof File ? importZip(chosen) : importFolder(chosen))}`),
  );
  const buttons = (
    <div className="flex flex-wrap justify-center gap-2">
      <Button
        look="primary"
        icon={Sparkles}
        onClick={() => {
          addToDraft("new", "Build me an app that");
          navigate("/");
        }}
      >
        Ask for an app
      </Button>
      <Button icon={FileArchive} busy={importing.isPending} onClick={() => zipPicker.current?.click()}>
        Import a zip file
      </Button>
      <Button icon={FolderInput} busy={importing.isPending} onClick={() => picker.current?.click()}>
        Import a folder
      </Button>
    </div>
  );
  return (
    <Page title="Apps">
      <FileInput ref={picker} {...{ webkitdirectory: "" }} onPick={importing.mutate} />
      <FileInput ref={zipPicker} accept=".zip" onPick={([file]) => file && importing.mutate(file)} />
      <div className="flex flex-col gap-4">
        {!!apps?.length && <div className="self-end">{buttons}</div>}
        {(search || (apps?.length ?? 0) > fewApps) && (
          <input
            type="search"
            aria-label="Find an app"
            placeholder="Find an app"
            className="field"
            value={search}
            onChange={(event) => setSearch(event.target.value)}
          />
        )}
        {search && found?.length === 0 && <p className="text-muted">No app has those words.</p>}
        <Failure error={importing.error ?? error} />
        {apps?.length === 0 && (
          <Empty icon={LayoutGrid} title="No apps yet">
            <p className="mb-5">
              Ask for a triage view, a checklist or any small tool. It stays here after its chat, and reaches only what
              you grant.
            </p>
            {buttons}
          </Empty>
        )}
        <ul className="grid gap-3 sm:grid-cols-2">
          {found?.map((app) => (
            <li key={app.id} className="min-w-0 [contain-intrinsic-size:auto_8rem] [content-visibility:auto]">
              <Link
                href={`/apps/${app.id}`}
                className="flex h-full flex-col gap-3 rounded-2xl border bg-raised p-4 -outline-offset-2 hover:border-edge"
              >
                <span className="flex flex-1 items-start gap-3">
                  <Badge name={app.name} />
                  <span className="min-w-0">
                    <span className="block truncate font-medium">{app.name}</span>
                    <span className="line-clamp-2 text-[0.8125rem] text-muted">{app.description}</span>
                  </span>
                </span>
                <span className="flex flex-wrap items-center justify-between gap-2 text-xs text-muted">
                  <span className="min-w-0 wrap-anywhere">
                    {app.shared_by && <span className="block">Shared by {app.shared_by}</span>}
                    {plural(app.revisions, "revision")} · {when(app.updated)}
                  </span>
                  <Granted granted={app.granted} />
                </span>
              </Link>
            </li>
          ))}
        </ul>
      </div>
    </Page>
  );
}
