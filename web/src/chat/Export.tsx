import { useState } from "react";
import { api } from "../api/client";
import { useForm } from "../api/queries";
import { Button } from "../ui/Button";
import { Actions, Dialog } from "../ui/Dialog";
import { saveResponse } from "../ui/download";
import { Form, Select } from "../ui/Form";
import { Failure } from "../ui/Notice";

type Format = "markdown" | "json";

const formats: [Format, string][] = [
  ["markdown", "Markdown, for reading"],
  ["json", "JSON, which Tidebreak can import"],
];

export default function Export({ chat, onClose }: { chat: { id: string }; onClose(): void }) {
  const [format, setFormat] = useState<Format>("markdown");
  const params = { path: { chat: chat.id }, query: { format } };
  const download = useForm(() => saveResponse(api.GET("/api/v1/chats/{chat}/export", { params, parseAs: "blob" })));
  return (
    <Dialog title="Export chat" onClose={onClose}>
      <Form onSubmit={() => download.mutate(undefined, { onSuccess: onClose })}>
        <Select<Format> label="Format" choices={formats} value={format} onChange={setFormat} />
        <p className="mt-3 text-muted">It has the messages, and each tool call with what it read or got back.</p>
        <Failure error={download.error} />
        <Actions>
          <Button type="submit" look="primary" busy={download.isPending}>
            Download
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}
