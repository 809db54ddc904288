import { CircleAlert, CircleCheck, Stethoscope, TriangleAlert } from "lucide-react";
import { api, body } from "../api/client";
import { useForm } from "../api/queries";
import { useIsMember } from "../team/account";
import { Button } from "../ui/Button";
import { Failure, Sentence } from "../ui/Notice";
import { plural } from "../ui/text";
import { None, Section } from "./Section";

const marks = {
  ok: { Icon: CircleCheck, colour: "text-added", word: "Fine" },
  warning: { Icon: TriangleAlert, colour: "text-warn", word: "Warning" },
  failed: { Icon: CircleAlert, colour: "text-danger", word: "Failed" },
};

/** It waits for a click, since checking starts MCP servers and may raise the credential store's prompt. */
export default function CheckUp() {
  const isMember = useIsMember();
  const run = useForm(() => body(api.POST("/api/v1/check-ups")));
  const failed = run.data?.checks.filter((check) => check.status === "failed").length;
  return (
    <Section
      title="Check-up"
      about={`Tries ${isMember ? "" : "the data folder, the credential store, the sandbox, "}your providers and your MCP servers. It spends no tokens.`}
      action={
        <Button icon={Stethoscope} busy={run.isPending} onClick={() => run.mutate()}>
          {run.data ? "Check again" : "Check now"}
        </Button>
      }
    >
      <Failure error={run.error} />
      <div role="status">
        {run.data ? (
          <p className="font-medium">{failed ? `${plural(failed, "thing")} to mend.` : "Nothing is broken."}</p>
        ) : (
          <None>{run.isPending ? "Checking…" : "Nothing has been checked yet."}</None>
        )}
      </div>
      {run.data && (
        <>
          <ul className="listing">
            {run.data.checks.map(({ name, status, detail }) => {
              const { Icon, colour, word } = marks[status];
              return (
                <li key={name} aria-label={name} className="flex gap-3">
                  <Icon role="img" aria-label={word} className={`mt-0.5 ${colour}`} />
                  <div className="min-w-0 wrap-anywhere">
                    <h3 className="font-medium">{name}</h3>
                    <p className="text-[0.8125rem] whitespace-pre-line text-muted">
                      <Sentence text={detail} />
                    </p>
                  </div>
                </li>
              );
            })}
          </ul>
          {run.data.logs && (
            <p className="text-[0.8125rem] wrap-anywhere text-muted">
              Logs are in <code>{run.data.logs}</code>
            </p>
          )}
        </>
      )}
    </Section>
  );
}
