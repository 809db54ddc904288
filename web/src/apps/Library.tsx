import { FolderInput, LayoutGrid, Sparkles } from "lucide-react";
import { useRef } from "react";
import { Link, useLocation } from "wouter";
import { useForm } from "../api/queries";
import { addToDraft } from "../composer/Composer";
import { Page } from "../frame/Page";
import { Button } from "../ui/Button";
import { Empty, Failure } from "../ui/Notice";
import { plural, when } from "../ui/text";
import { importFolder } from "./folder";
import { Badge, Granted } from "./marks";
import { useApps } from "./queries";

export default function Library() {
  const [, navigate] = useLocation();
  const { data: apps, error } = useApps();
  const picker = useRef<HTMLInputElement>(null);
  const importing = useForm(async (files: File[]) => navigate(`/apps/${await importFolder(files)}`));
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
      <Button icon={FolderInput} busy={importing.isPending} onClick={() => picker.current?.click()}>
        Import a folder
      </Button>
    </div>
  );
  return (
    <Page title="Apps">
      <input
        ref={picker}
        hidden
        type="file"
        {...{ webkitdirectory: "" }}
        onChange={({ target }) => {
          importing.mutate([...(target.files ?? [])]);
          target.value = ""; // So that the same folder can be chosen again, once it is mended.
        }}
      />
      <div className="flex flex-col gap-4">
        {!!apps?.length && <div className="self-end">{buttons}</div>}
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
          {apps?.map((app) => (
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
                    {app.shared_by
                      ? `Shared by ${app.shared_by}`
                      : `${plural(app.revisions, "revision")} · ${when(app.updated)}`}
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
