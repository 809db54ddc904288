import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

const looks = {
  primary: "bg-accent text-on-accent hover:brightness-110",
  plain: "border border-edge bg-raised hover:bg-hover",
  quiet: "text-muted hover:bg-hover hover:text-ink data-[state=open]:bg-hover",
  danger: "bg-danger text-raised hover:brightness-110",
};

interface Props extends ComponentProps<"button"> {
  look?: keyof typeof looks;
  icon?: LucideIcon;
  /** Names a button that shows only its icon. */
  label?: string;
  small?: boolean;
  busy?: boolean;
}

export function Button({
  look = "plain",
  icon: Icon,
  label,
  small,
  busy,
  className = "",
  children,
  onClick,
  ...rest
}: Props) {
  const size = label ? (small ? "size-7" : "size-8") : small ? "h-7 px-2 text-[0.8125rem]" : "h-8 px-3";
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      // Not disabled while busy, which would drop the keyboard's focus.
      aria-busy={busy}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      className={`inline-flex shrink-0 items-center justify-center gap-1.5 rounded-lg font-medium whitespace-nowrap select-none transition-[background-color,filter] disabled:pointer-events-none disabled:opacity-45 ${size} ${looks[look]} ${className}`}
      {...rest}
    >
      {busy && (Icon || !small) ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export const Spinner = () => <LoaderCircle className="animate-spin" />;
