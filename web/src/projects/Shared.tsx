import { FolderPlus, Paperclip } from "lucide-react";
import { useRef, useState } from "react";
import { api } from "../api/client";
import { useAction, useForm, useGrants } from "../api/queries";
import type { Folder, Wire } from "../api/types";
import { FolderPicker } from "../composer/FolderPicker";
import { GrantList } from "../settings/Permissions";
import { Entry, None, Section } from "../settings/Section";
import { Attachments, extentOf, useAttachments } from "../sources/Attachments";
import { useDrop } from "../sources/drop";
import { useIsMember } from "../team/account";
import { Button } from "../ui/Button";
import { FileInput } from "../ui/FileInput";

type Props = { project: Wire["ProjectProject"] };

export const inProject = (project: string) => ({ params: { path: { project } } });

export const changeProject = (id: string, body: Wire["ProjectSettings"]) =>
  api.PATCH("/api/v1/projects/{project}", { ...inProject(id), body });

export function Sources({ project }: Props) {
  const add = useForm(({ id }: Wire["Source"]) => changeProject(project.id, { sources: [id] }));
  const uploads = useAttachments(project.id, add.mutateAsync);
  const dragging = useDrop(uploads.add);
  const picker = useRef<HTMLInputElement>(null);
  const remove = useAction((source: string) =>
    api.DELETE("/api/v1/projects/{project}/sources/{source}", { params: { path: { project: project.id, source } } }),
  );
  return (
    <Section
      title="Sources"
      about={dragging ? "Drop files to add them." : "Documents that its chats can read, search and cite."}
      action={
        <Button icon={Paperclip} onClick={() => picker.current?.click()}>
          Add files
        </Button>
      }
    >
      <FileInput
        ref={picker}
        multiple
        onPick={(files) => {
          for (const file of files) uploads.add(file);
        }}
      />
      <div className="contents *:p-0!">
        <Attachments of={uploads} />
      </div>
      {project.sources.length === 0 && <None>No sources.</None>}
      <ul aria-label="Sources" className="listing empty:hidden">
        {project.sources.map((source) => (
          <li key={source.id}>
            <Entry title={source.name} detail={[extentOf(source), ...(source.notes ?? [])].join(" · ")}>
              <Button small onClick={() => remove.mutate(source.id)}>
                Remove
              </Button>
            </Entry>
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function Folders({ project }: Props) {
  const isMember = useIsMember();
  const [picking, setPicking] = useState(false);
  const connect = useAction((folder: Folder) => changeProject(project.id, { folders: [folder] }));
  const disconnect = useAction((path: string) =>
    api.DELETE("/api/v1/projects/{project}/folders", { params: { path: { project: project.id }, query: { path } } }),
  );
  if (isMember && project.folders.length === 0) return null;
  return (
    <Section
      title="Folders"
      about="Connected to each of its chats, whose modes still apply."
      action={
        !isMember && (
          <Button icon={FolderPlus} onClick={() => setPicking(true)}>
            Add a folder
          </Button>
        )
      }
    >
      {project.folders.length === 0 && <None>No folders.</None>}
      <ul className="listing empty:hidden">
        {project.folders.map(({ path, writable }) => (
          <li key={path}>
            <Entry title={path} detail={writable ? "Read and write" : "Read only"}>
              <Button small onClick={() => disconnect.mutate(path)}>
                Disconnect
              </Button>
            </Entry>
          </li>
        ))}
      </ul>
      {picking && <FolderPicker onPick={connect.mutate} onClose={() => setPicking(false)} />}
    </Section>
  );
}

export function Grants({ project }: Props) {
  const grants = useGrants().data?.filter((grant) => grant.project === project.id);
  return (
    <Section title="Standing grants" about="What its chats may do without asking. An approval card can add one.">
      <GrantList grants={grants} />
    </Section>
  );
}
