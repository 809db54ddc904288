import { Globe, GlobeLock } from "lucide-react";
import { Suspense, useState } from "react";
import type { Wire } from "../api/types";
import { describeNetwork } from "../cards/Command";
import { Button } from "../ui/Button";
import { lazy } from "../ui/lazy";

const NetworkDialog = lazy(() => import("./NetworkDialog"));

interface Props {
  /** A new chat has none until one is chosen. */
  value: Wire["Network"] | undefined;
  onChange(network: Wire["Network"]): void;
}

/** How far the chat's commands may go, once one is allowed the network. */
export function NetworkPicker({ value = { reach: "registries" }, onChange }: Props) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button
        small
        look="quiet"
        icon={value.reach === "public" ? Globe : GlobeLock}
        label={`Network for commands: ${describeNetwork(value)}`}
        className={value.reach === "public" ? "text-warn!" : undefined}
        onClick={() => setOpen(true)}
      />
      <Suspense>{open && <NetworkDialog value={value} onChange={onChange} onClose={() => setOpen(false)} />}</Suspense>
    </>
  );
}
