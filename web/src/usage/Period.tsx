import { Select } from "../ui/Form";

export const usualPeriod = 30;

export const Period = ({ days, onChange }: { days: number; onChange(days: number): void }) => (
  <Select
    label="Period"
    choices={["7", "30", "90", "365"].map((n) => [n, `The last ${n} days`])}
    value={`${days}`}
    onChange={(chosen) => onChange(Number(chosen))}
  />
);
