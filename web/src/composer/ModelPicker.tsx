import { ChevronDown } from "lucide-react";
import { Popover } from "radix-ui";
import { Suspense, useState } from "react";
import type { Wire } from "../api/types";
import { Button } from "../ui/Button";
import { lazy } from "../ui/lazy";
import { tourModel } from "../welcome/tour";

const ModelList = lazy(() => import("./ModelList"));

export const modelName = (id: string) => (id === tourModel ? "Scripted tour" : id.slice(id.indexOf("/") + 1));

export type Effort = NonNullable<Wire["ChatSettings"]["effort"]>;

export interface Choice {
  value: string | undefined;
  onChange(model: string): void;
  /** Names the choice of no model, which is "". */
  none?: string;
  effort?: Effort;
  onEffort?(effort: Effort): void;
}

interface Props extends Choice {
  /** Outside a composer: what the model is chosen for. */
  label?: string;
}

export function ModelPicker({ label, ...choice }: Props) {
  const [open, setOpen] = useState(false);
  const name = choice.value ? modelName(choice.value) : (choice.none ?? "Choose a model");
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger asChild>
        <Button
          id={label ? undefined : "model-picker"}
          small={!label}
          look={label ? "plain" : "quiet"}
          aria-label={(label || choice.value) && `${label ?? "Model"}: ${name}`}
          className="max-w-40 min-w-0 shrink! sm:max-w-56"
        >
          <span className="truncate">{name}</span>
          <ChevronDown className="size-3.5" />
        </Button>
      </Popover.Trigger>
      {open && (
        <Suspense>
          <ModelList
            {...choice}
            onChange={(model) => {
              setOpen(false);
              choice.onChange(model);
            }}
          />
        </Suspense>
      )}
    </Popover.Root>
  );
}
