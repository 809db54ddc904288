import type { ComponentProps } from "react";

/** The unseen input that a button clicks to have files chosen. */
export function FileInput({ onPick, ...props }: ComponentProps<"input"> & { onPick(files: File[]): void }) {
  return (
    <input
      hidden
      type="file"
      {...props}
      onChange={({ target }) => {
        onPick([...(target.files ?? [])]);
        target.value = ""; // So that the same file can be chosen again.
      }}
    />
  );
}
