import { Radios } from "../ui/Form";
import { stored, useValue } from "../ui/stored";
import { Section } from "./Section";

export const theme = stored<"system" | "light" | "dark">("theme", "system");
const textSize = stored<"usual" | "large">("text-size", "usual");

export function followAppearance() {
  const apply = () => Object.assign(document.documentElement.dataset, { theme: theme.get(), text: textSize.get() });
  theme.subscribe(apply);
  textSize.subscribe(apply);
  apply();
}

export function Appearance() {
  return (
    <>
      <Section title="Theme">
        <Radios
          label="Theme"
          value={useValue(theme)}
          onChange={theme.set}
          choices={[
            { value: "system", name: "Match the system" },
            { value: "light", name: "Light" },
            { value: "dark", name: "Dark" },
          ]}
        />
      </Section>
      <Section title="Text size">
        <Radios
          label="Text size"
          value={useValue(textSize)}
          onChange={textSize.set}
          choices={[
            { value: "usual", name: "Usual" },
            { value: "large", name: "Large" },
          ]}
        />
      </Section>
    </>
  );
}
