import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { api, body } from "../api/client";
import { inServer, useForm } from "../api/queries";
import type { Wire } from "../api/types";
import { useIsMember } from "../team/account";
import { Button } from "../ui/Button";
import { Actions, Dialog, Footer } from "../ui/Dialog";
import { Field, Form, Switch } from "../ui/Form";
import { Notice } from "../ui/Notice";
import { plural } from "../ui/text";
import { type Auth, draftOf, formOf, type ServerForm, withCommandSplit } from "./form";
import { Rows } from "./Rows";
import { ToolList } from "./Server";

const nothingStored: Wire["MCPStored"] = {
  env: [],
  headers: [],
  bearer: false,
  client_secret: false,
  signed_in: false,
};

export function Editor({ server, onClose }: { server?: Wire["MCPServer"]; onClose(): void }) {
  const isMember = useIsMember();
  const [form, setForm] = useState(() => ({ ...formOf(server), ...(isMember && { remote: true }) }));
  const set =
    <K extends keyof ServerForm>(key: K) =>
    (value: ServerForm[K]) =>
      setForm({ ...form, [key]: value });
  const save = useForm(async () => {
    const draft = draftOf(form);
    const saved = await body(
      server
        ? api.PUT("/api/v1/mcp-servers/{server}", { ...inServer(server.name), body: draft })
        : api.POST("/api/v1/mcp-servers", { body: draft }),
    );
    if (saved.health !== "healthy") onClose(); // Its row says what is next.
    return saved;
  });
  const transport = useId();

  if (save.data) {
    return (
      <Dialog title={`${save.data.name} works, and has ${plural(save.data.tools.length, "tool")}`} onClose={onClose}>
        <ToolList name={save.data.name} />
        <Actions>
          <Button look="primary" autoFocus onClick={onClose}>
            Done
          </Button>
        </Actions>
      </Dialog>
    );
  }
  const before = server?.stored ?? nothingStored;
  const moved = (form.remote ? form.url.trim() : "") !== (server?.config.url ?? "");
  const fields = { form, set, stored: moved ? nothingStored : before };
  return (
    <Dialog title={server ? `Edit ${server.name}` : "Add an MCP server"} holdsWork onClose={onClose}>
      <Form onSubmit={() => save.mutate()}>
        <Field
          label="Namespace"
          required
          maxLength={32}
          hint={`Its tools are named mcp__${form.name || "namespace"}__tool.`}
          value={form.name}
          onChange={set("name")}
        />
        {!isMember && (
          <fieldset aria-label="Transport" className="grid grid-cols-2 gap-2">
            {["Local process", "Remote endpoint"].map((name, i) => (
              <label
                key={name}
                className="flex cursor-pointer items-center gap-2 rounded-lg border px-3 py-2 has-checked:border-accent has-checked:bg-accent-soft"
              >
                <input
                  type="radio"
                  name={transport}
                  checked={form.remote === (i === 1)}
                  onChange={() => set("remote")(i === 1)}
                />
                {name}
              </label>
            ))}
          </fieldset>
        )}
        {form.remote ? <Remote {...fields} /> : <Local {...fields} />}
        <Field
          label="Request timeout (ms)"
          type="number"
          min={1}
          placeholder="30 minutes"
          value={form.timeout}
          onChange={set("timeout")}
        />
        {moved &&
          (before.bearer ||
            before.signed_in ||
            before.client_secret ||
            before.headers.length + before.env.length > 0) && (
            <Notice tone="warn" title="Saving drops the stored values">
              They were entered for the old address, and go nowhere else. Enter them again for this one.
            </Notice>
          )}
        <Footer error={save.error}>
          <div className="flex items-center gap-2">
            <Switch label="Enabled" checked={form.enabled} onChange={set("enabled")} />
            <span className="mr-auto">Enabled</span>
            <Button type="submit" look="primary" busy={save.isPending}>
              {form.enabled ? "Save and verify" : "Save"}
            </Button>
          </div>
        </Footer>
      </Form>
    </Dialog>
  );
}

interface Fields {
  form: ServerForm;
  set<K extends keyof ServerForm>(key: K): (value: ServerForm[K]) => void;
  stored: Wire["MCPStored"];
}

function Local({ form, set, stored }: Fields) {
  const name = withCommandSplit(form).command.trim();
  const program = useQuery({
    queryKey: ["program", name],
    queryFn: () => body(api.GET("/api/v1/programs", { params: { query: { name } } })),
    enabled: name !== "",
    placeholderData: keepPreviousData,
  });
  const found = !name
    ? "A name on your login shell's PATH, with its arguments if you like, or an absolute path."
    : program.data
      ? `Runs ${program.data.path}`
      : (program.error?.message ?? "Looking…");
  return (
    <>
      <Field
        label="Executable"
        required
        placeholder="npx"
        hint={found}
        value={form.command}
        onChange={set("command")}
      />
      <Rows label="Arguments" noun="Argument" rows={form.args} onChange={set("args")} />
      <Field label="Working directory" placeholder="Your home folder" value={form.dir} onChange={set("dir")} />
      <Rows
        label="Environment"
        noun="Variable"
        hint="Values are sealed, and never shown again."
        stored={stored.env}
        rows={form.env}
        onChange={set("env")}
      />
      <Rows
        label="Forward environment names"
        noun="Name"
        hint="It gets HOME, PATH and these from Tidebreak's environment, and nothing else."
        rows={form.envFrom}
        onChange={set("envFrom")}
      />
    </>
  );
}

const auths: Record<Auth, string> = {
  none: "None",
  bearer: "Bearer token, stored",
  bearer_env: "Bearer token from a variable",
  oauth: "OAuth",
};

function Remote({ form, set, stored }: Fields) {
  const withheld = useIsMember() && "bearer_env";
  const secret = (isSet: boolean) => ({
    type: "password",
    autoComplete: "new-password",
    placeholder: isSet ? "Set" : undefined,
  });
  return (
    <>
      <Field
        label="Server URL"
        required
        inputMode="url"
        placeholder="https://example.com/mcp"
        value={form.url}
        onChange={set("url")}
      />
      <label className="flex flex-col gap-1.5 font-medium">
        Authentication
        <select
          className="field font-normal"
          value={form.auth}
          onChange={(event) => set("auth")(event.target.value as Auth)}
        >
          {Object.entries(auths)
            .filter(([value]) => value !== withheld)
            .map(([value, name]) => (
              <option key={value} value={value}>
                {name}
              </option>
            ))}
        </select>
      </label>
      {form.auth === "bearer" && (
        <Field
          label="Bearer token"
          {...secret(stored.bearer)}
          hint="It is sealed, and sent only to this URL."
          value={form.bearer}
          onChange={set("bearer")}
        />
      )}
      {form.auth === "bearer_env" && (
        <Field
          label="Variable"
          required
          placeholder="TRACKER_TOKEN"
          value={form.bearerEnv}
          onChange={set("bearerEnv")}
        />
      )}
      {form.auth === "oauth" && (
        <Field
          label="Client id"
          hint="Only if the server doesn't register clients by itself."
          value={form.clientID}
          onChange={set("clientID")}
        />
      )}
      {form.auth === "oauth" && form.clientID && (
        <Field
          label="Client secret"
          {...secret(stored.client_secret)}
          value={form.clientSecret}
          onChange={set("clientSecret")}
        />
      )}
      <Rows
        label="Headers"
        noun="Header"
        hint="Up to eight. Values are sealed, and never shown again."
        max={8}
        stored={stored.headers}
        rows={form.headers}
        onChange={set("headers")}
      />
    </>
  );
}
