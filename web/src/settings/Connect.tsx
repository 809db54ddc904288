import { useState } from "react";
import { useForm, useProviders } from "../api/queries";
import { useIsMember } from "../team/account";
import { Button } from "../ui/Button";
import { Fold } from "../ui/Fold";
import { Field, Form, Select } from "../ui/Form";
import { Failure } from "../ui/Notice";
import { ProviderForm } from "./ProviderForm";
import { type Provider, setProvider } from "./providers";

/** The ways to connect a provider, on the first run and in Settings. */
export function Connect() {
  const isMember = useIsMember();
  const presets =
    useProviders().data?.filter(({ added, kind }) => !added && kind !== "gateway" && !(isMember && kind === "local")) ??
    [];
  return (
    <div className="listing *:py-4">
      <HostedKey providers={presets.filter(({ kind }) => kind === "hosted")} />
      {!isMember && <LocalServers providers={presets.filter(({ kind }) => kind === "local")} />}
      <div className="py-2!">
        <Fold line="Another address, or an endpoint of your own">
          <OtherServer providers={presets} />
        </Fold>
      </div>
    </div>
  );
}

const choicesOf = (providers: Provider[]) => providers.map(({ name, title }): [string, string] => [name, title]);

function HostedKey({ providers }: { providers: Provider[] }) {
  const [name, setName] = useState("anthropic");
  const [key, setKey] = useState("");
  const connect = useForm(() => setProvider(name, { key }).then(() => setKey("")));
  return (
    <Form className="flex flex-col gap-3" onSubmit={() => connect.mutate()}>
      <div className="grid items-end gap-2 sm:grid-cols-[8.5rem_1fr_auto]">
        <Select
          label="Service"
          choices={choicesOf(providers)}
          value={name}
          onChange={(other) => {
            setName(other);
            if (connect.isError) setKey(""); // It was given for the service that refused it.
            connect.reset();
          }}
        />
        <Field
          label={`${providers.find((provider) => provider.name === name)?.title ?? ""} API key`}
          type="password"
          required
          placeholder="Paste your key"
          value={key}
          onChange={setKey}
        />
        <Button type="submit" look="primary" className="h-9" busy={connect.isPending}>
          Verify and save
        </Button>
      </div>
      <Failure error={connect.error} />
    </Form>
  );
}

/** Nothing is contacted before a click. */
function LocalServers({ providers }: { providers: Provider[] }) {
  const connect = useForm((name: string) => setProvider(name, {}));
  return (
    <div className="flex flex-col gap-3">
      <fieldset className="flex flex-wrap gap-2">
        <legend className="mb-2 font-medium">A server on this machine</legend>
        {providers.map(({ name, title, base_url }) => (
          <Button
            key={name}
            title={base_url}
            busy={connect.isPending && connect.variables === name}
            onClick={() => connect.mutate(name)}
          >
            {title}
          </Button>
        ))}
      </fieldset>
      <Failure error={connect.error} />
    </div>
  );
}

function OtherServer({ providers }: { providers: Provider[] }) {
  const [name, setName] = useState("");
  const [saved, setSaved] = useState(0);
  return (
    <div className="flex flex-col gap-4 py-2">
      <Select
        label="Provider"
        choices={[["", "A new endpoint"], ...choicesOf(providers)]}
        value={name}
        onChange={setName}
      />
      <ProviderForm
        key={`${name} ${saved}`}
        provider={providers.find((provider) => provider.name === name)}
        onSaved={() => setSaved(saved + 1)}
      />
    </div>
  );
}
