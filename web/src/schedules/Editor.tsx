import { FolderPlus } from "lucide-react";
import { useId, useState } from "react";
import { api, body } from "../api/client";
import { useDefaultModel, useForm, useProjects, useSettings } from "../api/queries";
import type { Folder, Mode, Wire } from "../api/types";
import { FolderChips } from "../composer/FolderChips";
import { FolderPicker } from "../composer/FolderPicker";
import { ModelPicker } from "../composer/ModelPicker";
import { modes } from "../composer/modes";
import { useIsMember } from "../team/account";
import { Button } from "../ui/Button";
import { Actions, Dialog, Footer } from "../ui/Dialog";
import { Field, Form, Select, TextArea } from "../ui/Form";
import { inSchedule } from "./queries";
import { phrase, timingOf } from "./timing";
import { When } from "./When";
import { mustBeRunning } from "./words";
import { browserZone } from "./zone";

interface Props {
  /** Without one, the schedule is new. */
  saved?: Wire["Schedule"];
  onSaved(schedule: Wire["Schedule"]): void;
  onClose(): void;
}

export function Editor({ saved, onSaved, onClose }: Props) {
  const id = useId();
  const projects = useProjects().data ?? [];
  const usualModel = useDefaultModel().data;
  const [name, setName] = useState(saved?.name ?? "");
  const [prompt, setPrompt] = useState(saved?.prompt ?? "");
  const [timing, setTiming] = useState(() => timingOf(saved?.recurrence));
  const usualZone = useSettings().data?.time_zone;
  const [zone, setZone] = useState(saved?.zone ?? usualZone ?? browserZone());
  const [project, setProject] = useState(saved?.project_name ? saved.project : "");
  const [model, setModel] = useState(saved?.model);
  // In Ask, a run would wait for the user before it could even save its own report.
  const [mode, setMode] = useState<Mode>(saved?.mode ?? "auto");
  const [folders, setFolders] = useState<Folder[]>([]);
  const [picking, setPicking] = useState(false);
  const takesFolders = !useIsMember() && !saved && !project;
  const without = (path: string) => folders.filter((folder) => folder.path !== path);
  const save = useForm(() => {
    const fields = { name, prompt, when: phrase(timing), zone, project, model, mode };
    return body(
      saved
        ? api.PATCH("/api/v1/schedules/{schedule}", { ...inSchedule(saved.id), body: fields })
        : api.POST("/api/v1/schedules", { body: { ...fields, folders: takesFolders ? folders : [] } }),
    );
  });
  return (
    <Dialog title={saved ? "Edit schedule" : "New schedule"} holdsWork onClose={onClose}>
      <Form onSubmit={() => save.mutate(undefined, { onSuccess: onSaved })}>
        <div className="flex flex-col gap-1.5">
          <label htmlFor={id} className="font-medium">
            Prompt
          </label>
          <TextArea
            id={id}
            required
            className="field min-h-16"
            placeholder="What each run should do. It starts in a new chat."
            value={prompt}
            onChange={setPrompt}
          />
          {takesFolders && (
            <div className="flex flex-wrap items-center gap-1.5">
              <FolderChips folders={folders} onDisconnect={(path) => setFolders(without(path))} />
              <Button small look="quiet" icon={FolderPlus} onClick={() => setPicking(true)}>
                Connect a folder
              </Button>
            </div>
          )}
        </div>
        <div className="grid grid-cols-2 gap-3">
          <Select
            label="Project"
            hint="Runs have its folders and grants."
            choices={[["", "A new one"], ...projects.map((each): [string, string] => [each.id, each.name])]}
            value={project}
            onChange={setProject}
          />
          <Select<Mode>
            label="Mode"
            hint={modes.find((each) => each.value === mode)?.about}
            choices={modes.map((each) => [each.value, each.name])}
            value={mode}
            onChange={setMode}
          />
        </div>
        <When
          timing={timing}
          zone={zone}
          onChange={(next) => {
            setTiming(next);
            if (save.error) save.reset();
          }}
          onZone={setZone}
        />
        <Field
          label="Name"
          placeholder="Optional: the start of the prompt"
          maxLength={80}
          value={name}
          onChange={setName}
        />
        <p className="text-[0.8125rem] text-muted">{mustBeRunning}</p>
        <Footer error={save.error}>
          <Actions>
            <div className="mr-auto flex min-w-0">
              <ModelPicker label="Model" value={model ?? usualModel} onChange={setModel} />
            </div>
            <Button type="submit" look="primary" busy={save.isPending}>
              {saved ? "Save" : "Create"}
            </Button>
          </Actions>
        </Footer>
      </Form>
      {picking && (
        <FolderPicker
          onPick={(folder) => setFolders([...without(folder.path), folder])}
          onClose={() => setPicking(false)}
        />
      )}
    </Dialog>
  );
}
