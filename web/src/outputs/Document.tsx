import { Link } from "wouter";
import { footnoteMark, type Local, LocalFiles, Markdown, Marks } from "../markdown/Markdown";
import { addressOf, type Version } from "./file";
import { useOutputs } from "./Outputs";
import { Picture } from "./Picture";
import { resolve } from "./resolve";

interface Props {
  text: string;
  of: Version;
  /** The versions of the other outputs, if not their latest. */
  beside?: Record<string, number>;
}

/** Markdown whose images and links may be other outputs of its chat. */
export function Document({ text, of, beside }: Props) {
  const files = (useOutputs(of.chat).data ?? []).filter(({ path }) => !beside || Object.hasOwn(beside, path));
  const find = (href: string) => resolve(href, of.path, files);
  const local: Local = {
    image(href, alt) {
      const file = find(href);
      if (file?.kind !== "image") return;
      const version = beside?.[file.path] ?? file.version;
      return <Picture file={file} of={{ chat: of.chat, path: file.path, version }} alt={alt} className="my-1" />;
    },
    link(href, children) {
      const file = find(href);
      return file && <Link href={addressOf(of.chat, file.path, beside?.[file.path])}>{children}</Link>;
    },
  };
  return (
    <div className="mx-auto max-w-3xl px-5 py-6 sm:px-8">
      <LocalFiles value={local}>
        <Marks value={footnoteMark}>
          <Markdown text={text} />
        </Marks>
      </LocalFiles>
    </div>
  );
}
