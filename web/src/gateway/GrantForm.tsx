import { useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { api } from "../api/client";
import { useForm, useProviders } from "../api/queries";
import { Chip } from "../apps/marks";
import { type Connected, useApis, useOperations } from "../rest/queries";
import { modelsOf, type Provider } from "../settings/providers";
import { type Audience, AudienceFields } from "../team/AudienceFields";
import { Button } from "../ui/Button";
import { Actions, Dialog } from "../ui/Dialog";
import { Field, Form, Select } from "../ui/Form";
import { Failure, Notice } from "../ui/Notice";

const shown = 50;

export function GrantForm({ onClose }: { onClose(): void }) {
  const providers = useProviders().data?.filter(({ ready, kind }) => ready && kind !== "gateway");
  const apis = useApis().data?.filter(({ draft }) => !draft);
  const sources: [string, string][] = [
    ...(providers ?? []).map(({ name, title }): [string, string] => [`${name}/`, `A model of ${title}`]),
    ...(apis ?? []).map(({ name }): [string, string] => [name, `Operations of ${name}`]),
  ];
  const [chosen, setChosen] = useState<string>();
  const [model, setModel] = useState("");
  const [operations, setOperations] = useState<string[]>([]);
  const [to, setTo] = useState<Audience>({ group: "" });
  const source = chosen ?? sources[0]?.[0] ?? "";
  const provider = providers?.find(({ name }) => `${name}/` === source);
  const connected = apis?.find(({ name }) => name === source);
  const grant = useForm(() =>
    api.POST("/api/v1/gateway-grants", {
      body: provider ? { model: source + model.trim(), to } : { api: source, operations, to },
    }),
  );
  if (!providers || !apis) return null;
  return (
    <Dialog title="Add a grant" holdsWork onClose={onClose}>
      {sources.length === 0 ? (
        <Notice tone="warn">You grant what is yours. Set up a provider or a REST connected app first.</Notice>
      ) : (
        <Form onSubmit={() => grant.mutate(undefined, { onSuccess: onClose })}>
          <Select
            label="What"
            hint="It uses your key or credential, for as long as you are an admin."
            choices={sources}
            value={source}
            onChange={(next) => {
              setChosen(next);
              setModel("");
              setOperations([]);
            }}
          />
          {provider && <ModelField provider={provider} value={model} onChange={setModel} />}
          {connected && <Operations key={source} connected={connected} value={operations} onChange={setOperations} />}
          <AudienceFields offersEveryone value={to} onChange={setTo} />
          <Failure error={grant.error} />
          <Actions>
            <Button onClick={onClose}>Cancel</Button>
            <Button type="submit" look="primary" busy={grant.isPending}>
              Grant
            </Button>
          </Actions>
        </Form>
      )}
    </Dialog>
  );
}

interface Control<T> {
  value: T;
  onChange(value: T): void;
}

/** A server may take names that it doesn't list, so the list only suggests. */
function ModelField({ provider, ...control }: { provider: Provider } & Control<string>) {
  const list = useId();
  const { data, error } = useQuery(modelsOf(provider));
  return (
    <>
      <Field label="Model" required list={list} hint={error?.message} {...control} />
      <datalist id={list}>
        {data?.map(({ id }) => (
          <option key={id} value={id.slice(provider.name.length + 1)} />
        ))}
      </datalist>
    </>
  );
}

function Operations({ connected, value, onChange }: { connected: Connected } & Control<string[]>) {
  const [sought, setSought] = useState("");
  const { data, error } = useOperations(connected, sought);
  return (
    <>
      <Field
        label="Find operations"
        type="search"
        hint={value.length ? `Chosen: ${value.join(", ")}` : "None is chosen yet."}
        value={sought}
        onChange={setSought}
      />
      <Failure error={error} />
      <fieldset aria-label="Operations" className="listing max-h-56 min-w-0 overflow-y-auto empty:hidden">
        {data?.slice(0, shown).map(({ id, method, path, writes }) => (
          <label key={id} className="flex cursor-pointer items-start gap-3">
            <input
              type="checkbox"
              className="mt-0.5 size-4 shrink-0"
              checked={value.includes(id)}
              onChange={({ target }) => onChange(target.checked ? [...value, id] : value.filter((each) => each !== id))}
            />
            <span className="min-w-0 flex-1 wrap-anywhere">
              {id}{" "}
              <span className="block font-mono text-xs text-muted">
                {method} {path}
              </span>
            </span>
            {writes && <Chip tone="warn">Writes</Chip>}
          </label>
        ))}
      </fieldset>
      {data && data.length > shown && <p className="text-muted">Search to see the other {data.length - shown}.</p>}
    </>
  );
}
