import { useChangeSettings, useSettings } from "../api/queries";
import { deliveries } from "../composer/modes";
import { desktop } from "../desktop/shell";
import { notifying } from "../inbox/attention";
import { Radios } from "../ui/Form";
import { useValue } from "../ui/stored";
import { toast } from "../ui/Toasts";
import { Section } from "./Section";

export function Agents() {
  const change = useChangeSettings();
  const { while_responding: saved, agents_at_once: atOnce } = useSettings().data ?? {};
  const notify = async (on: boolean) => {
    notifying().set(on);
    if (on && !desktop && (!window.Notification || (await Notification.requestPermission()) !== "granted")) {
      notifying().set(false);
      toast("The browser blocks notifications from this page. Allow them in its site settings, and try again.");
    }
  };
  return (
    <>
      <Section
        title="While an agent is responding"
        about="What a message does when you send it during a turn. You can choose for each message too."
      >
        <Radios
          label="While an agent is responding"
          choices={deliveries}
          value={(change.isPending && change.variables.while_responding) || saved}
          onChange={(while_responding) => change.mutate({ while_responding })}
        />
      </Section>
      <Section
        title="Background agents"
        about="How many of a chat's agents work at once. The others wait their turn. Each makes its own requests to the model."
        action={
          <input
            key={atOnce}
            // The saved value would replace what was typed before it came.
            disabled={atOnce === undefined}
            type="number"
            aria-label="Agents at once"
            min={1}
            max={500}
            required
            className="field w-20"
            defaultValue={atOnce}
            onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
            onBlur={({ target }) =>
              target.reportValidity() &&
              target.valueAsNumber !== atOnce &&
              change.mutate({ agents_at_once: target.valueAsNumber })
            }
          />
        }
      />
      <Section title="Notifications">
        <div className="listing">
          <label className="flex cursor-pointer items-start gap-3">
            <input
              type="checkbox"
              className="mt-0.5 size-4 shrink-0"
              checked={useValue(notifying())}
              onChange={(event) => notify(event.target.checked)}
            />
            <span>
              <span className="block font-medium">Notify me when an agent needs me</span>
              <span className="text-muted">
                {desktop ? "While" : "In this browser, while"} you are looking at something else.
              </span>
            </span>
          </label>
        </div>
      </Section>
    </>
  );
}
