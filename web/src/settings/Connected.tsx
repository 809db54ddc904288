import { useState } from "react";
import { api } from "../api/client";
import { useAction, useForm, useProviders } from "../api/queries";
import { Button } from "../ui/Button";
import { Confirm, Dialog } from "../ui/Dialog";
import { Failure } from "../ui/Notice";
import { ProviderForm } from "./ProviderForm";
import { inProvider, type Provider, setProvider } from "./providers";
import { Entry, None, Section } from "./Section";

export function Connected() {
  const { data, error } = useProviders();
  const connected = data?.filter((provider) => (provider.ready || provider.stored) && provider.kind !== "gateway");
  return (
    <Section title="Providers">
      <Failure error={error} />
      {connected?.length === 0 && <None>No provider is connected yet.</None>}
      <ul className="listing empty:hidden">
        {connected?.map((provider) => (
          <Row key={provider.name} provider={provider} />
        ))}
      </ul>
    </Section>
  );
}

function Row({ provider }: { provider: Provider }) {
  const { name, title } = provider;
  const [dialog, setDialog] = useState<"change" | "remove">();
  const close = () => setDialog(undefined);
  const verify = useForm(() => setProvider(name, {}));
  const remove = useAction(() => api.DELETE("/api/v1/providers/{provider}", inProvider(name)));
  const key = {
    stored: "Key stored",
    environment: `Key from ${provider.key_variable}`,
    none: provider.ready ? "No key" : "Needs a key",
  }[provider.key];
  return (
    <li className="flex flex-col gap-2">
      <Entry
        title={title}
        detail={
          <>
            {provider.base_url} · {key}
            <span role="status">{verify.isPending ? " · Verifying…" : verify.isSuccess && " · It works"}</span>
          </>
        }
      >
        <div className="flex gap-2">
          <Button small aria-label={`Verify ${title}`} busy={verify.isPending} onClick={() => verify.mutate()}>
            Verify
          </Button>
          <Button small aria-label={`Change ${title}`} onClick={() => setDialog("change")}>
            Change
          </Button>
          {provider.stored && (
            <Button small aria-label={`Remove ${title}`} onClick={() => setDialog("remove")}>
              Remove
            </Button>
          )}
        </div>
      </Entry>
      <Failure error={verify.error} />
      {dialog === "change" && (
        <Dialog title={`Change ${title}`} holdsWork onClose={close}>
          <ProviderForm
            provider={provider}
            onSaved={() => {
              verify.reset();
              close();
            }}
          />
        </Dialog>
      )}
      {dialog === "remove" && (
        <Confirm
          title={`Remove ${title}?`}
          action="Remove"
          onConfirm={() => remove.mutate(undefined, { onSettled: close })}
          onClose={close}
        >
          Its stored address and key are forgotten. Chats that use its models will need another.
        </Confirm>
      )}
    </li>
  );
}
