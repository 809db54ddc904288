import { Circle, CircleCheck, CircleDot, ListTodo } from "lucide-react";
import type { Wire } from "../api/types";
import { Fold } from "../ui/Fold";
import { Scroller } from "../ui/Scroller";

const marks = {
  pending: <Circle aria-label="To do" className="text-muted" />,
  in_progress: <CircleDot aria-label="In progress" className="text-accent" />,
  done: <CircleCheck aria-label="Done" className="text-muted" />,
};

export function Tasks({ tasks }: { tasks: Wire["Task"][] }) {
  if (tasks.length === 0) return null;
  const current = tasks.find((task) => task.status === "in_progress");
  return (
    <section aria-label="Task plan" className="px-3 text-[0.8125rem]">
      <Fold
        line={
          <>
            <ListTodo />
            <span className="truncate">
              {tasks.filter((task) => task.status === "done").length} of {tasks.length} done
              {current && ` · ${current.title}`}
            </span>
          </>
        }
      >
        <Scroller label="Tasks" className="max-h-[25dvh]">
          <ul className="flex flex-col gap-1.5 py-1">
            {tasks.map((task, i) => (
              <li key={i} className={`flex gap-2 wrap-anywhere *:mt-0.5 ${task.status === "done" ? "text-muted" : ""}`}>
                {marks[task.status]}
                {task.title}
              </li>
            ))}
          </ul>
        </Scroller>
      </Fold>
    </section>
  );
}
