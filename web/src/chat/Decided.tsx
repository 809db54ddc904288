import { ListChecks, MessageCircleQuestion } from "lucide-react";
import type { Card, Decision } from "../api/types";
import { Comments } from "../cards/Plan";
import { modes } from "../composer/modes";
import { Markdown } from "../markdown/Markdown";
import { Fold } from "../ui/Fold";

/** A question or a plan, once it no longer waits. */
export function Decided({ card, decision, withdrawn }: { card: Card; decision?: Decision; withdrawn: boolean }) {
  if (!decision && !withdrawn) return null;
  const refusal = decision
    ? `${card.plan ? "rejected" : "skipped"}${decision.reason ? `: ${decision.reason}` : ""}`
    : "withdrawn";
  if (card.plan) {
    const mode = modes.find((each) => each.value === decision?.mode)?.name;
    return (
      <Fold
        line={
          <>
            <ListChecks />
            <span className="truncate">
              Plan · {mode ? `executed in ${mode}` : decision?.verdict === "revise" ? "revision requested" : refusal}
            </span>
          </>
        }
      >
        <div className="flex flex-col gap-2">
          <Markdown text={card.plan} />
          <Comments comments={[...(card.comments ?? []), ...(decision?.comments ?? [])]} />
        </div>
      </Fold>
    );
  }
  if (card.live) {
    // A form can be long, and is a detail of its call.
    const outcome = decision?.verdict === "answer" ? "answered" : decision ? "declined" : refusal;
    return (
      <Fold
        line={
          <>
            <MessageCircleQuestion />
            <span className="truncate">
              A question from {card.quote?.from ?? "a running call"} · {outcome}
            </span>
          </>
        }
      >
        <p className="mb-2 wrap-anywhere whitespace-pre-wrap text-muted">{card.quote?.text}</p>
        {decision?.answers && <Answers card={card} answers={decision.answers} refusal="" />}
      </Fold>
    );
  }
  return <Answers card={card} answers={decision?.answers} refusal={refusal} />;
}

function Answers({ card, answers, refusal }: { card: Card; answers: Decision["answers"]; refusal: string }) {
  return (
    <dl className="flex flex-col gap-2 rounded-xl border px-4 py-3 wrap-anywhere">
      {card.questions?.map(({ question }, i) => {
        const answer = answers?.[i];
        return (
          <div key={i}>
            <dt className="text-muted">{question}</dt>
            <dd className="font-medium">
              {answer ? [...(answer.choices ?? []), answer.text].filter(Boolean).join(", ") : refusal}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}
