import { Plug } from "lucide-react";
import { useState } from "react";
import { useServers, useServerTools } from "../api/queries";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Fold } from "../ui/Fold";
import { Switch } from "../ui/Form";
import { plural } from "../ui/text";
import { Offers } from "./Offers";

interface Props {
  off: string[];
  onSwitch(tools: Record<string, boolean>): void;
  onInsert(text: string): void;
}

/** The chat's MCP servers: which are on, and their prompts and resources. */
export function Tools({ off, onSwitch, onInsert }: Props) {
  const servers = useServers().data?.filter((server) => server.enabled);
  const [open, setOpen] = useState(false);
  if (!servers?.length) return null;
  const insert = (text: string) => {
    onInsert(text);
    setOpen(false);
  };
  return (
    <>
      <Button small look="quiet" icon={Plug} aria-label="Connected apps" onClick={() => setOpen(true)}>
        <span className="max-sm:hidden">Tools</span>
      </Button>
      {open && (
        <Dialog title="Connected apps in this chat" onClose={() => setOpen(false)}>
          <ul className="listing">
            {servers.map(({ name, tools }) => {
              const family = `mcp__${name}__`;
              return (
                <li key={name} aria-label={name}>
                  <div className="flex items-center justify-between font-medium">
                    {name}
                    <Switch
                      label={`Use ${name}`}
                      checked={!off.includes(family)}
                      onChange={(on) => onSwitch({ [family]: on })}
                    />
                  </div>
                  {!off.includes(family) && (
                    <Fold line={plural(tools.length, "tool")}>
                      <Switches server={name} off={off} onSwitch={onSwitch} />
                    </Fold>
                  )}
                  <Fold line="Prompts and resources">
                    <Offers server={name} onInsert={insert} />
                  </Fold>
                </li>
              );
            })}
          </ul>
          <p className="text-[0.8125rem] text-muted">
            What you switch off is refused at once. What you switch on is offered from the next turn.
          </p>
        </Dialog>
      )}
    </>
  );
}

function Switches({ server, off, onSwitch }: Omit<Props, "onInsert"> & { server: string }) {
  return useServerTools(server).data?.map((tool) => (
    <div key={tool.name} title={tool.description} className="flex items-center justify-between gap-3 py-1">
      <code className="truncate text-[0.8125rem]">{tool.name}</code>
      <Switch
        label={`Use ${tool.name}`}
        checked={!off.includes(tool.model_name)}
        onChange={(on) => onSwitch({ [tool.model_name]: on })}
      />
    </div>
  ));
}
