import { useState } from "react";
import { api } from "../api/client";
import { queries, useForm } from "../api/queries";
import type { Wire } from "../api/types";
import { Button } from "../ui/Button";
import { Fold } from "../ui/Fold";
import { Field, Form } from "../ui/Form";
import { Failure } from "../ui/Notice";
import { compatible, localServers } from "./providers";

/** The ways to connect a provider, on the first run and in Settings. */
export function Connect() {
  return (
    <div className="listing *:py-4">
      <AnthropicKey />
      <LocalServers />
      <div className="py-2!">
        <Fold line="Another service with an OpenAI-compatible API">
          <OtherServer />
        </Fold>
      </div>
    </div>
  );
}

function useConnect(provider: string, onConnected?: () => void) {
  return useForm(async (credentials: Wire["Credentials"]) => {
    await api.PUT("/api/v1/providers/{provider}", {
      params: { path: { provider } },
      body: { ...credentials, verify: true },
    });
    queries.invalidateQueries({ queryKey: ["provider"] });
    onConnected?.();
  });
}

function AnthropicKey() {
  const [key, setKey] = useState("");
  const connect = useConnect("anthropic", () => setKey(""));
  return (
    <Form className="flex flex-col gap-3" onSubmit={() => connect.mutate({ key })}>
      <div className="flex items-end gap-2 *:first:flex-1">
        <Field
          label="Anthropic API key"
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

function LocalServers() {
  const connect = useConnect(compatible);
  return (
    <div className="flex flex-col gap-3">
      <fieldset className="flex flex-wrap gap-2">
        <legend className="mb-2 font-medium">A server on this machine</legend>
        {localServers.map(({ name, url }) => (
          <Button
            key={name}
            title={url}
            busy={connect.isPending && connect.variables.base_url === url}
            onClick={() => connect.mutate({ base_url: url })}
          >
            {name}
          </Button>
        ))}
      </fieldset>
      <Failure error={connect.error} />
    </div>
  );
}

function OtherServer() {
  const [url, setUrl] = useState("");
  const [key, setKey] = useState("");
  const connect = useConnect(compatible, () => setKey(""));
  return (
    <Form className="flex flex-col gap-3 py-2" onSubmit={() => connect.mutate({ base_url: url, key })}>
      <Field
        label="Address"
        required
        inputMode="url"
        placeholder="https://api.openai.com/v1"
        value={url}
        onChange={setUrl}
      />
      <Field
        label="API key"
        type="password"
        hint="Optional. It is sealed, and is sent only to this address."
        value={key}
        onChange={setKey}
      />
      <Failure error={connect.error} />
      <Button type="submit" className="self-start" busy={connect.isPending}>
        Connect
      </Button>
    </Form>
  );
}
