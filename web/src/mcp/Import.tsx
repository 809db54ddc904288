import { useState } from "react";
import { api, body } from "../api/client";
import { useForm } from "../api/queries";
import type { Wire } from "../api/types";
import { Visible } from "../cards/Visible";
import { Button } from "../ui/Button";
import { Actions, Dialog } from "../ui/Dialog";
import { Form, TextArea } from "../ui/Form";
import { Failure, Notice } from "../ui/Notice";
import { plural } from "../ui/text";
import { whereabouts } from "./Server";

/** The pasted text may hold secrets, so it is never stored in the browser. */
export function Import({ onClose }: { onClose(): void }) {
  const [text, setText] = useState("");
  const [leftOut, setLeftOut] = useState<string[]>([]);
  const review = useForm((text: string) => body(api.POST("/api/v1/mcp-imports/review", { body: { text } })));
  const add = useForm(async (names: string[]) => {
    const failed = (await body(api.POST("/api/v1/mcp-imports", { body: { text, names } }))).filter(
      (result) => !result.health,
    );
    if (failed.length === 0) onClose();
    setLeftOut([...leftOut, ...names.filter((name) => !failed.some((result) => result.name === name))]);
    return failed;
  });

  if (!review.data) {
    return (
      <Dialog title="Import MCP servers" holdsWork onClose={onClose}>
        <Form onSubmit={() => review.mutate(text)}>
          <p className="text-muted">
            Paste the JSON from a README, Claude Desktop, Cursor or VS Code. You review it before anything starts.
          </p>
          <TextArea
            aria-label="JSON"
            required
            spellCheck={false}
            placeholder={'{"mcpServers": {…}}'}
            className="field min-h-44 font-mono text-[0.8125rem]"
            value={text}
            onChange={setText}
          />
          <Failure error={review.error} />
          <Actions>
            <label className="mr-auto cursor-pointer rounded text-muted underline has-focus-visible:outline-2">
              Or choose a file
              <input
                type="file"
                className="sr-only"
                onChange={(event) => event.target.files?.[0]?.text().then(setText)}
              />
            </label>
            <Button type="submit" look="primary" busy={review.isPending}>
              Review
            </Button>
          </Actions>
        </Form>
      </Dialog>
    );
  }
  const chosen = review.data.filter(({ name, problem }) => !problem && !leftOut.includes(name)).map(({ name }) => name);
  return (
    <Dialog title="Review before anything starts" holdsWork onClose={onClose}>
      <ul className="listing">
        {review.data.map((candidate, i) => (
          <li key={i}>
            <label className="flex cursor-pointer items-center gap-3 font-medium">
              <input
                type="checkbox"
                className="size-4"
                disabled={!!candidate.problem}
                checked={!candidate.problem && chosen.includes(candidate.name)}
                onChange={(event) =>
                  setLeftOut(
                    event.target.checked
                      ? leftOut.filter((name) => name !== candidate.name)
                      : [...leftOut, candidate.name],
                  )
                }
              />
              {candidate.name}
            </label>
            <Details candidate={candidate} />
          </li>
        ))}
      </ul>
      {add.data?.map((failure) => (
        <Notice key={failure.name} tone="danger" title={`${failure.name} was not added`}>
          {failure.problem}
        </Notice>
      ))}
      <Failure error={add.error} />
      <Actions>
        <Button onClick={review.reset}>Back</Button>
        <Button look="primary" disabled={chosen.length === 0} busy={add.isPending} onClick={() => add.mutate(chosen)}>
          Add and verify {plural(chosen.length, "server")}
        </Button>
      </Actions>
    </Dialog>
  );
}

function Details({ candidate: { config, notes, problem } }: { candidate: Wire["Candidate"] }) {
  const facts = {
    [config.url ? "Connects to" : "Runs"]: whereabouts(config),
    In: config.dir,
    "Stores, sealed": [
      ...(config.env ?? []),
      ...(config.headers ?? []),
      ...(config.auth === "bearer" ? ["a bearer token"] : []),
    ].join(", "),
    "Gets your": [...(config.env_from ?? []), config.bearer_env].filter(Boolean).join(", "),
  };
  return (
    <div className="mt-1 flex flex-col gap-0.5 pl-7 text-[0.8125rem] wrap-anywhere">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <p key={name}>
              <span className="text-muted">{name} </span>
              <code>
                <Visible text={value} />
              </code>
            </p>
          ),
      )}
      <p className="whitespace-pre-line text-warn">{notes.join("\n")}</p>
      <p className="text-danger">{problem}</p>
    </div>
  );
}
