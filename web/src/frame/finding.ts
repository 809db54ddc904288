import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api, body } from "../api/client";

/** Every word must occur, which is easier to predict than a fuzzy match. */
export const hasWords = (name: string, search: string) =>
  search
    .toLowerCase()
    .split(" ")
    .every((word) => name.toLowerCase().includes(word));

const shown = 20;

/** More would slow each key, and another letter finds them sooner than scrolling does. */
export const firstFound = <T>(all: T[] | undefined, nameOf: (each: T) => string, search: string) =>
  all?.filter((each) => hasWords(nameOf(each), search)).slice(0, shown);

/** What was typed, once the typing pauses. */
export function useSettled(text: string) {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(setSettled, 80, text);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

export function useChatsTitled(title: string) {
  return useQuery({
    queryKey: ["titles", title],
    queryFn: async ({ signal }) =>
      (await body(api.GET("/api/v1/chats", { params: { query: { title } }, signal }))).chats,
    placeholderData: keepPreviousData,
    gcTime: 0,
  }).data;
}
