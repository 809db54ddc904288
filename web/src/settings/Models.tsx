import { useChangeSettings, useDefaultModel, useSettings } from "../api/queries";
import { ModelPicker } from "../composer/ModelPicker";
import { Connect } from "./Connect";
import { Connected } from "./Connected";
import { Overrides } from "./Overrides";
import { Section } from "./Section";

export default function Models() {
  const change = useChangeSettings();
  const settings = useSettings().data;
  const { utility_model: utility, budget = 0 } = settings ?? {};
  return (
    <>
      <Section
        title="Model for new chats"
        about="Each chat can switch in its composer, even in the middle of a turn."
        action={
          <ModelPicker
            label="Model for new chats"
            value={useDefaultModel().data}
            onChange={(model) => change.mutate({ model })}
          />
        }
      />
      <Section
        title="Utility model"
        about="Writes titles and summaries. Automatic takes a cheaper model of the chat's own provider, if one is known."
        action={
          <ModelPicker
            label="Utility model"
            none="Automatic"
            value={utility}
            onChange={(utility_model) => change.mutate({ utility_model })}
          />
        }
      />
      <Section
        title="Budget for each turn"
        about="In US dollars. A turn that reaches it pauses and asks. On a model whose price is unknown, it asks whether to go on without."
        action={
          <input
            key={budget}
            disabled={!settings}
            type="number"
            aria-label="Budget for each turn"
            min={0}
            max={1e6}
            step="any"
            placeholder="None"
            className="field w-24"
            defaultValue={budget || ""}
            onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
            onBlur={({ target }) =>
              target.reportValidity() &&
              Number(target.value) !== budget &&
              change.mutate({ budget: Number(target.value) })
            }
          />
        }
      />
      <Connected />
      <Section title="Connect a provider" about="Keys are verified first, then sealed.">
        <Connect />
      </Section>
      <Overrides />
    </>
  );
}
