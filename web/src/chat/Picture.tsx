import { useQuery } from "@tanstack/react-query";
import { use } from "react";
import { api, body } from "../api/client";
import type { Wire } from "../api/types";
import { ChatScope } from "./Undo";

/** An image from a tool's result. The server has checked that it is one, and no SVG. */
export function Picture({ image, source }: { image: Wire["Image"]; source: string }) {
  const path = { chat: use(ChatScope).id, blob: image.blob };
  const { data } = useQuery({
    queryKey: ["image", path],
    queryFn: () => body(api.GET("/api/v1/chats/{chat}/images/{blob}", { params: { path } })),
    staleTime: "static",
  });
  return (
    <img
      src={data && `data:${image.type};base64,${data.data}`}
      alt={`From: ${source}`}
      width={image.width}
      height={image.height}
      className="max-h-96 w-auto max-w-full rounded-lg border object-contain"
    />
  );
}
