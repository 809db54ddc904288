import { ClipboardPaste, Plus } from "lucide-react";
import { useRef } from "react";
import { useLocation, useSearchParams } from "wouter";
import { useServers } from "../api/queries";
import type { Wire } from "../api/types";
import { None, Section } from "../settings/Section";
import { Button } from "../ui/Button";
import { Editor } from "./Editor";
import { Import } from "./Import";
import { Server } from "./Server";

export function ConnectedApps() {
  const servers = useServers().data;
  const [path, navigate] = useLocation();
  const [query] = useSearchParams();
  const close = () => navigate(path);
  // Kept once found, since saving may rename it.
  const edited = useRef<Wire["MCPServer"]>(undefined);
  if (edited.current?.name !== query.get("edit"))
    edited.current = servers?.find((server) => server.name === query.get("edit"));
  return (
    <Section
      title="MCP servers"
      about="Tools from other programs. Each call asks first, unless the chat allows all. What a server says reaches the model, so connect only those that you trust."
    >
      <div className="flex flex-wrap gap-2">
        <Button icon={Plus} onClick={() => navigate(`${path}?add`)}>
          Add server
        </Button>
        <Button icon={ClipboardPaste} onClick={() => navigate(`${path}?import`)}>
          Import JSON
        </Button>
      </div>
      {servers?.length === 0 && <None>No server is connected.</None>}
      <ul className="listing empty:hidden">
        {servers?.map((server) => (
          <Server key={server.name} server={server} onEdit={() => navigate(`${path}?edit=${server.name}`)} />
        ))}
      </ul>
      {(edited.current || query.has("add")) && <Editor server={edited.current} onClose={close} />}
      {query.has("import") && <Import onClose={close} />}
    </Section>
  );
}
