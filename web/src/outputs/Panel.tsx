import { ChevronDown, Download, FileQuestion, FolderInput, GitCompareArrows } from "lucide-react";
import { useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { useAction } from "../api/queries";
import { Aside } from "../frame/Aside";
import { useIsMember } from "../team/account";
import { Button } from "../ui/Button";
import { Menu, MenuChoices } from "../ui/Menu";
import { Empty } from "../ui/Notice";
import { baseName, when } from "../ui/text";
import { Compare } from "./Compare";
import { addressOf, download, fileSize, type OutputFile } from "./file";
import { useOutputs } from "./Outputs";
import { Pending } from "./parts";
import { Save } from "./Save";
import { Viewer } from "./Viewer";

/** An output beside its chat. The address holds the version, and the one that it is compared against. */
export default function Panel({ chat, path }: { chat: string; path: string }) {
  const [here, navigate] = useLocation();
  const [query] = useSearchParams();
  const { data: files, error, isFetching } = useOutputs(chat);
  const isMember = useIsMember();
  const [saving, setSaving] = useState(false);
  const downloading = useAction(download);
  const file = files?.find((each) => each.path === path);
  const named = (name: string) => file?.versions.find(({ version }) => `${version}` === query.get(name))?.version;
  const [version, against] = [named("version") ?? file?.version ?? 0, named("against")];
  const of = { chat, path, version };
  const show = (version: number, against?: number) =>
    navigate(addressOf(chat, path, version === file?.version ? undefined : version, against), { replace: true });

  return (
    <Aside
      title={baseName(path)}
      hint={path}
      width="lg:max-w-[55%] lg:flex-[1.2]"
      onClose={() => navigate(here)}
      actions={
        file && (
          <>
            {!isMember && (
              <Button look="quiet" icon={FolderInput} label="Save to a folder" onClick={() => setSaving(true)} />
            )}
            <Button
              look="quiet"
              icon={Download}
              label="Download"
              busy={downloading.isPending}
              onClick={() => downloading.mutate(of)}
            />
          </>
        )
      }
    >
      {file && file.version > 1 && <Versions file={file} version={version} against={against} onChange={show} />}
      {file && against ? (
        <Compare key={`${against} ${version}`} file={file} of={of} against={against} />
      ) : file ? (
        <Viewer key={version} file={file} of={of} />
      ) : files && !isFetching ? (
        <Empty icon={FileQuestion} title="This chat has no such output">
          The Outputs button lists those that it has.
        </Empty>
      ) : (
        <Pending error={error} />
      )}
      {saving && <Save of={of} onClose={() => setSaving(false)} />}
    </Aside>
  );
}

interface VersionsProps {
  file: OutputFile;
  version: number;
  against?: number;
  onChange(version: number, against?: number): void;
}

function Versions({ file, version, against, onChange }: VersionsProps) {
  const compare = () => (against ? onChange(version) : onChange(Math.max(version, 2), Math.max(version - 1, 1)));
  return (
    <div className="flex shrink-0 items-center gap-1 border-b px-3 py-1.5 text-[0.8125rem] text-muted">
      {against && <Picker file={file} value={against} onChange={(from) => onChange(version, from)} />}
      {against && "to"}
      <Picker file={file} value={version} onChange={(to) => onChange(to, against)} />
      {!against && version < file.version && (
        <span className="rounded-full bg-warn-soft px-2 py-0.5 text-xs font-medium text-warn">Not the latest</span>
      )}
      <Button
        small
        look="quiet"
        icon={GitCompareArrows}
        aria-pressed={!!against}
        className="ml-auto aria-pressed:bg-accent-soft aria-pressed:text-accent"
        onClick={compare}
      >
        Compare
      </Button>
    </div>
  );
}

function Picker({ file, value, onChange }: { file: OutputFile; value: number; onChange(version: number): void }) {
  const choices = file.versions.map(({ version, at, size }) => ({
    value: `${version}`,
    name: `Version ${version}`,
    about: `${when(at)} · ${fileSize(size)}`,
  }));
  return (
    <Menu
      trigger={
        <Button small look="quiet" className="text-ink!">
          Version {value}
          <ChevronDown className="size-3.5! text-muted" />
        </Button>
      }
    >
      <div className="max-h-[60dvh] overflow-y-auto">
        <MenuChoices choices={choices} value={`${value}`} onChange={(chosen) => onChange(Number(chosen))} />
      </div>
    </Menu>
  );
}
