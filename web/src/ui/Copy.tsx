import { Check, Copy as CopyIcon } from "lucide-react";
import { useState } from "react";
import { Button } from "./Button";
import { toast } from "./Toasts";

export function Copy({ text, what }: { text: string; what: string }) {
  const [copied, setCopied] = useState(false);
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => {
        setCopied(true);
        setTimeout(setCopied, 1500, false);
      },
      () => toast("The browser didn't allow copying. Select the text and copy it yourself."),
    );
  return (
    <Button
      small
      look="quiet"
      icon={copied ? Check : CopyIcon}
      label={copied ? "Copied" : `Copy ${what}`}
      onClick={copy}
    />
  );
}
