import { Check, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";

export function Menu({
  trigger,
  align = "start",
  children,
}: {
  trigger: ReactNode;
  align?: "start" | "end";
  children: ReactNode;
}) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align={align}
          sideOffset={6}
          collisionPadding={8}
          className="floating max-w-[min(22rem,95vw)] min-w-44 p-1"
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function MenuItem({
  icon: Icon,
  onSelect,
  children,
}: {
  icon: LucideIcon;
  onSelect(): void;
  children: ReactNode;
}) {
  return (
    <DropdownMenu.Item className="option" onSelect={onSelect}>
      <Icon className="text-muted" />
      {children}
    </DropdownMenu.Item>
  );
}

export interface Choice<T extends string> {
  value: T;
  name: string;
  about?: string;
  icon?: LucideIcon;
}

export interface ChoicesProps<T extends string> {
  choices: Choice<T>[];
  value: T | undefined;
  onChange(value: NoInfer<T>): void;
}

export function MenuChoices<T extends string>({ choices, value, onChange }: ChoicesProps<T>) {
  return (
    <DropdownMenu.RadioGroup value={value}>
      {choices.map(({ icon: Icon, ...choice }) => (
        <DropdownMenu.RadioItem
          key={choice.value}
          value={choice.value}
          onSelect={() => onChange(choice.value)}
          className="option items-start"
        >
          {Icon && <Icon className="mt-0.5 text-muted" />}
          <span className="flex-1">
            <span className="block font-medium">{choice.name}</span>
            <span className="text-[0.8125rem] text-muted">{choice.about}</span>
          </span>
          <Check className={`mt-0.5 text-accent ${choice.value === value ? "" : "invisible"}`} />
        </DropdownMenu.RadioItem>
      ))}
    </DropdownMenu.RadioGroup>
  );
}
