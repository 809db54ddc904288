import { useLocation } from "wouter";
import { api, body, inChat } from "../api/client";
import { useAction } from "../api/queries";

export const tourModel = "tour/scripted";

export function useTour() {
  const [, navigate] = useLocation();
  return useAction(async () => {
    const { id } = await body(
      api.POST("/api/v1/chats", { body: { model: tourModel, mode: "plan", title: "A tour of Tidebreak" } }),
    );
    await api.POST("/api/v1/chats/{chat}/messages", { ...inChat(id), body: { text: "Show me around." } });
    navigate(`/chats/${id}`);
  });
}
