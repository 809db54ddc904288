import { useState } from "react";
import { api } from "../api/client";
import { useAction, useChangeSettings, useDefaultModel, useProviders } from "../api/queries";
import type { Wire } from "../api/types";
import { ModelPicker } from "../composer/ModelPicker";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { Failure } from "../ui/Notice";
import { Connect } from "./Connect";
import { providerName } from "./providers";
import { Entry, None, Section } from "./Section";

export function Models() {
  const { data, error } = useProviders();
  const connected = data?.filter((provider) => provider.ready || provider.stored);
  const change = useChangeSettings();
  return (
    <>
      <Section
        title="Model for new chats"
        about="Each chat can switch at any time, in its composer."
        action={
          <ModelPicker look="plain" value={useDefaultModel().data} onChange={(model) => change.mutate({ model })} />
        }
      />
      <Section title="Providers">
        <Failure error={error} />
        {connected?.length === 0 && <None>No provider is connected yet.</None>}
        <ul className="listing empty:hidden">
          {connected?.map((provider) => (
            <Provider key={provider.name} provider={provider} />
          ))}
        </ul>
      </Section>
      <Section
        title="Connect a provider"
        about="Keys are verified first, then sealed. A new OpenAI-compatible server replaces the one before."
      >
        <Connect />
      </Section>
    </>
  );
}

function Provider({ provider }: { provider: Wire["ProviderStatus"] }) {
  const [asking, setAsking] = useState(false);
  const remove = useAction(() =>
    api.DELETE("/api/v1/providers/{provider}", { params: { path: { provider: provider.name } } }),
  );
  const key = {
    stored: "Key stored",
    environment: `Key from ${provider.key_variable}`,
    none: provider.ready ? "No key" : "Needs a key",
  }[provider.key];
  return (
    <li>
      <Entry title={providerName(provider)} detail={`${provider.base_url} · ${key}`}>
        {provider.stored && (
          <Button small aria-label={`Remove ${providerName(provider)}`} onClick={() => setAsking(true)}>
            Remove
          </Button>
        )}
      </Entry>
      {asking && (
        <Confirm
          title={`Remove ${providerName(provider)}?`}
          action="Remove"
          onConfirm={() => remove.mutate(undefined, { onSettled: () => setAsking(false) })}
          onClose={() => setAsking(false)}
        >
          Its stored address and key are forgotten. Chats that use its models will need another.
        </Confirm>
      )}
    </li>
  );
}
