import { Download, Upload } from "lucide-react";
import { useRef } from "react";
import { useLocation } from "wouter";
import { api, body, Problem } from "../api/client";
import { useForm } from "../api/queries";
import { useAccount } from "../team/account";
import { Button } from "../ui/Button";
import { saveResponse } from "../ui/download";
import { FileInput } from "../ui/FileInput";
import { Failure, Sentence } from "../ui/Notice";
import { Section } from "./Section";

export default function Data() {
  return (
    <>
      {useAccount()?.user.id === "local" && <Backup />}
      <Import />
    </>
  );
}

function Backup() {
  const backup = useForm(() => saveResponse(api.GET("/api/v1/backup", { parseAs: "blob" })));
  return (
    <Section
      title="Backup"
      about="One zip file with every chat, workspace, project, app and setting. Turns go on while it is made."
      action={
        <Button icon={Download} busy={backup.isPending} onClick={() => backup.mutate()}>
          Download a backup
        </Button>
      }
    >
      <Failure error={backup.error} />
      <p className="text-muted">
        <Sentence text="Chats are not encrypted in it, and the key that seals your secrets is left out. To restore it, quit Tidebreak and run `tidebreak restore FILE`." />
      </p>
    </Section>
  );
}

function Import() {
  const picker = useRef<HTMLInputElement>(null);
  const [, navigate] = useLocation();
  const load = useForm(async (file: File) => {
    // PowerShell's > writes UTF-16.
    const bytes = new Uint8Array(await file.arrayBuffer());
    const text = new TextDecoder({ 255: "utf-16le", 254: "utf-16be" }[bytes[0] ?? 0]).decode(bytes);
    const exported: unknown = await new Response(text).json().catch(() => {
      throw new Problem(`${file.name} is not JSON, or is cut short. Choose a chat that was exported as JSON.`);
    });
    navigate(`/chats/${(await body(api.POST("/api/v1/chat-imports", { body: exported }))).id}`);
  });
  return (
    <Section
      title="Import a chat"
      about="A chat that was exported as JSON comes in as history: nothing in it runs, and it brings no access."
      action={
        <Button icon={Upload} busy={load.isPending} onClick={() => picker.current?.click()}>
          Choose a file
        </Button>
      }
    >
      <FileInput ref={picker} accept=".json,application/json" onPick={([file]) => file && load.mutate(file)} />
      <Failure error={load.error} />
    </Section>
  );
}
