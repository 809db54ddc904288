import { useQuery } from "@tanstack/react-query";
import { ImageOff } from "lucide-react";
import { useState } from "react";
import { Spinner } from "../ui/Button";
import { dataURL } from "../ui/blob";
import { contentOf, type OutputFile, type Version } from "./file";
import { unchanging } from "./parts";

const maxMiB = 25;

/** Unlike a blob's address, a data URL never has our origin. */
async function addressOf(file: OutputFile, of: Version) {
  if (file.versions.some(({ version, size }) => version === of.version && size > maxMiB << 20))
    throw new Error(`An image over ${maxMiB} MiB is not shown. Download ${file.path} instead.`);
  return dataURL(new Blob([await contentOf(of)], { type: file.type }), file.path);
}

interface Props {
  file: OutputFile;
  of: Version;
  alt: string;
  className?: string;
}

/** An image output. In an `img`, an SVG runs no script and loads nothing; and it can't be dragged or opened out of one. */
export function Picture({ file, of, alt, className = "" }: Props) {
  const { data, error } = useQuery({
    ...unchanging,
    queryKey: ["output image", of],
    queryFn: () => addressOf(file, of),
  });
  const [broken, setBroken] = useState<string>();
  if (!data || broken === data) {
    return (
      <span className={`flex items-center gap-2 text-sm text-muted ${className}`}>
        {error || data ? <ImageOff /> : <Spinner />}
        {data ? `${file.path} is damaged, or is not the kind of image that its name says.` : error?.message}
      </span>
    );
  }
  return (
    <img
      src={data}
      alt={alt}
      onError={() => setBroken(data)}
      // Charts with no background of their own are drawn for paper.
      className={`max-w-full rounded-lg border bg-[#fff] ${file.type === "image/svg+xml" ? "pointer-events-none" : ""} ${className}`}
    />
  );
}
