import type { Wire } from "../api/types";
import { Field, Select } from "../ui/Form";

export type Audience = Wire["Audience"];

export const audienceName = ({ user, group }: Audience) => user ?? (group ? `The group ${group}` : "Everyone");

const blank = { user: { user: "" }, group: { group: "" }, everyone: { everyone: true } };

interface Props {
  value: Audience;
  onChange(value: Audience): void;
  offersEveryone?: boolean;
}

export function AudienceFields({ value, onChange, offersEveryone }: Props) {
  const kind = value.everyone ? "everyone" : value.group === undefined ? "user" : "group";
  const kinds: [typeof kind, string][] = [
    ["user", "One user"],
    ["group", "A group"],
  ];
  if (offersEveryone) kinds.push(["everyone", "Everyone"]);
  return (
    <div className="grid gap-3 sm:grid-cols-[9rem_1fr]">
      <Select<typeof kind> label="For" choices={kinds} value={kind} onChange={(next) => onChange(blank[next])} />
      {kind !== "everyone" && (
        <Field
          label={kind === "user" ? "Email address" : "Group"}
          type={kind === "user" ? "email" : "text"}
          required
          value={value[kind] ?? ""}
          onChange={(text) => onChange({ [kind]: text })}
        />
      )}
    </div>
  );
}
