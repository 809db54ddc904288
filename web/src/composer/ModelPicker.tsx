import { useQueries } from "@tanstack/react-query";
import { Command } from "cmdk";
import { Check, ChevronDown, Settings } from "lucide-react";
import { Popover } from "radix-ui";
import { useState } from "react";
import { useLocation } from "wouter";
import { modelsOf, useProviders } from "../api/queries";
import { providerName } from "../settings/providers";
import { Button, Spinner } from "../ui/Button";
import { Sentence } from "../ui/Notice";
import { tourModel } from "../welcome/tour";

export const modelName = (id: string) => (id === tourModel ? "Scripted tour" : id.slice(id.indexOf("/") + 1));

interface Props {
  value: string | undefined;
  onChange(model: string): void;
  look?: "quiet" | "plain";
}

export function ModelPicker({ value, onChange, look = "quiet" }: Props) {
  const [open, setOpen] = useState(false);
  const name = value ? modelName(value) : "Choose a model";
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger asChild>
        <Button
          id="model-picker"
          small={look === "quiet"}
          look={look}
          aria-label={value && `Model: ${name}`}
          className="max-w-56 min-w-0 shrink!"
        >
          <span className="truncate">{name}</span>
          <ChevronDown className="size-3.5" />
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label="Models"
          align="end"
          sideOffset={6}
          collisionPadding={8}
          className="floating w-[min(22rem,95vw)]"
        >
          <Models
            value={value}
            onChange={(model) => {
              setOpen(false);
              onChange(model);
            }}
          />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

function Models({ value, onChange }: Props) {
  const [search, setSearch] = useState("");
  const [, navigate] = useLocation();
  const providers = useProviders().data?.filter((provider) => provider.ready) ?? [];
  const lists = useQueries({ queries: providers.map(modelsOf) });
  const typed = search.trim();
  return (
    <Command label="Find a model" shouldFilter={false}>
      <Command.Input
        value={search}
        onValueChange={setSearch}
        placeholder="Find a model"
        className="w-full border-b px-3.5 py-2.5 outline-none"
      />
      {lists.some((list) => list.isPending) && (
        <p className="flex items-center gap-2 px-3.5 pt-2.5 text-muted">
          <Spinner /> Asking for the list…
        </p>
      )}
      {lists.map(
        ({ error }, i) =>
          error && (
            <p key={i} role="alert" className="px-3.5 pt-2.5 text-[0.8125rem] wrap-anywhere text-danger">
              <Sentence text={error.message} />
            </p>
          ),
      )}
      <Command.List className="max-h-72 overflow-y-auto p-1">
        {providers.map((provider, i) => {
          const found =
            lists[i]?.data?.filter(({ id }) => modelName(id).toLowerCase().includes(typed.toLowerCase())) ?? [];
          // A server may take names that it doesn't list.
          const ids = found.length || !typed ? found.map(({ id }) => id) : [`${provider.name}/${typed}`];
          return (
            <Command.Group
              key={provider.name}
              heading={<span className="block px-2.5 pt-2 pb-1 text-xs text-muted">{providerName(provider)}</span>}
            >
              {ids.map((id) => (
                <Command.Item key={id} value={id} onSelect={() => onChange(id)} className="option">
                  <span className="flex-1 truncate">{found.length ? modelName(id) : `Use “${typed}”`}</span>
                  {id === value && <Check className="text-accent" />}
                </Command.Item>
              ))}
            </Command.Group>
          );
        })}
        <Command.Item onSelect={() => navigate("/settings/models")} className="option text-muted">
          <Settings /> Set up models
        </Command.Item>
      </Command.List>
    </Command>
  );
}
