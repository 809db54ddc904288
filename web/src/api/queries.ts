import {
  keepPreviousData,
  MutationCache,
  type Query,
  QueryClient,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { toast } from "../ui/Toasts";
import { api, body, inChat } from "./client";
import type { Wire } from "./types";

export const queries: QueryClient = new QueryClient({
  // The server is on this machine, so being offline means nothing; and it says when to look again.
  defaultOptions: {
    queries: { networkMode: "always", retry: false, refetchOnWindowFocus: false },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    onError: (error, _input, _result, mutation) => void (mutation.meta?.showsError || toast(error.message)),
    onSettled: () =>
      queries.invalidateQueries({
        predicate: ({ queryKey }) => queryKey[0] !== "provider" && queryKey[0] !== "offers",
      }),
  }),
});

const gathering = 25;
const longestRest = 1000;
const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** The queries that are being kept fresh, each with whether it has changed since it was last asked for. */
const stale = new Map<Query, boolean>();

/** Fetches again what starts with a key, once for a burst of changes. */
export function refresh(...queryKey: string[]) {
  for (const query of queries.getQueryCache().findAll({ queryKey })) {
    const isKept = stale.has(query);
    stale.set(query, true);
    if (!isKept) keepFresh(query);
  }
}

/** Each query rests for twice as long as it took, so a large list neither hogs the page nor holds up a small one. */
async function keepFresh(query: Query) {
  const only = { queryKey: query.queryKey, exact: true };
  await pause(gathering);
  while (stale.get(query)) {
    // A fetch under way may predate the change, so it is waited for and then repeated.
    if (queries.isFetching(only)) await queries.refetchQueries({ ...only, type: "active" }, { cancelRefetch: false });
    stale.set(query, false);
    const began = performance.now();
    await queries.invalidateQueries(only);
    await pause(Math.min(gathering + 2 * (performance.now() - began), longestRest));
  }
  stale.delete(query);
}

/** A change whose failure is shown in a toast. */
export const useAction = <In = void, Out = unknown>(mutationFn: (input: In) => Promise<Out>) =>
  useMutation({ mutationFn });

/** A change whose failure the form shows. */
export const useForm = <In = void, Out = unknown>(mutationFn: (input: In) => Promise<Out>) =>
  useMutation({ mutationFn, meta: { showsError: true } });

export const useList = <T>(name: string, get: () => Promise<{ data?: T }>) =>
  useQuery({ queryKey: ["list", name], queryFn: () => body(get()) });

/** For a list that the sidebar keeps fresh all along, so that another reader need not ask again. */
export const useStandingList = <T>(name: string, get: () => Promise<{ data?: T }>) =>
  useQuery({ queryKey: ["list", name], queryFn: () => body(get()), refetchOnMount: false });

/** Not kept once it is out of sight, or it would come back with cards that have been answered. */
export const useInbox = (chats: number) =>
  useQuery({
    queryKey: ["list", "inbox", chats],
    queryFn: () => body(api.GET("/api/v1/inbox/oldest", { params: { query: { chats } } })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });

export const useWaiting = () => useStandingList("waiting", () => api.GET("/api/v1/inbox/chats"));
export const useGrants = () => useList("grants", () => api.GET("/api/v1/grants"));
export const useFolders = () => useList("folders", () => api.GET("/api/v1/folders"));
export const useProjects = () => useList("projects", () => api.GET("/api/v1/projects"));
export const useSearch = () => useList("search", () => api.GET("/api/v1/web-search"));
export const useSettings = () => useList("settings", () => api.GET("/api/v1/settings"));
export const useProviders = () => useList("providers", () => api.GET("/api/v1/providers"));
export const useServers = () => useList("servers", () => api.GET("/api/v1/mcp-servers"));

export function useChats(archived = false, project = "") {
  return useInfiniteQuery({
    queryKey: ["list", "chats", archived, project],
    placeholderData: keepPreviousData,
    queryFn: ({ pageParam }) =>
      body(api.GET("/api/v1/chats", { params: { query: { archived, project, cursor: pageParam } } })),
    initialPageParam: "",
    getNextPageParam: (page) => page.next,
    select: (data) => data.pages.flatMap((page) => page.chats),
  });
}

export const chatQuery = (id: string) => ({
  queryKey: ["chat", id],
  queryFn: () => body(api.GET("/api/v1/chats/{chat}", inChat(id))),
});

export const useChat = (id: string) => useQuery(chatQuery(id));

export const useChangeChat = (id: string) =>
  useAction((change: Wire["ChatSettings"]) => api.PATCH("/api/v1/chats/{chat}", { ...inChat(id), body: change }));

export const useChangeSettings = () =>
  useAction((change: Wire["Settings"]) => api.PATCH("/api/v1/settings", { body: change }));

/** It may ask a provider, so it is fetched again only when the set-up changes. */
export function useDefaultModel() {
  const [providers, settings] = [useProviders().data, useSettings().data];
  return useQuery({
    queryKey: ["provider", "default", providers, settings?.model],
    queryFn: async () => (await body(api.GET("/api/v1/default-model"))).id,
    enabled: !!settings && !!providers?.some((provider) => provider.ready),
  });
}

export const inServer = (server: string) => ({ params: { path: { server } } });

export const useServerTools = (server: string) =>
  useList(`tools of ${server}`, () => api.GET("/api/v1/mcp-servers/{server}/tools", inServer(server)));
