import { MessageCircleQuestion } from "lucide-react";
import { useId } from "react";
import type { Card, Wire } from "../api/types";
import { Button } from "../ui/Button";
import { isEnter } from "../ui/Form";
import { Notice } from "../ui/Notice";
import { useStored } from "../ui/stored";
import { Choices, Frame, useDecide } from "./Frame";
import { Quote } from "./Quote";
import { plainly, Visible } from "./Visible";

type Answer = Wire["Answer"];

export function Questions({ card }: { card: Card }) {
  const questions = card.questions ?? [];
  const [typed, setTyped] = useStored<Answer[]>(`${card.id}/answers`, []);
  const { decide, busyWith } = useDecide();
  const answers = questions.map((question, i) => typed[i] ?? question.default ?? {});
  const complete = answers.every(
    (answer, i) => questions[i]?.optional || answer.choices?.length || answer.text?.trim(),
  );
  const send = () => complete && decide({ card: card.id, verdict: "answer", answers });
  return (
    <Frame
      icon={MessageCircleQuestion}
      label={card.live ? "A running call asks" : questions.length > 1 ? "Questions for you" : "A question for you"}
      onConfirm={send}
    >
      {card.quote && <Quote quote={card.quote} />}
      {card.link && (
        <p className="wrap-anywhere">
          It asks you to open this page, and then to go on here:{" "}
          <a href={card.link} target="_blank" rel="noreferrer" className="text-accent underline">
            <Visible text={card.link} />
          </a>
        </p>
      )}
      {card.problem && <Notice tone="danger">{card.problem}</Notice>}
      {questions.map((question, i) => (
        <Question
          key={i}
          question={question}
          answer={answers[i] ?? {}}
          onChange={(answer) => setTyped(answers.with(i, answer))}
          onEnter={card.live ? undefined : send}
        />
      ))}
      <Choices cards={[card.id]} deny={card.live ? "Decline" : "Skip"}>
        <Button look="primary" disabled={!complete} busy={busyWith("answer")} onClick={send}>
          {["Go on", "Send answer"][questions.length] ?? "Send answers"}
        </Button>
      </Choices>
    </Frame>
  );
}

interface QuestionProps {
  question: Wire["Question"];
  answer: Answer;
  onChange(answer: Answer): void;
  onEnter?(): void;
}

function Question({ question, answer, onChange, onEnter }: QuestionProps) {
  const name = useId();
  const { options = [], multiple } = question;
  const { choices = [], text = "" } = answer;
  const choose = (option: string) =>
    onChange(
      multiple
        ? { text, choices: options.filter((each) => choices.includes(each) !== (each === option)) }
        : { text, choices: [option] },
    );
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5" onKeyDown={(event) => isEnter(event) && onEnter?.()}>
      <legend className="mb-2 text-[0.9375rem] font-medium wrap-anywhere">
        {plainly(question.question)}
        {question.optional && <span className="ml-2 text-[0.8125rem] font-normal text-muted">Optional</span>}
        {multiple && <span className="ml-2 text-[0.8125rem] font-normal text-muted">Choose any</span>}
      </legend>
      {options.map((option) => (
        <label
          key={option}
          className="flex cursor-pointer items-start gap-3 rounded-lg border px-3 py-2 wrap-anywhere hover:bg-hover has-checked:border-accent has-checked:bg-accent-soft"
        >
          <input
            type={multiple ? "checkbox" : "radio"}
            name={name}
            className="mt-0.5 size-4 shrink-0"
            checked={choices.includes(option)}
            onChange={() => choose(option)}
          />
          {plainly(option)}
        </label>
      ))}
      {!question.closed && (
        <input
          className="field"
          aria-label={`Your own answer to: ${question.question}`}
          placeholder={options.length ? "Or in your own words" : "Your answer"}
          value={text}
          // Starting to type replaces a single choice, which could otherwise never be unticked.
          onChange={(event) => onChange({ text: event.target.value, choices: multiple || text ? choices : [] })}
        />
      )}
    </fieldset>
  );
}
