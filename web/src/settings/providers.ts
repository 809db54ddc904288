import type { Wire } from "../api/types";

export const compatible = "openai-compatible";

/** Where each program listens unless told otherwise. Nothing is contacted before a click. */
export const localServers = [
  { name: "Ollama", url: "http://localhost:11434/v1" },
  { name: "LM Studio", url: "http://localhost:1234/v1" },
  { name: "llama.cpp", url: "http://localhost:8080/v1" },
];

export function providerName({ name, base_url }: Wire["ProviderStatus"]) {
  if (name === "anthropic") return "Anthropic";
  return localServers.find((server) => server.url === base_url)?.name ?? "OpenAI-compatible server";
}
