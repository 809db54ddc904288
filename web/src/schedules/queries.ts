import { useLocation } from "wouter";
import { api, body } from "../api/client";
import { useAction, useList } from "../api/queries";

export const inSchedule = (schedule: string) => ({ params: { path: { schedule } } });

export const useSchedules = () => useList("schedules", () => api.GET("/api/v1/schedules"));

export const useRuns = (id: string) =>
  useList(`runs of ${id}`, () => api.GET("/api/v1/schedules/{schedule}/runs", inSchedule(id)));

/** Starts a run, and goes to its chat. */
export function useRunNow(id: string) {
  const [, navigate] = useLocation();
  return useAction(async () => {
    const { chat } = await body(api.POST("/api/v1/schedules/{schedule}/runs", inSchedule(id)));
    navigate(`/chats/${chat}`);
  });
}
