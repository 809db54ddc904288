import { Plus } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { useAction, useForm, useServers } from "../api/queries";
import type { Wire } from "../api/types";
import { Button } from "../ui/Button";
import { Actions, Dialog } from "../ui/Dialog";
import { Fold } from "../ui/Fold";
import { Field, Form, TextArea } from "../ui/Form";
import { Failure, Notice } from "../ui/Notice";
import { plural } from "../ui/text";
import { Entry, None, Section } from "./Section";

export function ConnectedApps() {
  const servers = useServers().data;
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title="MCP servers"
      about="Tools from other programs. Each call asks first, unless the chat allows all."
      action={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add server
        </Button>
      }
    >
      {servers?.length === 0 && <None>No server is connected.</None>}
      <ul className="listing empty:hidden">
        {servers?.map((server) => (
          <Server key={server.name} server={server} />
        ))}
      </ul>
      {adding && <AddServer onClose={() => setAdding(false)} />}
    </Section>
  );
}

function Server({ server }: { server: Wire["MCPServer"] }) {
  const named = { params: { path: { server: server.name } } };
  const verify = useForm(() => api.POST("/api/v1/mcp-servers/{server}/verify", named));
  const remove = useAction(() => api.DELETE("/api/v1/mcp-servers/{server}", named));
  return (
    <li className="flex flex-col gap-2">
      <Entry
        title={server.name}
        detail={<code>{[server.config.command, ...(server.config.args ?? [])].join(" ")}</code>}
      >
        <Button small busy={verify.isPending} onClick={() => verify.mutate()}>
          Reconnect
        </Button>
        <Button small onClick={() => remove.mutate()}>
          Remove
        </Button>
      </Entry>
      {server.problem && <Notice tone="danger">{server.problem}</Notice>}
      <Fold line={plural(server.tools.length, "tool")}>{server.tools.join(", ")}</Fold>
    </li>
  );
}

function AddServer({ onClose }: { onClose(): void }) {
  const [name, setName] = useState("");
  const [command, setCommand] = useState("");
  const [args, setArgs] = useState("");
  const add = useForm(() =>
    api
      .POST("/api/v1/mcp-servers", { body: { name, config: { command, args: args.split("\n").filter(Boolean) } } })
      .then(onClose),
  );
  return (
    <Dialog title="Add an MCP server" onClose={onClose}>
      <Form onSubmit={() => add.mutate()}>
        <Field label="Namespace" required value={name} onChange={setName} />
        <Field label="Executable" required placeholder="npx" value={command} onChange={setCommand} />
        <TextArea aria-label="Arguments" placeholder="Arguments, one a line" value={args} onChange={setArgs} />
        <Failure error={add.error} />
        <Actions>
          <Button type="submit" look="primary" busy={add.isPending}>
            Save and verify
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}
